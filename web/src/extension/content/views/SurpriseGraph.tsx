import type { PlyInsight } from "../../../api/types";
import { numbered, percent } from "../../../shared/words";

export const SURPRISING = 0.05;
const MAX_BITS = 10;
const NARROWEST = 40; // plies; a running game grows into the space

interface Props {
  plies: PlyInsight[];
  ply: number;
  finished: boolean;
  choose: (ply: number) => void;
}

/** A bar for each move, White's up and Black's down: the less likely the move, the longer. */
export function SurpriseGraph({ plies, ply, finished, choose }: Props) {
  const latest = plies.length - 1;
  const width = Math.max(latest, finished ? 1 : NARROWEST);
  const go = (to: number) => choose(Math.min(Math.max(to, 0), latest));
  const label = ({ ply, last }: PlyInsight) => (last ? `${numbered(ply, last.san)}: ${percent(last.p)}` : "The start");

  function onKeyDown(event: KeyboardEvent) {
    const [back, on] = [ply - 1, ply + 1];
    const to = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Home: 0, End: latest }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    go(to);
  }

  function onClick(event: MouseEvent) {
    const box = (event.currentTarget as Element).querySelector("svg")?.getBoundingClientRect();
    if (box) go(Math.ceil(((event.clientX - box.left) / box.width) * width));
  }

  return (
    <div
      class="graph"
      role="slider"
      tabIndex={0}
      aria-label="Surprise of each move"
      aria-valuemin={0}
      aria-valuemax={latest}
      aria-valuenow={ply}
      aria-valuetext={plies[ply] && label(plies[ply])}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <span class="caption dim">Surprise</span>
      <svg viewBox={`0 ${-MAX_BITS} ${width} ${2 * MAX_BITS}`} preserveAspectRatio="none" aria-hidden="true">
        <rect class="cursor" x={ply - 1} y={-MAX_BITS} width={1} height={2 * MAX_BITS} />
        {plies.map((each) => {
          if (!each.last) return null;
          const height = Math.min(Math.max(each.last.surprise, 0.3), MAX_BITS);
          const kind = each.last.p < SURPRISING ? "move peak" : "move";
          return (
            <rect
              key={each.ply}
              class={kind}
              x={each.ply - 0.9}
              y={each.ply % 2 ? -height : 0}
              width={0.8}
              height={height}
            >
              <title>{label(each)}</title>
            </rect>
          );
        })}
      </svg>
    </div>
  );
}
