// The odds in one position: of the move that led there, and of the next.
import { type PlyInsight, RATINGS } from "../api/types";
import type { Odds } from "../shared/odds";
import { isSurprise } from "../shared/plies";
import { numbered, percent } from "../shared/words";
import { Bar } from "./parts";

export function LastMove({ position }: { position: PlyInsight }) {
  const { ply, last } = position;
  if (!last) return <p class="last-move">The starting position</p>;
  const rank = ["1st choice", "2nd choice", "3rd choice"][last.rank - 1] ?? `choice no. ${last.rank}`;
  return (
    <p class="last-move">
      After <b>{numbered(ply, last.san)}</b>{" "}
      <span class={isSurprise(position) ? "surprise" : "dim"}>
        {percent(last.p)} play it, {isSurprise(position) ? "a surprise" : rank}
      </span>
    </p>
  );
}

/** With `trends`, each move has a curve of its odds by rating. */
export function OddsList({ title, moves, played, pending, trends }: Odds & { trends?: boolean }) {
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
        {moves.map(({ uci, san, p, byRating }) => (
          <li key={uci} class={uci === played ? "played" : undefined}>
            <b>{san}</b>
            <Bar to={p} />
            <span class="figure">{percent(p)}</span>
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

export const ArrowKey = ({ played }: { played?: string }) => (
  <p class="key dim small">
    <span class="likely">Likely, not best: wider is likelier</span> {played && <span class="played">Played</span>}
  </p>
);
