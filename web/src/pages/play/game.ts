// The game on the play page. It lives in the browser; the server judges the moves and answers them.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Colour, PlayPosition } from "../../api/types";
import { type Trouble, troubleOf } from "../../shared/trouble";
import { call } from "../api";

const STORE = "plyprint.play";
const VERSION = 1;
const MIN_PLIES = 20; // a shorter game is not worth remembering
const RETRY_MS = 5000;

export interface Setup {
  colour: Colour;
  /** 0 for a mirror's own, until the server has said it. */
  rating: number;
  master: string;
  /** In place of a master: a card's id, and its player once the server has named them. */
  mirror?: { id: string; name?: string };
}

export interface Game extends Setup {
  moves: string[];
  seed: string;
  resigned?: boolean;
  finished?: boolean;
  /** It ended before "Forget them", so the next game does not read it either. */
  forgotten?: boolean;
}

interface Saved {
  game: Game | null;
  earlier: ReturnType<typeof requestOf>[];
}

export const requestOf = ({ moves, colour, rating }: Game) => ({ moves, colour, rating });

export const ownMoves = ({ moves, colour }: Game) => Math.floor((moves.length + (colour === "white" ? 1 : 0)) / 2);

function restore(): Saved {
  try {
    const saved = JSON.parse(localStorage.getItem(STORE) ?? "{}");
    if (saved.version === VERSION) return saved;
  } catch {
    // Storage is switched off, or holds something else.
  }
  return { game: null, earlier: [] };
}

function store({ game, earlier }: Saved) {
  try {
    localStorage.setItem(STORE, JSON.stringify({ version: VERSION, game, earlier }));
  } catch {
    // The game goes on, though it will not outlast the page.
  }
}

/**
 * While the gate is not `open`, there is no position and nothing is asked. The game itself is kept.
 * `invited` is a game that the page's address asks for.
 */
export function usePlay(open: boolean, first: Setup, maxEarlier: number, invited?: Setup) {
  const [saved, setSaved] = useState(restore);
  const [position, setPosition] = useState<PlayPosition>();
  const [awaited, setAwaited] = useState<Game>();
  const [failed, setFailed] = useState<{ trouble: Trouble; retry: () => void }>();
  const asked = useRef(0); // an answer to any question but the latest is dropped
  const invitations = useRef([invited]);
  const { game, earlier } = saved;

  function save(change: (before: Saved) => Partial<Saved>) {
    setSaved((before) => {
      const next = { ...before, ...change(before) };
      store(next);
      return next;
    });
  }

  /** Makes `next` the game, once the server has accepted it and played its reply. */
  async function advance(next: Game) {
    const [mine, began] = [++asked.current, performance.now()];
    setAwaited(next);
    try {
      const { moves, colour, rating, master } = next;
      const body = { moves, colour, rating: rating || null, master, mirror: next.mirror?.id ?? null };
      const answer = await call((api) => api.POST("/api/v1/play/move", { body }));
      await new Promise((resolve) => setTimeout(resolve, 1000 * answer.pause - (performance.now() - began)));
      if (mine !== asked.current) return;
      const finished = Boolean(next.resigned || answer.ending);
      const mirror = next.mirror && { ...next.mirror, name: answer.mirror ?? undefined };
      save(({ game: old, earlier }) => {
        const kept = old?.finished && !old.forgotten && old.seed !== next.seed && old.moves.length >= MIN_PLIES;
        return {
          game: { ...next, moves: answer.moves, rating: answer.rating, master: answer.master ?? "", mirror, finished },
          earlier: kept ? [requestOf(old), ...earlier].slice(0, maxEarlier) : earlier,
        };
      });
      setPosition(answer);
      setFailed(undefined);
    } catch (error) {
      if (mine !== asked.current) return;
      const trouble = troubleOf(error);
      setFailed({ trouble, retry: () => void advance(next) });
      if (["held_back", "owner_unknown"].includes(trouble.code))
        setTimeout(() => mine === asked.current && advance(next), RETRY_MS);
    }
    setAwaited(undefined);
  }

  /** Returns whether it began: a running game is given up only if the person agrees. */
  function start(setup: Setup) {
    const running = game && !game.finished && ownMoves(game) > 0;
    if (running && !confirm("Give up the game that you are playing, and start a new one?")) return false;
    void advance({ ...setup, moves: [], seed: String(Math.random()) });
    return true;
  }

  useEffect(() => {
    if (!open) return;
    const [wanted] = invitations.current.splice(0);
    if (wanted) history.replaceState(null, "", location.pathname); // or a reload would start it again
    if (!(wanted && start(wanted))) void (game ? advance(game) : start(first));
    return () => {
      asked.current++;
      for (const clear of [setPosition, setAwaited, setFailed]) clear(undefined);
    };
  }, [open]);

  return {
    game,
    earlier,
    position: open ? position : undefined,
    awaited,
    failed,
    start,
    advance,
    resign: () => save(({ game }) => ({ game: game && { ...game, resigned: true, finished: true } })),
    forget: () => save(({ game }) => ({ game: game && { ...game, forgotten: game.finished }, earlier: [] })),
  };
}
