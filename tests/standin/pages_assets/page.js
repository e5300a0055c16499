// Draws the board and the moves by script, as Lichess does. Tests reach chessground as `window.ground`.
import { Chessground } from "./chessground/chessground.min.js";

const init = document.querySelector("#page-init-data");
let game = JSON.parse(init.textContent);
init.remove();

const el = (tag, className, ...children) => {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
};

const main = document.querySelector("main");
const side = main.querySelector("aside");
const [wrap, moves, buttons] = [el("div", "cg-wrap"), el("aPp", ""), el("bo3", "")];
const parts = [el("div", "main-board", wrap), el("i5d", "", buttons, moves)];
if (game.kind === "round") main.append(el("div", "round__app", ...parts), el("div", "round__underboard"));
else main.replaceChildren(...parts, el("aside", side.className, ...side.querySelectorAll(":scope > [class]")));

const last = () => game.frames.length - 1;
let ply = location.hash ? Number(location.hash.slice(1)) : last();
window.ground = Chessground(wrap, { orientation: game.colour, fen: game.frames[ply].fen });

function show(to) {
  ply = Math.min(Math.max(to, 0), last());
  const { fen, lm } = game.frames[ply];
  ground.set({ fen, lastMove: lm && [lm.slice(0, 2), lm.slice(2, 4)] });
  moves.replaceChildren(
    ...game.san.flatMap((san, index) => [
      ...(index % 2 ? [] : [el("qZM", "", index / 2 + 1)]),
      el("Z7yx", index + 1 === ply ? "a1t" : "", san),
    ]),
  );
  if (!game.running) moves.append(el("div", "result-wrap", { white: "1-0", black: "0-1" }[game.winner] ?? "½-½"));
  if (game.kind === "round" && !(game.playing && game.running)) {
    const link = el("a", "fbt analysis", "Analysis board");
    link.href = `/${game.id}/${game.colour}/analysis#${ply}`;
    buttons.replaceChildren(link);
  }
}
show(ply);

// Like Lichess's, these shortcuts skip form fields by the event's target.
document.addEventListener("keydown", (event) => {
  const action = {
    ArrowLeft: () => show(ply - 1),
    ArrowRight: () => show(ply + 1),
    Home: () => show(0),
    End: () => show(last()),
    f: () => ground.toggleOrientation(),
    " ": () => {},
  }[event.key];
  if (!action || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  action();
});

if (game.kind === "round") {
  new WebSocket(`wss://lichess.org/socket/${game.id}`).onmessage = ({ data }) => {
    const following = ply === last();
    game = { ...game, ...JSON.parse(data) };
    show(following ? last() : ply);
    const meta = document.querySelector(".game__meta");
    if (!game.running) meta.replaceWith(meta.cloneNode(true));
  };
}
