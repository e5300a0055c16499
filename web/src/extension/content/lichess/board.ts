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
  /** A piece is sliding or being dragged; the other fields are from before that. */
  moving: boolean;
}

export const boardContainer = () => document.querySelector<HTMLElement>(".main-board .cg-wrap > cg-container");

export function readBoard(before: MainBoard | null): MainBoard | null {
  const container = boardContainer();
  if (!container) return null;
  if (container.querySelector("cg-board > piece:is(.anim, .fading, .dragging)"))
    return before && { ...before, moving: true };
  const orientation = container.parentElement?.classList.contains("orientation-black") ? "black" : "white";
  const [width = 0, height = 0] = [container.style.width, container.style.height].map(Number.parseFloat);
  if (!width || !height) return null;

  const board = Board.empty();
  const lastMove: string[] = [];
  for (const element of container.querySelectorAll<HTMLElement>("cg-board > :is(piece, square.last-move)")) {
    if (element.style.display === "none") continue;
    const { e: x, f: y } = new DOMMatrixReadOnly(element.style.transform);
    const fromA1 = 8 * (7 - Math.round((8 * y) / height)) + Math.round((8 * x) / width);
    const square = orientation === "white" ? fromA1 : 63 - fromA1;
    const [color, role] = [named(element, COLORS), named(element, ROLES)];
    if (color && role) board.set(square, { color, role });
    else lastMove.push(makeSquare(square));
  }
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
