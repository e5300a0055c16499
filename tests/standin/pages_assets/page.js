// Draws the board and the moves by script, as Lichess does. Tests reach chessground as `ground`, and move with `play`.
import { Chessground } from "./chessground/dist/chessground.min.js";

const $ = (selector) => document.querySelector(selector);
const page = JSON.parse($("#page-init-data").textContent);
$("#page-init-data").remove();

function el(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

const main = $("main");
const wrap = $(".main-board, .mini-board").appendChild(el("div", "cg-wrap"));
window.ground = Chessground(wrap, { orientation: page.colour ?? "white", movable: { events: { after: (from, to) => play(from + to) } } });

let state = page; // the tree on show, and how its game stands
let path = "";
let socket;

const nodeAt = (to, node = state.tree) =>
  to && node ? nodeAt(to.slice(2), node.children.find(({ id }) => to.startsWith(id)) ?? null) : node;
const mainline = (node = state.tree) => (node.children.length ? node.children[0].id + mainline(node.children[0]) : "");
const fromHash = () => mainline().slice(0, location.hash ? 2 * Number(location.hash.slice(1)) : undefined);

function show(to) {
  path = to;
  const { fen, uci } = nodeAt(path);
  ground.set({ fen, lastMove: uci && [uci.slice(0, 2), uci.slice(2, 4)] });
  if ($(".tview2")) $(".tview2").replaceChildren(...treeView(state.tree, ""));
  if (page.kind === "round") roundView();
  const box = $(".analyse__underboard__fen input, .copyables input");
  if (box) box.value = fen;
  main.classList.toggle("relay-in-variation", page.kind === "relay" && !mainline().startsWith(path));
}

function treeView({ children: [first, ...others] }, before) {
  if (!first) return [];
  function move({ id, san }) {
    const element = el("move", before + id === path ? "active" : "", el("san", "", san));
    element.setAttribute("p", before + id);
    element.onclick = () => show(before + id);
    return element;
  }
  const lines = others.map((other) => el("line", "", move(other), ...treeView(other, before + other.id)));
  return [move(first), ...lines, ...treeView(first, before + first.id)];
}

function roundView() {
  const cells = [];
  for (let [node, ply] = [state.tree.children[0], 1]; node; [node, ply] = [node.children[0], ply + 1]) {
    if (ply % 2) cells.push(el("qZM", "", (ply + 1) / 2));
    cells.push(el("Z7yx", 2 * ply === path.length ? "a1t" : "", node.san));
  }
  $("aPp").replaceChildren(...cells);
  $(".rcontrols").replaceChildren(state.running ? "" : el("div", "follow-up", "New opponent"));
  if (page.playing && state.running) return;
  const href = `/game/${page.id}/${page.colour}/analysis#${path.length / 2}`;
  $("bo3").replaceChildren(Object.assign(el("a", "fbt analysis", "Analysis board"), { href }));
}

window.play = async (uci) => {
  const parent = nodeAt(path);
  const node = await (await fetch(`/node?${new URLSearchParams({ fen: parent.fen, uci })}`)).json();
  if (!parent.children.some(({ id }) => id === node.id)) parent.children.push(node);
  show(path + node.id);
};

function follow(id) {
  socket?.close();
  socket = new WebSocket(`wss://lichess.org/socket/${id}`);
  socket.onmessage = ({ data }) => {
    const following = path === mainline();
    Object.assign(state, JSON.parse(data));
    show(following || !nodeAt(path) ? mainline() : path);
    if (!state.running) $(".game__meta")?.replaceWith($(".game__meta").cloneNode(true));
  };
}

function playerBars() {
  for (const bar of document.querySelectorAll(".relay-board-player")) bar.remove();
  state.players?.forEach(({ user, rating }, index) => {
    const side = ["white", "black"][index] === ground.state.orientation ? "bot" : "top";
    wrap.after(el("div", `relay-board-player relay-board-player-${side}`, el("a", "name", user.name), " ", el("span", "elo", rating)));
  });
}

// A study or a broadcast changes its chapter and its address without a reload. With none, a round shows its overview.
const [overview, ...gameParts] = [".relay-tour", ".main-board", ".eval-gauge", ".analyse__tools", ".analyse__controls", ".analyse__underboard"].map($);
function openChapter(id) {
  main.classList.toggle("has-relay-tour", !id);
  for (const part of [overview, ...gameParts]) part?.remove();
  main.prepend(...(id ? gameParts : [overview]));
  if (!id) return history.pushState(null, "", page.base);
  $(".analyse__board").className = `analyse__board main-board ${id}`;
  $(".analyse__tools").className = `analyse__tools ${id}`;
  history.pushState(null, "", `${page.base}/${id}`);
  state = page.chapters[id];
  playerBars();
  show(page.kind === "relay" ? mainline() : "");
  ground.redrawAll();
  if (page.kind === "relay") follow(id);
}

if (page.chapters) {
  openChapter(page.chapter);
  for (const link of document.querySelectorAll("[data-id]")) link.onclick = () => openChapter(link.dataset.id);
  $(".relay-tour__side__header")?.addEventListener("click", () => openChapter(null));
} else {
  show(fromHash());
  if (page.kind === "round") follow(page.id);
}

// On a game's analysis, the chat has a row of its own, and script gives it its height.
function fitChat() {
  const [chat, meta] = [$(".analyse > .mchat"), $(".game__meta")];
  if (chat && meta) chat.style.height = innerWidth < 1260 ? "" : `${$(".main-board").offsetHeight - meta.offsetHeight - 16}px`;
}
addEventListener("resize", fitChat);
fitChat();

// Like Lichess's, these shortcuts skip form fields by the event's target.
document.addEventListener("keydown", (event) => {
  const action = {
    ArrowLeft: () => show(path.slice(0, -2)),
    ArrowRight: () => show(path + (nodeAt(path).children[0]?.id ?? "")),
    Home: () => show(""),
    End: () => show(mainline()),
    f: () => { ground.toggleOrientation(); playerBars(); },
    " ": () => {},
  }[event.key];
  if (!action || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  action();
});
