// One game: follows its WebSocket, and shows the position that the reader has stepped to.
import { arrows, createBoard, notation, squares } from "./board.js";
import { drawGraph, graphWidth, lastMove, moveList, oddsRows, peaksOf, playerCard } from "./game-cards.js";
import { api, apiUrl, byId, el, fill, percent, say } from "./ui.js";
import { COLOURS, capital, numbered, pace, playerName, spoken, state } from "./words.js";

const id = byId("game").dataset.id;
const ratings = byId("rating").dataset.ratings.split(",").map(Number);
const board = createBoard(byId("board"));
const masterAnswers = new Map();

let view = null;
let plies = [];
let pinned = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null; // null follows the latest move
let flipped = false;
let master = "";
let pastTraits; // undefined until asked for

const shownPly = () => Math.min(pinned ?? Infinity, plies.length - 1);

function connect(delay = 500) {
  const socket = new WebSocket(apiUrl(`games/${id}/ws`).href.replace(/^http/, "ws"));
  socket.onmessage = ({ data }) => {
    delay = 500;
    const message = JSON.parse(data);
    if (message.type === "waiting") say(byId("status"), message.message);
    if (message.type === "game") receive(message);
  };
  socket.onclose = () => {
    say(byId("status"), "The connection to the server is lost. Trying again…");
    setTimeout(() => connect(Math.min(2 * delay, 10000)), delay);
  };
}

function receive(message) {
  view = message;
  plies = [...plies.slice(0, message.first), ...message.plies];
  say(byId("status"), view.held_back);
  if (view.you && pastTraits === undefined) {
    pastTraits = null;
    api(`players/${encodeURIComponent(view.game[view.you].name)}`).then(
      (card) => {
        pastTraits = card.traits;
        draw();
      },
      () => {},
    ); // the page is of use without them
  }
  draw();
}

function draw() {
  const { game } = view;
  const title = `${playerName(game.white)} – ${playerName(game.black)}`;
  const delayed = !game.finished && game.source !== "replay" && view.board && "three half-moves behind";
  document.title = `${title} · plyprint`;
  byId("title").textContent = title;
  byId("about").textContent = [game.event || pace(game), game.date.slice(0, 10), state(game), delayed]
    .filter(Boolean)
    .join(" · ");
  const appears = view.board && byId("position").hidden;
  byId("view").hidden = false;
  byId("position").hidden = !view.board;
  byId("history").hidden = byId("odds").hidden = byId("moves").hidden = !plies.length;
  if (appears) board.redrawAll(); // it had no size while hidden

  const shown = shownPly();
  const [bottom, top] = flipped ? [1, 0] : [0, 1];
  for (const [place, colour] of [
    ["top", top],
    ["bottom", bottom],
  ]) {
    const side = plies[shown % 2 === colour ? shown - 1 : shown]?.mover;
    const names = plies.length ? [] : view.masters[COLOURS[colour]];
    const own = view.you === COLOURS[colour];
    fill(byId(place), playerCard(game, COLOURS[colour], { side, names, pastTraits: own ? pastTraits : null }));
  }
  if (!view.board) return;
  const { fen } = plies[shown] ?? view.board;
  const last = plies.length ? plies[shown].last : view.board;
  board.set({ fen, lastMove: squares(last?.uci), orientation: COLOURS[bottom], drawable: { autoShapes: [] } });
  byId("board").setAttribute("aria-label", `The board ${last?.san ? `after ${last.san}` : "at the start"}: ${fen}`);
  if (!plies.length) return;
  drawHistory(shown);
  drawOdds(shown);
}

function drawHistory(shown) {
  drawGraph(byId("graph"), plies, shown);
  fill(byId("moves"), moveList(plies, shown, go));
  const peaks = peaksOf(plies).map(({ ply, last }) => [ply, `${numbered(ply - 1, last.san)} · ${percent(last.p)}`]);
  if (byId("peaks").textContent === peaks.map(([, text]) => text).join("")) return; // a focused button stays
  fill(
    byId("peaks"),
    peaks.map(([ply, text]) => el("button", { class: "chip warm", onclick: () => go(ply) }, text)),
  );
}

