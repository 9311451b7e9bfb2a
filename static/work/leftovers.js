// The device's copies of HITs that have ended: hand in what they hold, and say what became of it.
// A copy with work that was not taken stays, and is shown, until the worker discards it.

import { count, device, el, insist, isAnswer, same } from "./hit.js";

const endings = ({ hit, time_limit: limit }) => ({
  submitted: `That ${hit} was submitted in another window.`,
  returned: `You returned that ${hit}.`,
  expired: limit ? `That ${hit} ran out of time.` : `The requester took that ${hit} back.`,
});

function keep(key, copy) {
  const { [key]: _, ...others } = history.state ?? {};
  const stored = device.set(key, copy) || !copy;
  history.replaceState(stored ? others : { ...others, [key]: copy }, "");
}

function inWords(value) {
  if (Array.isArray(value)) return value.join(", ");
  if (!(value instanceof Object)) return value;
  const fields = value.texts instanceof Object ? value.texts : value;
  return Object.entries(fields).map(([name, part]) => `${name}: ${inWords(part)}`).join("\n");
}

// Makes answers of those of release 0.1.0's edits that the work page would take for answers.
async function grade(page, { drafts }, shown) {
  const edits = Object.values(drafts).filter((draft) => draft.ungraded && draft.partial);
  if (!edits.length) return;
  const offstage = { el, page, config: page.config, stage: el("div"), dock: el("div"), hint() {}, hotKey() {} };
  const widget = shown ?? (await import(page.widget)).default(offstage);
  const untouched = widget.initial?.({ view: {} });
  for (const draft of edits) {
    const { value } = draft;
    if (same(value, untouched)) Object.assign(draft, { value: null, partial: false });
    else draft.partial = Boolean(widget.check?.(value)) || widget.complete?.(value) === false;
  }
}

// Resolves to the copy's note, or to nothing if it is too early to tell.
async function handIn(page, { id, drafts, aside = {}, submitting }) {
  const url = `${page.api}assignments/${id}/`;
  const all = Object.values(drafts).map((draft) => ({ version: {}, ...draft }));
  if (submitting && (await insist(`${url}submit/`, { answers: all })).ok) {
    return { text: `The ${page.hit} that was waiting for a connection has been submitted.`, added: 1 };
  }
  const { ok, status, data } = await insist(`${url}leftovers/`, { answers: all.filter((d) => d.unsaved) });
  if (status === 400 || status === 404) return { text: `An earlier ${page.hit} could not be handed in.`, lost: true };
  if (!ok || data.status === "open") return;
  const { kept, added, missed } = data;
  const unfinished = data.status === "expired" &&
    all.filter((draft) => draft.value != null && !draft.skipped && !isAnswer(draft)).length;
  const unsettled = Object.keys(aside).length;
  const were = (n, noun) => `${count(n, noun)} ${n === 1 ? "was" : "were"}`;
  const text = [
    all.length || data.status !== "expired" ? endings(page)[data.status] : `That ${page.hit} lapsed while you were away.`,
    kept && `${were(kept, "answer")} kept${page.no_money ? " and will be paid" : ""}.`,
    missed && `${were(missed, "answer")} sent too late to count.`,
    unfinished && `${were(unfinished, "item")} unfinished, and not kept.`,
    unsettled && `${were(unsettled, "item")} changed in another window first.`,
  ].filter(Boolean).join(" ");
  return { text, added, lost: Boolean(missed || unfinished || unsettled) };
}

function draw(key, { note, items, drafts, aside = {} }) {
  const node = el("div", { class: `leftover notice ${note.lost ? "warning" : ""}` }, el("p", {}, note.text));
  const text = items.flatMap((item, i) => [drafts[item], aside[item]]
    .filter((draft) => draft?.value != null).map(({ value }) => `${i + 1}. ${inWords(value)}`));
  function onclick() {
    keep(key, null);
    node.remove();
  }
  if (!note.lost) keep(key, null);
  else {
    node.append(el("details", {}, el("summary", {}, "Your answers are still on this device"),
      el("textarea", { readonly: "", rows: 4, dir: "auto", "aria-label": "Your answers" }, text.join("\n")),
      el("button", { type: "button", onclick }, "Discard this copy")));
  }
  return node;
}

// `isIdle` says whether the page may be reloaded, to show the pay and the work as they now are.
export default async function (page, keys, place, isIdle, widget) {
  const copies = keys.map((key) => [key, history.state?.[key] ?? device.get(key)]).filter(([, copy]) => copy);
  let outdated = false;
  for (const [key, copy] of copies.filter(([, { note }]) => !note)) {
    await grade(page, copy, widget);
    copy.note = await handIn(page, copy);
    if (copy.note) keep(key, copy);
    outdated ||= copy.note?.added;
  }
  if (outdated && isIdle()) return location.reload();
  place.append(...copies.filter(([, { note }]) => note).map(([key, copy]) => draw(key, copy)));
}
