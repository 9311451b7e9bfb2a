// Running text in which each whole token is a checkbox, with one pass for each entity type.

// A long text is also cut after sentences, so that it can be drawn a part at a time.
function paragraphs(tokens, breaks) {
  const blocks = [[]];
  tokens.forEach((_, i) => {
    const { length } = blocks.at(-1);
    const sentenceEnded = /[.!?。؟।]$/.test(tokens[i - 1]);
    if (breaks.includes(i) || length > (sentenceEnded ? 40 : 150)) blocks.push([]);
    blocks.at(-1).push(i);
  });
  return blocks;
}

export default function (ui) {
  const { el, config: { types } } = ui;
  let item, value, boxes, text, anchor, drag, undrawn;
  let pass = 0;

  const ticked = () => boxes.flatMap((box, i) => (box.checked ? [i] : []));
  const save = () => {
    value = { ...value, [types[pass]]: ticked() };
    ui.save(value);
  };

  // Sets a run of tokens, and puts the others back as they were `before`.
  function paint(from, to, state, before) {
    const [low, high] = [Math.min(from, to), Math.max(from, to)];
    boxes.forEach((box, i) => {
      const wanted = i >= low && i <= high ? state : before?.[i] ?? box.checked;
      if (box.checked !== wanted) box.checked = wanted;
    });
  }

  function onclick({ target, shiftKey }) {
    const at = boxes.indexOf(target);
    if (at < 0) return;
    if (drag?.moved) target.checked = drag.state;
    else if (shiftKey && anchor != null) paint(anchor, at, boxes[anchor].checked);
    anchor = at;
    save();
  }

  function onpointerdown({ target, button }) {
    const from = boxes.indexOf(target);
    const before = boxes.map((box) => box.checked);
    drag = from < 0 || button ? null : { from, to: from, state: !before[from], before, held: true };
  }

  addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!drag?.held) return;
    const to = boxes.indexOf(document.elementFromPoint(clientX, clientY));
    if (to < 0 || to === drag.to) return;
    Object.assign(drag, { to, moved: true });
    paint(drag.from, to, drag.state, drag.before);
  });
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, () => {
      if (!drag?.held) return;
      drag.held = false;
      if (!drag.moved) return;
      anchor = drag.to;
      save();
    });
  }

  // The text is one stop for Tab; the arrows move within it.
  function onfocusin({ target }) {
    for (const box of text.querySelectorAll("[tabindex='0']")) box.tabIndex = -1;
    target.tabIndex = 0;
  }

  function neighbour(at, key) {
    const forwards = getComputedStyle(text).direction === "rtl" ? -1 : 1;
    const along = { ArrowRight: at + forwards, ArrowLeft: at - forwards, Home: 0, End: boxes.length - 1 };
    const down = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (!down) return along[key];
    const here = boxes[at].getBoundingClientRect();
    const distances = boxes.map((box) => {
      const { top, left } = box.getBoundingClientRect();
      const lines = (top - here.top) * down;
      return lines > 1 ? lines * 1000 + Math.abs(left - here.left) : Infinity;
    });
    const nearest = Math.min(...distances);
    return nearest < Infinity ? distances.indexOf(nearest) : at;
  }

  // The start of a text shows at once, and the rest follows frame by frame.
  function drawMore(most = 40) {
    for (let count = 0; count < most && undrawn.length; count += undrawn.shift().length) {
      const { tokens, marks = [] } = item.view;
      const label = (i) => [marks[i], el("label", { class: "token" }, tokens[i], boxes[i]), marks[i]];
      text.append(el("div", {}, undrawn[0].flatMap(label).filter(Boolean)));
    }
    if (undrawn.length) requestAnimationFrame(() => setTimeout(drawMore));
  }

  function draw() {
    const { tokens, breaks } = item.view;
    const chosen = new Set(value[types[pass]]);
    boxes = tokens.map((_, i) =>
      el("input", { type: "checkbox", tabindex: i ? -1 : 0, checked: chosen.has(i) && "" }));
    undrawn = paragraphs(tokens, breaks);
    const attributes = { class: "tokens", dir: "auto", role: "group", "aria-label": tokens.join(" ") };
    text = el("div", { ...attributes, onclick, onpointerdown });
    drawMore();
    text.addEventListener("focusin", onfocusin);
    anchor = drag = null;
    const heading = types.length > 1 && el("h2", { class: "pass", dir: "ltr" },
      `Pass ${pass + 1} of ${types.length}: `, el("bdi", {}, types[pass]));
    ui.stage.replaceChildren(heading || "", ui.columns(item), text);
    if (ui.isLive()) boxes[0].focus({ preventScroll: true });
  }

  return {
    keys: "Arrows move from word to word, Space ticks one, and Shift with an arrow ticks a run.",
    initial: () => Object.fromEntries(types.map((type) => [type, []])),
    rename: (given, to) => Object.fromEntries(types.map((type) =>
      [type, Object.keys(given).filter((old) => to(old) === type).flatMap((old) => given[old])])),
    // Empty passes are answers only once the worker has gone through them.
    complete: (given) => given[types.at(-1)].length > 0,
    hasMore: () => pass < types.length - 1,
    show(shown, given) {
      // Next stays near short texts. The first item decides, so that the button never moves.
      if (!item) ui.stage.closest("main").classList.toggle("short", shown.view.tokens.length < 60);
      // An undo shows the pass that it changed.
      const changed = types.findIndex((type) => String(given[type]) !== String(value?.[type]));
      pass = shown !== item ? 0 : changed < 0 ? pass : changed;
      [item, value] = [shown, given];
      draw();
    },
    step(by) {
      if (!types[pass + by] || ui.isSkipped(item)) return false;
      pass += by;
      draw();
      ui.stage.scrollTop = 0;
      return true;
    },
    key({ key, target, shiftKey }) {
      drag = null;
      if (key === "End") drawMore(Infinity);
      const at = boxes.indexOf(target);
      const to = at < 0 ? undefined : neighbour(at, key);
      if (to === undefined) return false;
      boxes[to]?.focus();
      if (shiftKey && boxes[to]) {
        paint(at, to, true);
        save();
      }
      return true;
    },
  };
}
