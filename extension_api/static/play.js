// The play page. The game lives here, in the browser; the server judges the moves and answers them.
import { createBoard, notation, squares } from "./board.js";
import { api, byId, count, el, fill, say } from "./ui.js";

const STORE = "plyprint.play";
const VERSION = 1;
const REMARK_MOVES = byId("play").dataset.remarkMoves.split(",").map(Number);
const MAX_EARLIER = Number(byId("play").dataset.mostEarlier);
const MIN_PLIES = 20; // a shorter game is not worth remembering

const board = createBoard(byId("board"), {
  movable: { free: false, events: { after: dropped } },
  premovable: { enabled: false },
});

let { game, earlier } = restore();
let position = null; // the server's last word on `game`; null while it is awaited
let asked = 0; // an answer to any question but the latest is dropped
let retry = () => {};

function restore() {
  try {
    const saved = JSON.parse(localStorage.getItem(STORE));
    if (saved.version === VERSION) return saved;
  } catch {
    // Nothing is saved, or storage is switched off.
  }
  return { game: null, earlier: [] };
}

function save() {
  try {
    localStorage.setItem(STORE, JSON.stringify({ version: VERSION, game, earlier }));
  } catch {
    // The game goes on, though it will not outlast the page.
  }
}

const side = () => (game.colour === "white" ? 0 : 1);
const ownMoves = () => Math.floor((game.moves.length + 1 - side()) / 2);
const over = () => game.resigned || Boolean(position?.ending);
const sitting = ({ moves, colour, rating }) => ({ moves, colour, rating });
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

function trouble(error, again) {
  byId("trouble").hidden = !error;
  say(byId("trouble-text"), error?.message);
  retry = again;
}

function newGame() {
  const kept = game?.finished && game.moves.length >= MIN_PLIES ? [sitting(game)] : [];
  const settings = { colour: byId("colour").value, rating: Number(byId("rating").value), master: byId("master").value };
  advance({ ...settings, moves: [], seed: String(Math.random()) }, [...kept, ...earlier].slice(0, MAX_EARLIER));
}

/** Make `next` the game, once the server has accepted it and played its reply. */
async function advance(next, nextEarlier = earlier) {
  const mine = ++asked;
  const began = performance.now();
  const before = position;
  position = null;
  board.set({ movable: { color: undefined } });
  say(byId("status"), next.moves.length ? "The bot is thinking…" : "Setting up…");
  byId("undo").disabled = byId("resign").disabled = true;
  try {
    const answer = await api("play/move", { json: { ...sitting(next), master: next.master } });
    await sleep(answer.pause - (performance.now() - began) / 1000);
    if (mine !== asked) return;
    if (next.seed !== game?.seed) fill(byId("comments"));
    game = { ...next, moves: answer.moves, master: answer.master ?? "" };
    [position, earlier] = [answer, nextEarlier];
    trouble(null);
    show();
    if (!before || ownMoves() === 0 || over() || REMARK_MOVES.includes(ownMoves())) comment();
  } catch (error) {
    if (mine !== asked) return;
    position = before;
    trouble(error, () => advance(next, nextEarlier));
    if (position) show();
    else say(byId("status"), "No game yet.");
  }
}

async function comment() {
  const { seed, resigned } = game;
  try {
    const said = await api("play/comments", { json: { ...sitting(game), seed, over: Boolean(resigned), earlier } });
    if (seed !== game.seed) return;
    const lines = [said.greeting, ...Object.values(said.remarks)].map((text) => el("li", {}, text));
    lines.push(...said.summary.map((text) => el("li", { class: "summary" }, text)));
    // Only what is new is added, so that a screen reader does not start over.
    const list = byId("comments");
    const same = [...list.children].every((item, i) => item.textContent === lines[i]?.textContent);
    if (same) list.append(...lines.slice(list.children.length));
    else if (!over() || said.summary.length) fill(list, lines);
  } catch (error) {
    trouble(error, () => (trouble(null), comment()));
  }
}

function status() {
  if (game.resigned) return "You resigned.";
  if (position.ending === "checkmate") return `Checkmate: ${position.result[2 * side()] === "1" ? "you win" : "the bot wins"}.`;
  if (position.ending) return `Drawn by ${position.ending}.`;
  const opponent = `${game.rating}${game.master ? `, in the style of ${game.master}` : ""}`;
  return `${position.san.length ? `The bot (${opponent}) played ${position.san.at(-1)}.` : `The bot plays like a ${opponent}.`} Your move.`;
}

function show() {
  game.finished = over();
  save();
  const dests = new Map();
  for (const [from, to] of position.legal.map(squares)) dests.set(from, [...(dests.get(from) ?? []), to]);
  board.set({
    fen: position.fen,
    orientation: game.colour,
    turnColor: game.moves.length % 2 ? "black" : "white",
    check: position.check,
    lastMove: squares(game.moves.at(-1)),
    movable: { color: over() ? undefined : game.colour, dests },
  });
  byId("promotion").hidden = true;
  say(byId("status"), status());
  byId("undo").disabled = byId("resign").disabled = over() || ownMoves() === 0;
  const numbered = position.san.flatMap((san, ply) => [el("span", {}, ply % 2 ? san : `${ply / 2 + 1}. ${san}`), " "]);
  fill(byId("moves"), numbered.length ? numbered : "None yet.");
  byId("memory").hidden = !earlier.length;
  say(byId("memory-text"), `It also reads your ${count(earlier.length, "earlier game")}, kept in this browser only.`);
}

function play(uci) {
  byId("promotion").hidden = true;
  advance({ ...game, moves: [...game.moves, uci] });
}

function dropped(from, to) {
  if (!position.legal.includes(`${from}${to}q`)) return play(from + to);
  byId("promotion").hidden = false;
  byId("promotion").onclick = ({ target }) => target.matches("button") && (target.value ? play(from + to + target.value) : show());
  byId("promotion").firstElementChild.focus();
}

byId("typed").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!position || over()) return;
  const bare = (text) => text.replace(/[x+#=!?\s-]/g, "").replaceAll("0", "O");
  const typed = bare(byId("move").value);
  const named = (fold) =>
    position.legal.find((uci) => [uci, notation(position.fen, uci, position.legal)].some((it) => fold(bare(it)) === fold(typed)));
  const uci = named((text) => text) ?? named((text) => text.toLowerCase());
  if (!uci) return say(byId("status"), `“${byId("move").value}” is not a legal move here.`);
  byId("move").value = "";
  board.move(...squares(uci));
  play(uci);
});

byId("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  newGame();
});
byId("undo").addEventListener("click", () => advance({ ...game, moves: game.moves.slice(0, -2) }));
byId("resign").addEventListener("click", () => {
  game.resigned = true;
  show();
  comment();
});
byId("forget").addEventListener("click", () => {
  earlier = [];
  save();
  byId("memory").hidden = true;
  comment();
});
byId("retry").addEventListener("click", () => retry());

const showRating = () => say(byId("rating-text"), byId("rating").value);
byId("rating").addEventListener("input", showRating);
if (game) for (const name of ["rating", "colour", "master"]) byId(name).value = game[name];
showRating();
if (game) advance(game);
else newGame();
