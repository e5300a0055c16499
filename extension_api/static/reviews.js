// The organiser's desk: submit an event, follow its job, read and save the report.

import { api, apiUrl, bar, byId, el, fill, say } from "./ui.js";

const STORED_KEY = "plyprint-review-key";
const paper = byId("report").attachShadow({ mode: "open" }); // the report brings its own styles
let timer, listed, reading, awaited;

const headers = () => ({ Authorization: `Bearer ${sessionStorage.getItem(STORED_KEY)}` });
const call = (path, options) => api(`reviews${path}`, { ...options, headers: headers() });
const underWay = (job) => job.state === "queued" || job.state === "running";

function complain(error) {
  if (error.status === 401) forget();
  say(byId("problem"), error.message);
  byId("problem").scrollIntoView({ block: "nearest" });
}

const acting = (action) => async (event) => {
  event?.preventDefault();
  say(byId("problem"), "");
  await action(event).catch(complain);
};

function forget() {
  sessionStorage.removeItem(STORED_KEY);
  clearTimeout(timer);
  closeReport();
  byId("desk").hidden = true;
  byId("key-form").hidden = false;
}

function closeReport() {
  reading = undefined;
  paper.replaceChildren();
  byId("reading").hidden = true;
}

async function refresh() {
  clearTimeout(timer);
  const { reviews } = await call("").catch((error) => {
    if (error.status !== 401) timer = setTimeout(acting(refresh), 5000);
    throw error;
  });
  if (!sessionStorage.getItem(STORED_KEY)) return;
  byId("desk").hidden = false;
  byId("key-form").hidden = true;
  if (listed !== (listed = JSON.stringify(reviews))) {
    fill(byId("jobs"), reviews.length ? reviews.map(jobRow) : el("p", { class: "muted" }, "None yet."));
  }
  clearTimeout(timer);
  if (reviews.some(underWay)) timer = setTimeout(() => refresh().catch(complain), 1500);
  const ready = reviews.find((job) => job.id === awaited && job.state === "done");
  if (ready) {
    awaited = undefined;
    await read(ready);
  }
}

function stateOf(job) {
  if (job.state === "queued") return "Waiting for a worker";
  if (job.state === "running") return job.players ? `${job.players_done} of ${job.players} players` : "Reading the games";
  return { done: `${job.players} players`, failed: "Failed", cancelled: "Cancelled" }[job.state];
}

function jobRow(job) {
  const button = (label, action) => el("button", { type: "button", onclick: acting(action) }, label);
  const cancel = () => call(`/${job.id}/cancel`, { method: "POST" }).then(refresh);
  const erase = async () => {
    if (!confirm(`Delete the review of ${job.title}? That cannot be undone.`)) return;
    await call(`/${job.id}`, { method: "DELETE" });
    if (reading === job.id) closeReport();
    await refresh();
  };
  const about = `${new Date(job.created).toLocaleString()} · ${stateOf(job)}`;
  return el(
    "div",
    { class: "stack", style: "gap: 6px" },
    el(
      "div",
      { class: "row spread" },
      el("div", {}, el("b", {}, job.title), el("div", { class: "muted small" }, about)),
      el(
        "div",
        { class: "row" },
        job.state === "done" && button("Read", () => read(job)),
        underWay(job) ? button("Cancel", cancel) : button("Delete", erase),
      ),
    ),
    underWay(job) && bar(job.players ? job.players_done / job.players : 0),
    job.error && el("p", { class: "error" }, job.error),
  );
}

async function fetchReport(job, format) {
  const response = await fetch(apiUrl(`reviews/${job.id}/report?format=${format}`), { headers: headers() });
  if (response.ok) return response.blob();
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

async function save(job, format) {
  const href = URL.createObjectURL(await fetchReport(job, format));
  el("a", { href, download: `review-${job.id}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function read(job) {
  const page = new DOMParser().parseFromString(await (await fetchReport(job, "html")).text(), "text/html");
  paper.replaceChildren(page.querySelector("style"), page.querySelector(".report"));
  const formats = Object.entries({ html: "Save as printable HTML", json: "Save as JSON", csv: "Save as CSV" });
  fill(byId("saves"), formats.map(([format, label]) => el("button", { onclick: acting(() => save(job, format)) }, label)));
  reading = job.id;
  byId("reading").hidden = false;
  byId("reading").scrollIntoView();
}

paper.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!target) return;
  event.preventDefault();
  Object.assign(paper.querySelector(target), { open: true }).scrollIntoView();
});

byId("key-form").onsubmit = acting(async () => {
  const key = byId("key").value.trim();
  byId("key").value = "";
  if (!/^[\w-]+$/.test(key)) throw new Error("This API key is not valid.");
  sessionStorage.setItem(STORED_KEY, key);
  await refresh();
});

byId("event-form").onsubmit = acting(async ({ target: form }) => {
  byId("start").disabled = true;
  try {
    awaited = (await call("", { method: "POST", body: new FormData(form) })).id;
  } finally {
    byId("start").disabled = false;
  }
  form.reset();
  await refresh();
});

byId("forget").onclick = forget;
if (sessionStorage.getItem(STORED_KEY)) acting(refresh)();
