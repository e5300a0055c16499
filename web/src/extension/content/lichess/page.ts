// Reads what a Lichess page is about.
import type { Claims, Colour } from "../../../api/types";
import { type Address, parseAddress } from "../../../shared/addresses";
import type { Named } from "../../../shared/words";

/** The names and ratings that a study or a broadcast shows above and below its board. */
export type Players = Record<Colour, Named | undefined>;

export type Subject =
  | { kind: "game"; id: string; seated: boolean }
  | { kind: "line"; broadcast: boolean; players: Players } // a broadcast's game, a study or the free analysis board
  | { kind: "profile"; name: string }
  | { kind: "unreadable"; part: string }; // the address promises one of these, but this part is not as expected

export interface Page {
  subject: Subject | null;
  claims: Claims;
  light: boolean;
}

const TV = /^\/(tv(\/(?!frame|embed|channels|feed)\w+)?|@\/[\w-]+\/tv)\/?$/;
const MIN_MAIN_BOARD = 300; // pixels

const has = (selector: string) => document.querySelector(selector) !== null;
const linked = (selector: string) => parseAddress(document.querySelector<HTMLAnchorElement>(selector)?.href ?? "");
const unreadable = (part: string): Subject => ({ kind: "unreadable", part });

export const isAnalysis = () => has("main.analyse");

export const mayHaveSubject = () =>
  TV.test(location.pathname) ||
  (["game", "round", "study", "analysis", "user"].includes(parseAddress(location.href)?.kind ?? "") &&
    !location.pathname.startsWith("/embed/"));

export function readPage(): Page {
  const address = parseAddress(location.href);
  const subject = address && readSubject(address);
  // `body.playing` stays after the end. The claim stays too: only the server says that a game is over.
  const playing = subject?.kind === "game" && plays(address) ? subject.id : undefined;
  return { subject, claims: { viewer: document.body.dataset.user || undefined, playing }, light: isLight() };
}

function readSubject(address: Address): Subject | null {
  const { kind, id = "" } = address;
  if (TV.test(location.pathname)) {
    if (!has("main.round")) return unreadable("the layout of TV");
    const game = linked("main a.fbt.analysis, .round__app a[href*='/analysis']");
    return game?.kind === "game" && game.id ? gameOf(game.id, address) : unreadable("the link to TV’s game");
  }
  switch (kind) {
    case "game":
      if (has("main.round, main.analyse")) return gameOf(id, address);
      return hasLargeBoard() ? unreadable("the layout of the game") : null; // a challenge has no such board
    case "round":
    case "study":
    case "analysis":
      if (has("main.has-relay-tour")) return null; // a round's overview
      return isAnalysis()
        ? { kind: "line", broadcast: kind === "round", players: readPlayers() }
        : unreadable("the layout of the analysis board");
    case "user":
      if (has("main .user-show")) return { kind: "profile", name: id };
      return /^\/@\/[\w-]+\/?$/.test(location.pathname) ? unreadable("the profile’s box") : null;
    default:
      return null;
  }
}

function readPlayers(): Players {
  const [top, bottom] = ["top", "bot"].map((side) => {
    const bar = document.querySelector(`.relay-board-player-${side}, .study__player-${side}`);
    const [name, rating = ""] = [".name", ".elo"].map((part) => bar?.querySelector(part)?.textContent?.trim());
    return name ? { name, rating: /^([1-3]\d|[1-9])\d\d$/.test(rating) ? Number(rating) : null } : undefined;
  });
  return has(".main-board .orientation-black") ? { white: top, black: bottom } : { white: bottom, black: top };
}

const plays = (address: Address | null) =>
  Boolean(address?.private || linked(".back-to-game a")?.private) || document.body.classList.contains("playing");

const gameOf = (id: string, address: Address): Subject => ({
  kind: "game",
  id,
  seated: plays(address) && !has(".rcontrols > .follow-up, .result-wrap"),
});

const hasLargeBoard = () =>
  has(".main-board") ||
  [...document.querySelectorAll("cg-board")].some(
    (board) => board.clientWidth >= MIN_MAIN_BOARD && !board.closest(".mini-board, .mini-game"),
  );

function isLight(): boolean {
  const classes = [...document.documentElement.classList, ...document.body.classList];
  const theme = classes.find((name) => ["light", "dark", "transp"].includes(name)) ?? document.body.dataset.theme;
  return theme === "light" || (theme === "system" && matchMedia("(prefers-color-scheme: light)").matches);
}
