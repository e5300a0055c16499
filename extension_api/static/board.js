// Boards, drawn by chessground.
import { Chessground } from "./chessground/chessground.min.js";

const BRUSHES = {
  likely: { key: "likely", color: "#0d6b60", opacity: 1, lineWidth: 10 },
  played: { key: "played", color: "#c9540f", opacity: 1, lineWidth: 10 },
};

/** A board to look at; a config with `movable` makes it one to play on. Returns chessground's API. */
export function createBoard(element, config = {}) {
  return Chessground(element, {
    viewOnly: !config.movable,
    animation: { enabled: !matchMedia("(prefers-reduced-motion: reduce)").matches },
    ...config,
    drawable: { enabled: false, brushes: BRUSHES, ...config.drawable },
  });
}

export const squares = (uci) => (uci ? [uci.slice(0, 2), uci.slice(2, 4)] : undefined);

export function arrow(uci, brush, lineWidth = 10) {
  const [orig, dest] = squares(uci);
  return { orig, dest, brush, modifiers: { lineWidth } };
}

/** Shapes for moves with `uci` and `p`: the likelier, the wider. The move `played` has a colour of its own. */
export function arrows(moves, played) {
  return moves
    .filter((move) => move.p >= 0.04 || move.uci === played)
    .map((move) => arrow(move.uci, move.uci === played ? "played" : "likely", Math.round(5 + 13 * Math.sqrt(move.p))));
}

/** A move in algebraic notation, without the sign for check. `legal` lists the position's moves in UCI. */
export function notation(fen, uci, legal) {
  const ranks = fen
    .split(" ")[0]
    .replace(/\d/g, (empty) => ".".repeat(empty))
    .split("/");
  const pieceOn = (square) => ranks[8 - square[1]][square.charCodeAt(0) - 97].toUpperCase();
  const [from, to] = squares(uci);
  const piece = pieceOn(from);
  const files = to.charCodeAt(0) - from.charCodeAt(0);
  if (piece === "K" && Math.abs(files) === 2) return files > 0 ? "O-O" : "O-O-O";
  if (piece === "P") return `${files ? `${from[0]}x` : ""}${to}${uci[4] ? `=${uci[4].toUpperCase()}` : ""}`;
  const rivals = legal.filter((other) => other !== uci && other.endsWith(to) && pieceOn(other) === piece);
  const differs = (axis) => rivals.every((other) => other[axis] !== from[axis]);
  const which = !rivals.length ? "" : differs(0) ? from[0] : differs(1) ? from[1] : from;
  return `${piece}${which}${pieceOn(to) === "." ? "" : "x"}${to}`;
}
