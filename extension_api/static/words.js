// How games, players and figures are put to the reader.
import { bar, el, percent } from "./ui.js";

export const COLOURS = ["white", "black"];

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "Tal, Mikhail" as people say it. */
export const spoken = (name) => name.split(/,\s*/).reverse().join(" ");

export const surname = (name) => (name.includes(",") ? name.split(",")[0] : name.split(" ").at(-1));

export function playerName(player) {
  if (player.ai_level) return `Lichess AI, level ${player.ai_level}`;
  return player.name === "?" ? "Anonymous" : spoken(player.name);
}

/** The move that is the game's `ply`-th half-move, counted from 0. */
export const numbered = (ply, san) => `${Math.floor(ply / 2) + 1}${ply % 2 ? "…" : "."} ${san}`;

export function state(game) {
  if (game.finished) return { "1-0": "1–0", "0-1": "0–1", "1/2-1/2": "½–½", "*": "Ended" }[game.result];
  return game.source === "replay" ? "Replay" : "Live";
}

export function pace(game) {
  const minutes = { 15: "¼", 30: "½", 45: "¾" }[game.base] ?? Math.round(game.base / 6) / 10;
  return [game.base !== null && `${minutes}+${game.increment}`, game.speed].filter(Boolean).join(" ");
}

export const sureness = (style) =>
  `After this much play, the first match stays in the top three on other games ${percent(style.confidence)} of the time.`;

const scale = (rating) => Math.min(Math.max((rating - 600) / 2400, 0), 1);

export function levelLine(level) {
  const range = el("span", { class: "muted", title: "An 80% interval" }, ` (${level.low}–${level.high})`);
  return el(
    "div",
    { class: "level" },
    el("span", {}, "Moves suggest ", el("b", {}, level.rating), range),
    bar(scale(level.high), scale(level.low)),
  );
}
