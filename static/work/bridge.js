// Runs first inside an MTurk template's sandbox. It hands the form's fields to the worker's page,
// which keeps them through a reload or a lost connection, whatever address the form names.
(() => {
  const query = new URLSearchParams(location.search);
  const tell = (type, fields) => parent.postMessage({ type, fields }, "*");
  const mainForm = () => document.getElementById("mturk_form") ?? document.forms[0];

  function read(form, submitter) {
    const fields = new Map();
    for (const [name, value] of new FormData(form, submitter)) {
      if (name === "assignmentId" || typeof value !== "string") continue;
      fields.set(name, [...fields.get(name) ?? [], value]);
    }
    return Object.fromEntries(fields);
  }

  function restore(fields) {
    const used = new Map();
    for (const control of mainForm()?.querySelectorAll("input, select, textarea") ?? []) {
      const { name, type } = control;
      if (!name || ["hidden", "submit", "button", "file"].includes(type)) continue;
      const values = Object.hasOwn(fields, name) ? [fields[name]].flat() : [];
      if (type === "checkbox" || type === "radio") control.checked = values.includes(control.value);
      else if (control.multiple && control.options) {
        for (const option of control.options) option.selected = values.includes(option.value);
      } else {
        control.value = values[used.get(name) ?? 0] ?? control.value;
        used.set(name, (used.get(name) ?? 0) + 1);
      }
    }
  }

  // Templates call these two from a script of Amazon's.
  window.turkGetParam = (name, otherwise = "") => query.get(name) ?? otherwise;
  window.turkSetAssignmentID = () => {
    for (const input of document.getElementsByName("assignmentId")) input.value = query.get("assignmentId");
  };

  HTMLFormElement.prototype.submit = function () { tell("submit", read(this)); };
  // If the template stops the event before it reaches the listener below, the form posts here.
  addEventListener("submit", ({ target }) => {
    target.setAttribute("action", `${query.get("turkSubmitTo")}/mturk/externalSubmit`);
    target.setAttribute("method", "post");
  }, true);
  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    tell("submit", read(event.target, event.submitter));
  });
  addEventListener("input", ({ target }) => target.form && tell("draft", read(target.form)));
  for (const name of ["pointermove", "keydown"]) addEventListener(name, () => tell("touched"), { once: true });
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.type === "restore" && data.fields) restore(data.fields);
  });
  addEventListener("DOMContentLoaded", () => {
    window.turkSetAssignmentID();
    tell("ready");
  });
})();
