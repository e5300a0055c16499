// Reads the position off Lichess's main board, from the elements that chessground draws. It never touches them.
import { Board } from "chessops/board";
import { makeBoardFen } from "chessops/fen";
import { COLORS, ROLES } from "chessops/types";
import { makeSquare } from "chessops/util";
import type { Colour, PlyInsight } from "../../../api/types";

export interface MainBoard {
  /** The first field of a FEN. */
  placement: string;
  /** The highlighted squares of the last move: none if the user has turned highlights off. */
  lastMove: string[];
  orientation: Colour;
  /** A piece is sliding, or being dragged or promoted; the other fields are from before that. */
  moving: boolean;
}

const mainBoard = () => document.querySelector<HTMLElement>(".main-board cg-board");

export const boardContainer = () => mainBoard()?.parentElement ?? null;

export function readBoard(before: MainBoard | null): MainBoard | null {
  const squares = mainBoard();
  if (!squares) return null;
  if (document.querySelector(".main-board piece:is(.anim, .fading, .dragging), #promotion-choice"))
    return before && { ...before, moving: true };
  const orientation = squares.closest(".orientation-black") ? "black" : "white";
  const { width, height } = squares.getBoundingClientRect();
  if (!width || !height) return null;

  const board = Board.empty();
  const lastMove: string[] = [];
  for (const element of squares.querySelectorAll<HTMLElement>(":scope > :is(piece, square.last-move)")) {
    if (element.style.display === "none") continue;
    const { e: x, f: y } = new DOMMatrixReadOnly(getComputedStyle(element).transform);
    const fromA1 = 8 * (7 - Math.round((8 * y) / height)) + Math.round((8 * x) / width);
    const square = orientation === "white" ? fromA1 : 63 - fromA1;
    const [color, role] = [named(element, COLORS), named(element, ROLES)];
    if (color && role) board.set(square, { color, role });
    else lastMove.push(makeSquare(square));
  }
  if (board.occupied.isEmpty()) return null;
  return { placement: makeBoardFen(board), lastMove, orientation, moving: false };
}

const named = <Name extends string>(element: Element, names: readonly Name[]) =>
  names.find((name) => element.classList.contains(name));

/** Which of the game's positions the board shows, if any. Of repeated ones, it takes the nearest to `near`. */
export function plyOnBoard(board: MainBoard, plies: PlyInsight[], finished: boolean, near: number): number | undefined {
  const matches = plies.filter(({ fen, last }) => {
    if (!fen.startsWith(`${board.placement} `)) return false;
    // Without highlights nothing shows whose move it is, and a running game's board is ahead of the data.
    if (!board.lastMove.length) return finished || !last;
    if (!last) return false;
    // Castling may be highlighted to the rook's square.
    const squares = [last.uci.slice(0, 2), last.uci.slice(2, 4)].slice(0, last.san.startsWith("O-O") ? 1 : 2);
    return squares.every((square) => board.lastMove.includes(square));
  });
  return matches.map(({ ply }) => ply).sort((one, other) => Math.abs(one - near) - Math.abs(other - near))[0];
}
