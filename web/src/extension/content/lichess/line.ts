// Reads the line of moves that leads to the position on an analysis board, from the move list.
import { Chess, castlingSide, normalizeMove } from "chessops/chess";
import { makeBoardFen, parseFen } from "chessops/fen";
import type { NormalMove, Role } from "chessops/types";
import { kingCastlesTo, makeUci } from "chessops/util";
import type { MainBoard } from "./board";

/** The moves in UCI and the list's next one, or why they cannot be had: in words, or the part that is unreadable. */
export type Line = { moves: string[]; next?: string } | { unsupported: string } | { unreadable: string };

const PROMOTIONS: Role[] = ["queen", "rook", "bishop", "knight"];
const SET_UP = { unsupported: "This starts from a set-up position. plyprint needs the moves from the usual start." };

/**
 * The list's path holds moves but not where they start. So they are replayed from the usual position, and count only
 * if that gives the position which the page shows. Where that cannot be read, they need only be legal.
 */
export function readLine(board: MainBoard | null): Line {
  const variant = /\bvariant-(\w+)/.exec(document.querySelector("main.analyse")?.className ?? "")?.[1];
  if (variant && !["standard", "fromPosition"].includes(variant)) {
    return { unsupported: `This is a variant (${variant}). plyprint knows standard chess only.` };
  }
  const paths = [...document.querySelectorAll(".tview2 move[p]")].map((move) => move.getAttribute("p") ?? "");
  const active = document.querySelector(".tview2 move.active");
  const path = active?.getAttribute("p") ?? "";
  if ((active && !path) || path.length % 2) return { unreadable: "the move list" };

  const stated = statedPosition();
  const shown = board?.placement ?? (stated && makeBoardFen(stated.board));
  if (!shown && !paths.length) return { unreadable: "the board" };

  const position = Chess.default();
  const moves: string[] = [];
  for (let at = 0; at < path.length; at += 2) {
    const uci = play(position, path.slice(at, at + 2));
    if (!uci) return SET_UP;
    moves.push(uci);
  }
  if (shown && makeBoardFen(position.board) !== shown)
    return active || !hasUnreadMoves(paths, board) ? SET_UP : { unreadable: "the move list" };
  // The same pieces may stand there with other rights. A box with other pieces holds text that the user is editing.
  if (stated && makeBoardFen(stated.board) === shown) {
    const sameRights = stated.turn === position.turn && stated.castlingRights.equals(position.castles.castlingRights);
    if (!sameRights) return SET_UP;
  }
  // A move stands before its alternatives in the list.
  const child = paths.find((other) => other.length === path.length + 2 && other.startsWith(path));
  const next = child && play(position, child.slice(-2));
  return child && !next ? SET_UP : { moves, next };
}

/** Plays the move that two characters of a path stand for, and returns it in UCI, or nothing if it is illegal. */
function play(position: Chess, pair: string): string | undefined {
  const [from, code] = [pair.charCodeAt(0) - 35, pair.charCodeAt(1) - 35];
  if (from < 0 || from > 63 || code < 0 || code >= 64 + 8 * PROMOTIONS.length) return;
  const lastRank = position.turn === "white" ? 56 : 0;
  const move: NormalMove =
    code < 64 ? { from, to: code } : { from, to: lastRank + (code % 8), promotion: PROMOTIONS[(code - 64) >> 3] };
  if (!position.isLegal(move)) return;
  // Castling comes as the king's two steps or as the king taking its rook. The server writes the former.
  const side = castlingSide(position, move);
  const uci = makeUci(side ? { from, to: kingCastlesTo(position.turn, side) } : move);
  position.play(normalizeMove(position, move));
  return uci;
}

function statedPosition() {
  const box = document.querySelector<HTMLInputElement>(".analyse__underboard__fen input, .copyables input.copyable");
  const setup = box && box !== document.activeElement ? parseFen(box.value.trim()) : undefined;
  return setup?.isOk ? setup.value : undefined;
}

/** Where no move is marked as the current one: whether the page shows that moves were played all the same. */
function hasUnreadMoves(paths: string[], board: MainBoard | null): boolean {
  if (board?.lastMove.length) return true;
  if (document.querySelector(".tview2")) return !paths.length && document.querySelector(".tview2 move") !== null;
  return document.querySelector(".analyse__moves")?.textContent?.trim() !== "";
}
