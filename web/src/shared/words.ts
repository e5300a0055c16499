// How games, players, moves and figures are put to the reader.
import type { GameInfo, Player, StyleMatch } from "../api/types";
import { type CheckedPly, MARKS } from "./review";

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function percent(p: number): string {
  if (p < 0.001) return "<0.1%";
  if (p > 0.99 && p < 1) return ">99%";
  return `${(100 * p).toFixed(p < 0.0095 ? 1 : 0)}%`;
}

/** The move that leads to the position after `ply` half-moves. */
export const numbered = (ply: number, san: string) => `${Math.ceil(ply / 2)}${ply % 2 ? "." : "…"}\u00a0${san}`;

/** The move that led to a position, with its mark if it has one. */
export const marked = ({ ply, last, quality }: CheckedPly) =>
  last && `${numbered(ply, last.san)}${(quality && MARKS[quality.label]) ?? ""}`;

/** "Tal, Mikhail" as people say it. */
export const spoken = (name: string) => name.split(/,\s*/).reverse().join(" ");

export type Named = Partial<Player> & { name: string };

export const hasAccount = (player: Named) => player.name !== "?" && !player.ai_level;

export function playerName(player: Named): string {
  if (player.ai_level) return `Lichess AI level ${player.ai_level}`;
  return hasAccount(player) ? spoken(player.name) : "Anonymous";
}

export const score = (result: GameInfo["result"]) => result.replaceAll("1/2", "½").replace("-", "\u2060–\u2060");

export function progress(game: GameInfo): string {
  if (game.finished) return game.result === "*" ? "Ended" : score(game.result);
  return game.source === "replay" ? "Replay" : "Live";
}

export function timeControl({ base, increment, speed }: GameInfo): string {
  const minutes = (seconds: number) => ({ 15: "¼", 30: "½", 45: "¾" })[seconds] ?? Math.round(seconds / 6) / 10;
  return [base !== null && `${minutes(base)}+${increment}`, speed].filter(Boolean).join(" ");
}

/** "Plays like" is kept for a match that rests on several games. */
export const isSure = (style?: StyleMatch) => style?.sureness === "a fair guess" || style?.sureness === "likely";

export const stability = ({ sureness, confidence }: StyleMatch) =>
  `${capital(sureness)}: ${percent(confidence)} of the time, other games keep this master in the top three.`;
