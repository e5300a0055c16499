// What Stockfish says of a game or a line. It is asked for piece by piece, and laid over the network's records.
import { useRef, useState } from "preact/hooks";
import type { GameReview, MoveQuality, PlyInsight, ReviewedPly, ReviewSummary } from "../api/types";
import { useAnswer } from "./hooks";

const STEPPING_MS = 30;
const STALLED_MS = 1000; // after a reply with nothing new, as when moves were taken back meanwhile
const FEW_PENDING = 3; // a new move does not take the summary away

/** A move that loses this much of the winning chances is an error, as on Lichess. */
export const ERROR = 0.05;

export const MARKS: Partial<Record<MoveQuality["label"], string>> = {
  brilliant: "!!",
  inaccuracy: "?!",
  mistake: "?",
  blunder: "??",
};

/** `quality` is of the move that led here. */
export type CheckedPly = PlyInsight &
  Partial<Pick<ReviewedPly, "chances" | "losses" | "best">> & { quality?: MoveQuality };

/** The CSS class of an error or a brilliancy. */
export const markClass = ({ quality }: CheckedPly) => (quality && quality.label in MARKS ? quality.label : undefined);

export interface Review {
  plies: CheckedPly[];
  /** How many positions are still to be searched. */
  pending: number;
  summary?: ReviewSummary;
  /** Why the engine's figures do not come. */
  missing?: string;
}

export type AskReview = (progress: { first: number; at?: number }) => Promise<GameReview>;

interface Held {
  scope: string | null;
  /** By position, and by position and move. */
  entries: Map<string, ReviewedPly>;
  summary?: ReviewSummary;
  /** The last position of the line when nothing was pending. */
  end?: string;
  missing?: string | null;
  stalled?: boolean;
}

/** The position at ply `inView` is asked for first. A new scope forgets all, and a null one asks nothing. */
export function useReview(scope: string | null, plies: PlyInsight[], inView: number, ask: AskReview): Review {
  const kept = useRef<Held>({ scope, entries: new Map() });
  if (kept.current.scope !== scope) kept.current = { scope, entries: new Map() };
  const held = kept.current;
  const [round, setRound] = useState(0);

  const found = plies.map(({ fen }, ply) => {
    const next = plies[ply + 1]?.last;
    return held.entries.get(next ? `${fen} ${next.uci}` : fen);
  });
  const lacking = found.flatMap((entry, ply) => (entry ? [] : [ply]));
  const end = plies.at(-1)?.fen;
  const { trouble } = useAnswer(
    scope === null || !end || held.missing || (held.end === end && !lacking.length) ? null : `${scope} ${end} ${round}`,
    async () => {
      const at = lacking.includes(inView) || lacking.includes(inView - 1) ? inView : undefined;
      const { plies: entries, pending, summary, missing } = await ask({ first: lacking[0] ?? plies.length - 1, at });
      const before = held.entries.size;
      for (const entry of entries) {
        held.entries.set(entry.fen, entry);
        if (entry.played) held.entries.set(`${entry.fen} ${entry.played.uci}`, entry);
      }
      Object.assign(held, { missing, stalled: lacking.length > 0 && held.entries.size === before });
      if (!pending) Object.assign(held, { end, summary: summary ?? held.summary });
      setRound((count) => count + 1);
    },
    { after: held.stalled ? STALLED_MS : STEPPING_MS },
  );

  const checked = plies.map((each, ply) => laidOver(each, found[ply] ?? held.entries.get(each.fen), found[ply - 1]));
  const moments = held.summary?.moments.filter(({ ply, comment }) => checked[ply + 1]?.quality?.comment === comment);
  return {
    plies: checked,
    pending: lacking.length,
    summary: held.summary && moments && lacking.length <= FEW_PENDING ? { ...held.summary, moments } : undefined,
    missing: held.missing ?? trouble?.message,
  };
}

function laidOver(position: PlyInsight, here?: ReviewedPly, before?: ReviewedPly): CheckedPly {
  const checked: CheckedPly = { ...position };
  if (here) {
    const { odds, by_rating, chances, losses, best } = here;
    Object.assign(checked, { odds, by_rating, chances, losses, best });
  }
  if (position.last && before?.played) {
    const p = before.odds[position.last.uci] ?? 0;
    const rank = 1 + Object.values(before.odds).filter((other) => other > p).length;
    checked.last = { ...position.last, p, rank, surprise: -Math.log2(p) };
    checked.quality = before.played;
    // A move with a comment was searched more deeply than the position after it, and the comment names this figure.
    if (before.played.comment) checked.chances = before.chances + (position.ply % 2 ? -1 : 1) * before.played.loss;
  }
  return checked;
}
