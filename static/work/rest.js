// While there is no work: send any submit that is still owed, and watch for work to come free.

import { request, sendLeftover } from "./hit.js";

const page = JSON.parse(document.getElementById("page").textContent);
const { waiting } = document.body.dataset;

if (waiting) {
  setInterval(async () => {
    if (document.hidden) return;
    const { ok, data } = await request(`${page.url}status/?waiting`);
    if (ok && data.rest !== waiting) location.reload();
  }, 10000);
}
if (await sendLeftover(page)) location.reload();
