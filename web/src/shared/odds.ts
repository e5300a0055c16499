// Which moves to show for a position.
import { Chess } from "chessops/chess";
import { parseFen } from "chessops/fen";
import { makeSan } from "chessops/san";
import { parseUci } from "chessops/util";
import { type LikelyMove, type PlyInsight, RATINGS } from "../api/types";
import { useAnswer } from "./hooks";
import { toMove } from "./plies";
import { type CheckedPly, ERROR } from "./review";
import { capital } from "./words";

const ROWS = 5;
const STEPPING_MS = 150; // a master is not asked about positions that the user only passes through

/** Whose choice of move is shown: a rating's, a master's, or else that of players of the mover's rating. */
export type Lens = { rating?: number; master?: string };

type Probs = Record<string, number>;
export type AskMaster = (master: string, ply: number) => Promise<{ odds: Probs }>;

export interface Odds {
  title: string;
  moves: (LikelyMove & { loss?: number; byRating?: number[] })[];
  played?: string;
  best?: string | null;
  /** Why there are no moves yet. */
  pending?: string;
}

interface Question {
  position: CheckedPly;
  played?: string;
  lens: Lens;
  ownRating?: number | null;
  askMaster: AskMaster;
}

export function useOdds({ position, played, lens, ownRating, askMaster }: Question): Odds {
  const { ply, fen, by_rating, losses, best } = position;
  const master = position.likely.length ? lens.master : undefined;
  const asked = useAnswer(master ? `${master} ${ply} ${fen}` : null, () => askMaster(master ?? "", ply), {
    after: STEPPING_MS,
  });
  if (!position.likely.length) return { title: "No legal moves", moves: [] };

  const probs = master ? asked.value?.odds : lens.rating ? atRating(position, lens.rating) : position.odds;
  const rating = lens.rating ?? ownRating;
  const colour = capital(toMove(ply));
  return {
    title: `${master ?? (rating ? `${colour} at ${rating}` : `People with ${colour}`)} would play`,
    moves: likeliest(probs ?? {}, position, played).map(([uci, p]) => ({
      uci,
      p,
      san: sanOf(fen, uci),
      loss: losses?.[uci],
      byRating: by_rating[uci],
    })),
    played,
    best,
    pending: probs ? undefined : (asked.trouble?.message ?? "Thinking…"),
  };
}

/** An index into RATINGS. */
export function nearestRating(rating: number): number {
  const gaps = RATINGS.map((each) => Math.abs(each - rating));
  return gaps.indexOf(Math.min(...gaps));
}

export function sanOf(fen: string, uci: string): string {
  const move = parseUci(uci);
  return move ? makeSan(Chess.fromSetup(parseFen(fen).unwrap()).unwrap(), move) : uci;
}

function atRating({ by_rating }: PlyInsight, rating: number): Probs {
  const index = nearestRating(rating);
  return Object.fromEntries(Object.entries(by_rating).map(([uci, probs]) => [uci, probs[index] ?? 0]));
}

/** The last rows go to the move that was played and, if an error would be shown without a sound move, to the best. */
function likeliest(probs: Probs, { losses, best }: CheckedPly, played?: string): [string, number][] {
  const ranked = Object.entries(probs).sort(([, one], [, other]) => other - one);
  const isError = (uci: string) => (losses?.[uci] ?? 0) >= ERROR;
  const needsBest = (played && isError(played)) || ranked.slice(0, ROWS - 1).every(([uci]) => isError(uci));
  const kept = ranked.filter(([uci]) => uci === played || (needsBest && uci === best));
  const others = ranked.filter((row) => !kept.includes(row)).slice(0, ROWS - kept.length);
  return ranked.filter((row) => kept.includes(row) || others.includes(row));
}
