// What every page needs: the API, and building elements. Text is only ever set as text.

export const byId = (id) => document.getElementById(id);

/** The address of an API route, with what this page knows of its viewer. */
export function apiUrl(path) {
  const url = new URL(path.startsWith("/api/") ? path : `/api/v1/${path.replace(/^\//, "")}`, location.origin);
  url.searchParams.set("page", "true");
  const playing = new URLSearchParams(location.search).get("playing");
  if (playing) url.searchParams.set("playing", playing.slice(0, 8));
  return url;
}

/** The route's JSON. A refusal is thrown as an Error with `status` and `code`. */
export async function api(path, { json, headers, ...options } = {}) {
  if (json !== undefined) {
    options = { method: "POST", ...options, body: JSON.stringify(json) };
    headers = { "Content-Type": "application/json", ...headers };
  }
  const response = await fetch(apiUrl(path), { ...options, headers }).catch(() => {
    throw Object.assign(new Error("The server cannot be reached."), { status: 0, code: "unavailable" });
  });
  const body = await response.json().catch(() => null);
  if (response.ok) return body;
  const message = body?.error ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status, code: body?.code });
}

const present = (children) => children.flat().filter((child) => child || child === 0);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (node, ...children) => node.replaceChildren(...present(children));

/** Show a message, or hide the element without one. */
export function say(node, message) {
  if (node.textContent !== (message || "")) node.textContent = message || "";
  node.hidden = !message;
}

export function percent(p) {
  if (p < 0.001) return "<0.1%";
  if (p > 0.99 && p < 1) return ">99%";
  return `${(100 * p).toFixed(p < 0.01 ? 1 : 0)}%`;
}

export const bar = (to, from = 0) => el("span", { class: "bar", style: `--from:${from};--to:${to}` });

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
