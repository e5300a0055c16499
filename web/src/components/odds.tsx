// The odds in one position: of the move that led there, and of the next.
import { RATINGS } from "../api/types";
import type { Odds } from "../shared/odds";
import { type CheckedPly, ERROR, markClass } from "../shared/review";
import { marked, percent } from "../shared/words";
import { Bar } from "./parts";
import { Comment } from "./review";

const VERDICTS = {
  brilliant: "brilliant",
  best: "the best move",
  good: "a good move",
  inaccuracy: "an inaccuracy",
  mistake: "a mistake",
  blunder: "a blunder",
};

export function LastMove({ position }: { position: CheckedPly }) {
  const { last, quality } = position;
  if (!last) return <p class="last-move">The starting position</p>;
  const rank = ["1st choice", "2nd choice", "3rd choice"][last.rank - 1] ?? `choice no. ${last.rank}`;
  return (
    <p class="last-move">
      After <b>{marked(position)}</b> {quality && <span class={markClass(position)}>{VERDICTS[quality.label]}, </span>}
      <span class="dim">
        {percent(last.p)} play it{quality ? "" : `, ${rank}`}
      </span>
    </p>
  );
}

export const LastComment = ({ position: { quality } }: { position: CheckedPly }) =>
  quality?.comment ? (
    <p class="comment small">
      <Comment label={quality.label} text={quality.comment} />
    </p>
  ) : null;

/** With `trends`, each move has a curve of its odds by rating. */
export function OddsList({ title, moves, played, best, pending, trends }: Odds & { trends?: boolean }) {
  return (
    <div class={trends ? "odds with-trends" : "odds"}>
      <h3>{title}</h3>
      {trends && moves.length > 0 && (
        <span class="dim small">
          By rating,
          <br />
          {RATINGS[0]}–{RATINGS.at(-1)}
        </span>
      )}
      {pending && <p class="dim">{pending}</p>}
      <ol class="bars">
        {moves.map(({ uci, san, p, loss = 0, byRating }) => (
          <li key={uci} class={uci === played ? "played" : loss >= ERROR ? "losing" : undefined}>
            <b>{san}</b>
            <Bar to={p} />
            <span class="figure">{percent(p)}</span>
            <span class={loss >= ERROR ? "cost small losing" : "cost small dim"}>
              {uci === best ? "best" : loss >= ERROR && `−${Math.round(100 * loss)}`}
            </span>
            {trends && <Trend probs={byRating ?? []} />}
          </li>
        ))}
      </ol>
    </div>
  );
}

/** Drawn to the scale of the move's own peak. */
function Trend({ probs }: { probs: number[] }) {
  const peak = Math.max(...probs, 0.01);
  return (
    <svg class="trend" viewBox="0 0 48 15" role="img">
      <title>{probs.map((p, index) => `${RATINGS[index]}: ${percent(p)}`).join("\n")}</title>
      <polyline points={probs.map((p, index) => `${index * 8},${14 - (13 * p) / peak}`).join(" ")} />
    </svg>
  );
}

/** Until the engine has checked a position, its arrows say nothing of how good the moves are. */
export const ArrowKey = ({ position: { losses } }: { position: CheckedPly }) => (
  <p class="key dim small">
    <span class="likely">{losses ? "Sound" : "Likely"}</span> {losses && <span class="error-key">Error</span>}{" "}
    <span class="played">Played</span>
    <br />
    {losses ? "Wider is likelier; −9 is winning chances lost" : "Wider is likelier, not better"}
  </p>
);
