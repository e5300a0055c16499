// Which moves to show for a position.
import { Chess } from "chessops/chess";
import { parseFen } from "chessops/fen";
import { makeSan } from "chessops/san";
import { parseUci } from "chessops/util";
import { type LikelyMove, type PlyInsight, RATINGS } from "../../api/types";

const ROWS = 5;

/** Whose choice of move is shown: the player's own, a rating's, or a master's. */
export type Lens = { rating?: number; master?: string };

export function oddsAt(position: PlyInsight, rating: number): Record<string, number> {
  const index = nearestRating(rating);
  return Object.fromEntries(Object.entries(position.by_rating).map(([uci, odds]) => [uci, odds[index] ?? 0]));
}

/** An index into RATINGS. */
export function nearestRating(rating: number): number {
  const gaps = RATINGS.map((each) => Math.abs(each - rating));
  return gaps.indexOf(Math.min(...gaps));
}

/** The likeliest moves. The one that was played takes the last row if it is not among them. */
export function likeliest(fen: string, odds: Record<string, number>, played?: string): LikelyMove[] {
  const ranked = Object.entries(odds).sort(([, one], [, other]) => other - one);
  const rows = ranked.slice(0, ROWS);
  const outsider = ranked.slice(ROWS).find(([uci]) => uci === played);
  if (outsider) rows[ROWS - 1] = outsider;
  const position = Chess.fromSetup(parseFen(fen).unwrap()).unwrap();
  return rows.map(([uci, p]) => {
    const move = parseUci(uci);
    return { uci, p, san: move ? makeSan(position, move) : uci };
  });
}
