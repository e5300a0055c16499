// A game or a line, as the server's records of its positions: `plies[n]` is the position after n half-moves.
import type { Colour, PlyInsight } from "../api/types";

/** A move that fewer people than this would play is a surprise. */
export const SURPRISING = 0.05;

export const isSurprise = ({ last }: PlyInsight) => last !== null && last.p < SURPRISING;

export const toMove = (ply: number): Colour => (ply % 2 ? "black" : "white");

/** The server sends only the records from `first` on. */
export const merged = (held: PlyInsight[], { first, plies }: { first: number; plies: PlyInsight[] }) => [
  ...held.slice(0, first),
  ...plies,
];

/** How many of the records lie on this line of moves, the starting position included. */
export function sharedWith(plies: PlyInsight[], moves: string[]): number {
  const fork = plies.findIndex(({ last }, ply) => ply > 0 && last?.uci !== moves[ply - 1]);
  return fork < 0 ? plies.length : fork;
}

/** What one player's moves up to this ply say of them. */
export const sideAt = (plies: PlyInsight[], ply: number, colour: Colour) =>
  plies[toMove(ply) === colour ? ply - 1 : ply]?.mover ?? undefined;

/** A game's socket that is silent for this long is lost: the server says something every 20 seconds. */
export const SILENCE_MS = 45_000;