function drawOdds(shown) {
  const insight = plies[shown];
  const step = Number(byId("rating").value);
  const mover = capital(COLOURS[shown % 2]);
  const legal = Object.keys(insight.odds);
  let [title, odds, trouble] = [`What people play here as ${mover}`, insight.odds, null];
  if (!legal.length) title = "No move is left to play";
  else if (master) {
    const answer = masterAnswer(shown, insight.fen);
    [title, odds, trouble] = [`What ${spoken(answer.master)} would play here`, answer.odds, answer.trouble];
  } else if (step) {
    title = `What people rated ${ratings[step - 1]} play here as ${mover}`;
    odds = Object.fromEntries(legal.map((uci) => [uci, insight.by_rating[uci][step - 1]]));
  }
  const next = plies[shown + 1]?.last;
  const ranked = Object.keys(odds).sort((one, other) => odds[other] - odds[one]);
  const top = ranked.slice(0, 5);
  if (next && ranked.indexOf(next.uci) >= 5) top[4] = next.uci;
  const sanOf = (uci) =>
    [next, ...insight.likely].find((move) => move?.uci === uci)?.san ?? notation(insight.fen, uci, legal);
  const moves = top.map((uci) => ({ uci, san: sanOf(uci), p: odds[uci], byRating: insight.by_rating[uci] }));

  fill(byId("last"), lastMove(insight));
  byId("odds-title").textContent = title;
  byId("rating-shown").textContent = ratings[step - 1] ?? "";
  byId("rating").setAttribute("aria-valuetext", ratings[step - 1] ?? "the player's own");
  fill(byId("likely"), trouble ? el("li", { class: "message muted" }, trouble) : oddsRows(moves, next?.uci, ratings));
  board.setAutoShapes(arrows(moves, next?.uci));
}

/** What is known so far of the chosen master's odds; the page is drawn again when they arrive. */
function masterAnswer(ply, fen) {
  const [name, key] = [master, `${master} ${fen}`];
  if (!masterAnswers.has(key)) {
    masterAnswers.set(key, { master: name, odds: {}, trouble: "Thinking…" });
    api(`games/${id}/masters/${encodeURIComponent(name)}?ply=${ply}`)
      .catch((error) => ({ master: name, odds: {}, trouble: error.message }))
      .then((answer) => {
        masterAnswers.set(key, answer);
        draw();
        if (answer.trouble) setTimeout(() => masterAnswers.delete(key), 5000);
      });
  }
  return masterAnswers.get(key);
}

function go(ply) {
  if (!plies.length) return;
  const before = pinned;
  pinned = ply >= plies.length - 1 ? null : Math.max(ply, 0);
  if (pinned === before) return;
  draw();
  history.replaceState(null, "", `${location.pathname}${location.search}${pinned === null ? "" : `#${pinned}`}`);
}

function flip() {
  flipped = !flipped;
  draw();
}

const ACTIONS = [
  ["to-start", "Home", () => go(0)],
  ["back", "ArrowLeft", () => go(shownPly() - 1)],
  ["forward", "ArrowRight", () => go(shownPly() + 1)],
  ["to-end", "End", () => go(Infinity)],
  ["flip", "f", flip],
];
for (const [button, , action] of ACTIONS) byId(button).addEventListener("click", action);

addEventListener("keydown", (event) => {
  const action = ACTIONS.find(([, key]) => key === event.key)?.[2];
  if (!action || !view || event.target.matches("input") || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

for (const type of ["pointerdown", "pointermove"]) {
  byId("graph").addEventListener(type, (event) => {
    const { left, width } = byId("graph").getBoundingClientRect();
    if (event.buttons === 1) go(Math.ceil(((event.clientX - left) / width) * graphWidth(plies)));
  });
}

byId("rating").addEventListener("input", () => {
  master = byId("master").value = "";
  draw();
});

byId("master").addEventListener("change", (event) => {
  master = event.target.value.trim();
  byId("rating").value = 0;
  draw();
});

byId("master").addEventListener(
  "focus",
  async () => {
    const { masters } = await api("masters");
    fill(
      byId("masters"),
      masters.map(({ name }) => el("option", { value: name })),
    );
  },
  { once: true },
);

connect();
