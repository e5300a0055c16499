// What Stockfish says of a whole game: the graph of winning chances, the moments that mattered, and the accuracy.
import { type Accuracy, COLOURS, type Colour, type ReviewSummary } from "../api/types";
import { type CheckedPly, MARKS, type Review } from "../shared/review";
import { capital, count, marked } from "../shared/words";
import { Disc } from "./parts";
import { type GraphProps, MIN_MOVES, SurpriseGraph, slider } from "./SurpriseGraph";

const whole = (share: number) => `${Math.round(100 * share)}%`;

/** Without the engine, it says why, and the graph is of surprise. With it, that graph is folded away. */
export function Graphs({ review, ...props }: Omit<GraphProps, "plies"> & { review: Review }) {
  const { plies, missing } = review;
  const surprises = <SurpriseGraph plies={plies} {...props} />;
  const note = missing && <p class="no-engine dim small">{missing}</p>;
  return (
    <div class="graphs">
      {missing && plies.every(({ chances }) => chances === undefined) ? (
        surprises
      ) : (
        <>
          <ChancesGraph plies={plies} {...props} pending={missing ? 0 : review.pending} />
          <details>
            <summary class="dim small">How surprising each move was</summary>
            {surprises}
          </details>
        </>
      )}
      {note}
    </div>
  );
}

function ChancesGraph({ plies, ply, choose, pending }: GraphProps & { pending: number }) {
  const width = Math.max(plies.length - 1, 2 * MIN_MOVES);
  const at = (x: number, y = 0) => ({ left: `${(100 * x) / width}%`, bottom: `${100 * y}%` });
  const known = plies.findIndex(({ chances }) => chances === undefined);
  const drawn = known < 0 ? plies : plies.slice(0, known);
  const last = Math.max(drawn.length - 1, 0);
  const every = 10 * Math.ceil(width / 120);
  const now = plies[ply]?.chances;

  function onClick({ currentTarget, clientX }: MouseEvent) {
    const box = (currentTarget as Element).getBoundingClientRect();
    choose(Math.min(Math.round((width * (clientX - box.left)) / box.width), plies.length - 1));
  }

  return (
    <div class="chances">
      <p class="dim small">
        White’s winning chances{now !== undefined && <b> {whole(now)}</b>}, by Stockfish. A level game is 50%.{" "}
        {pending > 2 && <span class="pending">{count(pending, "move")} to go…</span>}
      </p>
      <div class="axis" aria-hidden="true">
        <span>100%</span>
        <span>50%</span>
        <span>0%</span>
      </div>
      <div class="plot" {...slider("Winning chances after each move", { plies, ply, choose }, said, onClick)}>
        <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
          <rect width={last} height="1" />
          <path d={`M0 1${drawn.map(({ ply, chances = 0 }) => `L${ply} ${1 - chances}`).join("")}L${last} 1`} />
          <line x2={width} y1="0.5" y2="0.5" />
          <line class="cursor" x1={ply} x2={ply} y2="1" />
        </svg>
        {plies.map(
          ({ ply, chances, quality }) =>
            quality &&
            quality.label in MARKS && <span key={ply} class={`dot ${quality.label}`} style={at(ply, chances)} />,
        )}
        {Array.from({ length: width / every }, (_, index) => every * (index + 1)).map((x) => (
          <span key={x} class="number" style={at(x)}>
            {x / 2}
          </span>
        ))}
      </div>
      <MarksKey />
    </div>
  );
}

export const MarksKey = () => (
  <p class="marks small">
    {Object.entries(MARKS).map(([label, mark]) => (
      <span key={label} class={label}>
        {label} {mark}
      </span>
    ))}
  </p>
);

const said = (position: CheckedPly) =>
  `${marked(position) ?? "The start"}${position.chances === undefined ? "" : `: ${whole(position.chances)}`}`;

/** A moment leads to the position before its move, where the arrows show what else there was. */
export function Moments({ summary, ply, choose }: Omit<GraphProps, "plies"> & { summary: ReviewSummary }) {
  return (
    <div class="moments">
      <h3>The moments that mattered</h3>
      {!summary.moments.length && <p class="dim">No one move has changed the game much.</p>}
      {summary.moments.map(({ ply: at, label, comment }) => (
        <button key={at} type="button" aria-current={at === ply ? "step" : undefined} onClick={() => choose(at)}>
          <Comment label={label} text={comment} />
        </button>
      ))}
    </div>
  );
}

/** The server's comments begin with the move's number and name. */
export function Comment({ label, text }: { label: string; text: string }) {
  const words = text.split(" ");
  return (
    <>
      <b class={label}>{words.slice(0, 2).join("\u00a0").replace("...", "…")}</b> {words.slice(2).join(" ")}
    </>
  );
}

export function Accuracies({ summary, names }: { summary: ReviewSummary; names?: (colour: Colour) => string }) {
  if (!summary.white && !summary.black) return null;
  return (
    <div class="accuracies">
      <h3>Accuracy</h3>
      {COLOURS.map((colour) => {
        const side = summary[colour];
        return (
          side && (
            <div key={colour} class={`accuracy ${colour}`}>
              <p class="who">
                <Disc colour={colour} /> {(names ?? capital)(colour)} <b>{Math.round(side.accuracy)}%</b>
              </p>
              <p class="dim small">
                Players rated {side.rating} average {Math.round(side.expected_accuracy)}% in the same positions.{" "}
                {tally(side)}
              </p>
            </div>
          )
        );
      })}
      <p class="dim small">100% would be Stockfish’s choice on every move.</p>
    </div>
  );
}

function tally({ labels: { brilliant, inaccuracy, mistake, blunder } }: Accuracy): string {
  const parts = [
    brilliant && count(brilliant, "brilliant move"),
    inaccuracy && count(inaccuracy, "inaccuracy").replace("ys", "ies"),
    mistake && count(mistake, "mistake"),
    blunder && count(blunder, "blunder"),
  ];
  return `${parts.filter(Boolean).join(", ") || "No errors"}.`;
}
