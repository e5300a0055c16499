// Reads what a Lichess page is about. Every selector for the page around the board is in this file.
import type { Claims } from "../../../api/types";

export type Subject =
  { kind: "game"; id: string; seated: boolean } | { kind: "profile"; name: string } | { kind: "unknown" }; // the address promises a game or a profile, but the page is not laid out as expected

export interface Page {
  subject: Subject | null;
  claims: Claims;
  light: boolean;
}

// A player's own address has four more characters, which are secret. They never leave this file.
const GAME = /^\/([A-Za-z0-9]{8})([\w-]{4})?(?:\/(?:white|black))?(?:\/analysis)?\/?(?:[?#]|$)/;
const NOT_GAMES = /^\/(analysis|training|practice|streamer)(\/|$)/;
const TV = /^\/(tv(\/(?!frame|embed|channels|feed)\w+)?|@\/[\w-]+\/tv)\/?$/;
const PROFILE = /^\/@\/([\w-]{2,30})(\/|$)/;

export const mayHaveSubject = () => [GAME, TV, PROFILE].some((pattern) => pattern.test(location.pathname));

export function readPage(): Page {
  const game = readGame();
  const subject = game ? game.subject : (readProfile() ?? (looksFamiliar() ? { kind: "unknown" } : null));
  return {
    subject,
    claims: { viewer: document.body.dataset.user || undefined, playing: game?.playing },
    light: isLight(),
  };
}

/** Puts the panel where this kind of page has room for it, unless it is there. */
export function place(panel: HTMLElement, subject: Subject) {
  const parent = { game: side, profile: profileBox, unknown: () => document.body }[subject.kind]();
  if (!parent || panel.parentElement === parent) return;
  const next =
    subject.kind === "profile"
      ? parent.querySelector(":scope > .angles, :scope > .angle-content")
      : (parent.querySelector(":scope > .game__meta")?.nextSibling ?? null);
  parent.insertBefore(panel, next);
}

const side = () => document.querySelector("main.round .round__side, main.analyse .analyse__side");
const profileBox = () => document.querySelector("main .user-show");

function readGame(): { subject: Subject; playing?: string } | undefined {
  if (!side() || NOT_GAMES.test(location.pathname)) return;
  const [, id, secret] =
    (TV.test(location.pathname) ? linked(".round__app a[href*='/analysis']") : GAME.exec(location.pathname)) ?? [];
  if (!id) return;
  const plays = Boolean(secret || linked(".back-to-game a")?.[2]) || document.body.classList.contains("playing");
  // `body.playing` stays after the end. The claim stays too: only the server says that a game is over.
  const seated = plays && !document.querySelector(".result-wrap");
  return { subject: { kind: "game", id, seated }, playing: plays ? id : undefined };
}

const linked = (selector: string) => GAME.exec(document.querySelector<HTMLAnchorElement>(selector)?.pathname ?? "");

function readProfile(): Subject | undefined {
  const name = PROFILE.exec(location.pathname)?.[1];
  return name && profileBox() ? { kind: "profile", name } : undefined;
}

function looksFamiliar(): boolean {
  const path = location.pathname;
  if (TV.test(path) || /^\/@\/[\w-]+\/?$/.test(path)) return true;
  // Challenges and many other pages have eight characters too, but no full-size board.
  const boards = [...document.querySelectorAll("cg-board")].filter(
    (board) => !board.closest(".mini-board, .mini-game"),
  );
  return GAME.test(path) && !NOT_GAMES.test(path) && boards.length > 0;
}

function isLight(): boolean {
  const classes = [...document.documentElement.classList, ...document.body.classList];
  const theme = classes.find((name) => ["light", "dark", "transp"].includes(name)) ?? document.body.dataset.theme;
  return theme === "light" || (theme === "system" && matchMedia("(prefers-color-scheme: light)").matches);
}
