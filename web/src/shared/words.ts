// How players, moves and figures are put to the reader.
import type { Player } from "../api/types";

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (p: number) => (p < 0.005 ? "<1%" : p >= 0.995 && p < 1 ? ">99%" : `${Math.round(p * 100)}%`);

/** The move that leads to the position after `ply` half-moves. */
export const numbered = (ply: number, san: string) => `${Math.ceil(ply / 2)}${ply % 2 ? "." : "…"}\u00a0${san}`;

export const hasAccount = (player: Player) => player.name !== "?" && !player.ai_level;

export function playerName(player: Player): string {
  if (player.ai_level) return `Lichess AI level ${player.ai_level}`;
  return hasAccount(player) ? player.name : "Anonymous";
}
