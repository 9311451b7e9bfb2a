// A HIT in the worker's hands: its drafts, kept on this device and on the server, and its clock.

const SAVE_DELAY = 400;
const RETRY_DELAY = 3000;

// Private windows may refuse storage; the server's drafts still work there.
export const device = {
  get(key) {
    try { return JSON.parse(localStorage.getItem(`anno:${key}`)); } catch { return null; }
  },
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(`anno:${key}`);
      else localStorage.setItem(`anno:${key}`, JSON.stringify(value));
    } catch { /* as above */ }
  },
};

// Resolves to {ok, status, data}. `passing` marks a failure that trying again may cure.
export async function request(url, body) {
  const token = document.cookie.match(/\bcsrftoken=([^;]+)/)?.[1] ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  try {
    const reply = await fetch(url, { ...post, signal: AbortSignal.timeout(20000) });
    const { ok, status } = reply;
    const isJson = reply.headers.get("Content-Type")?.includes("json");
    const data = isJson && status !== 204 ? await reply.json() : {};
    return { ok, status, data, passing: status >= 500 || status === 429 };
  } catch {
    return { ok: false, status: 0, data: {}, passing: true };
  }
}

export async function insist(url, body, onWait) {
  for (;;) {
    const reply = await request(url, body);
    if (!reply.passing) return reply;
    onWait?.();
    await new Promise((resume) => {
      setTimeout(resume, RETRY_DELAY);
      addEventListener("online", resume, { once: true });
    });
  }
}

const isFinished = (draft) => Boolean(draft && (draft.skipped || (draft.value != null && !draft.partial)));

// Answers that had not reached the server when their page was closed and their HIT ran out.
export async function sendLeftover({ api, storage, assignment }) {
  const kept = device.get(storage);
  if (!kept?.unsaved || kept.id === assignment?.id) return false;
  if (!Object.values(kept.drafts).some(isFinished)) return false;
  const answers = kept.items.map((item) =>
    (isFinished(kept.drafts[item]) ? kept.drafts[item] : { item, skipped: true }));
  const reply = await insist(`${api}assignments/${kept.id}/submit/`, { answers });
  if (device.get(storage)?.id === kept.id) device.set(storage, null);
  return reply.ok;
}

// Keeps nothing: for previews.
export class Practice {
  constructor({ items, purpose, drafts = [] }) {
    Object.assign(this, { items, purpose, seconds: {}, begun: true });
    this.drafts = Object.fromEntries(drafts.map((draft) => [draft.item, draft]));
    for (const item of items) this.seconds[item.id] = this.draft(item)?.seconds ?? 0;
  }

  draft(item) { return this.drafts[item.id]; }

  isDone(item) { return isFinished(this.draft(item)); }

  put(item, draft) {
    const seconds = Math.round(this.seconds[item.id] * 100) / 100;
    this.drafts[item.id] = { ...draft, item: item.id, seconds };
  }

  // Charges the time since the last call to the items that were on screen, in equal shares.
  watch(items) {
    const now = performance.now();
    for (const item of this.watched ?? []) {
      this.seconds[item.id] += (now - this.since) / 1000 / this.watched.length;
    }
    Object.assign(this, { watched: items, since: now });
  }

  begin() {}
  close() {}
}

export class Hit extends Practice {
  constructor(assignment, page, onState, begun) {
    const kept = device.get(page.storage);
    const mine = kept?.id === assignment.id && kept.unsaved ? kept : {};
    super({ ...assignment, drafts: [...assignment.drafts, ...Object.values(mine.drafts ?? {})] });
    Object.assign(this, { id: assignment.id, key: page.storage, onState, begun, edits: 0 });
    this.url = `${page.api}assignments/${this.id}/`;
    this.limit = page.time_limit;
    this.deadline = Date.now() + assignment.seconds_left * 1000;
    this.submitting = mine.submitting;
    if (mine.drafts) this.changed();
    else onState("saved");
  }

  get secondsLeft() { return Math.max(0, Math.round((this.deadline - Date.now()) / 1000)); }

  put(item, draft) {
    super.put(item, draft);
    this.changed();
  }

  // A HIT that came with the last submit's reply gets its full time at the first sign of life.
  begin() {
    if (this.begun) return;
    this.begun = true;
    this.deadline = Date.now() + this.limit * 1000;
    this.save();
  }

  changed() {
    this.edits += 1;
    this.keep(true);
    if (!this.failure) this.onState("saving");
    this.timer ??= setTimeout(() => this.save(), SAVE_DELAY);
  }

  keep(unsaved) {
    const { id, drafts, submitting } = this;
    const items = this.items.map((item) => item.id);
    device.set(this.key, { id, items, drafts, unsaved, submitting });
  }

  // One save at a time, so that an older one never lands on a newer.
  async save() {
    clearTimeout(this.timer);
    this.timer = null;
    if (this.saving || this.submitting || this.closed) return;
    this.saving = true;
    const edits = this.edits;
    const reply = await request(`${this.url}drafts/`, { answers: Object.values(this.drafts) });
    this.saving = false;
    if (this.submitting || this.closed) return;
    this.failure = reply.ok ? null : reply.passing ? "offline" : "refused";
    if (reply.passing) this.timer ??= setTimeout(() => this.save(), RETRY_DELAY);
    if (reply.status === 409) this.deadline = 0;
    if (this.failure) return this.onState(this.failure);
    if (edits !== this.edits) return this.save();
    this.keep(false);
    this.onState("saved");
  }

  async submit() {
    this.submitting = true;
    this.keep(true);
    const answers = this.items.map((item) => this.draft(item));
    const reply = await insist(`${this.url}submit/`, { answers }, () => this.onState("waiting"));
    this.submitting = false;
    if (reply.ok || reply.status === 409) this.close();
    else this.keep(true);
    return reply;
  }

  // Finished answers are paid even in a returned HIT, so they go first.
  async giveBack() {
    const saved = await request(`${this.url}drafts/`, { answers: Object.values(this.drafts) });
    const reply = saved.passing ? saved : await request(`${this.url}return/`, {});
    if (reply.ok) this.close();
    return reply;
  }

  close() {
    this.closed = true;
    device.set(this.key, null);
  }
}

// The parts that every kind's widget is built from.

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}
