import { useLayoutEffect, useRef } from "preact/hooks";
import type { PlyInsight } from "../api/types";
import { isSurprise, SURPRISING } from "../shared/plies";
import type { CheckedPly } from "../shared/review";
import { numbered, percent } from "../shared/words";

const MAX_BITS = 10;
const MAX_PEAKS = 3;
export const MIN_MOVES = 20; // a running game grows into the space

const share = (bits: number) => `${(100 * Math.min(Math.max(bits, 0.3), MAX_BITS)) / MAX_BITS}%`;
const label = ({ ply, last }: PlyInsight) => (last ? `${numbered(ply, last.san)}: ${percent(last.p)}` : "The start");

export interface GraphProps {
  plies: CheckedPly[];
  ply: number;
  choose: (ply: number) => void;
}

/** The attributes that make a graph a slider over the game's positions. */
export function slider(
  name: string,
  { plies, ply, choose }: GraphProps,
  say: (position: CheckedPly) => string,
  onClick: (event: MouseEvent) => void,
) {
  const latest = plies.length - 1;
  return {
    role: "slider",
    tabIndex: 0,
    "aria-label": name,
    "aria-valuemin": 0,
    "aria-valuemax": latest,
    "aria-valuenow": ply,
    "aria-valuetext": plies[ply] && say(plies[ply]),
    onClick,
    onKeyDown(event: KeyboardEvent) {
      const [back, on] = [ply - 1, ply + 1];
      const to = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Home: 0, End: latest }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      choose(Math.min(Math.max(to, 0), latest));
    },
  } as const;
}

/**
 * A bar for each move, White's up and Black's down: the less likely the move, the longer. A move's whole cell takes
 * the click, and a long game scrolls sideways so that no cell gets too narrow.
 */
export function SurpriseGraph({ plies, ply, choose }: GraphProps) {
  const latest = plies.length - 1;
  const track = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, cell] = [track.current, track.current?.querySelector<HTMLElement>(".current")];
    if (!box || !cell) return;
    const seen = cell.offsetLeft - box.scrollLeft;
    if (seen < 0 || seen + cell.offsetWidth > box.clientWidth) box.scrollLeft = cell.offsetLeft - box.clientWidth / 2;
  }, [ply]);

  function onClick({ target }: MouseEvent) {
    const cell = (target as Element).closest<HTMLElement>("[data-ply]");
    if (cell) choose(Number(cell.dataset.ply));
  }

  const peaks = plies
    .filter(isSurprise)
    .sort((one, other) => (one.last?.p ?? 0) - (other.last?.p ?? 0))
    .slice(0, MAX_PEAKS)
    .sort((one, other) => one.ply - other.ply);
  const scale = { "--moves": Math.max(Math.ceil(latest / 2), MIN_MOVES), "--line": share(-Math.log2(SURPRISING)) };
  return (
    <div class="surprises">
      <p class="dim small">
        How few would play each move: White up, Black down. Under {percent(SURPRISING)} is a{" "}
        <span class="surprise">surprise</span>.
      </p>
      <div class="graph" style={scale}>
        {["white", "black"].map((side) => (
          <div key={side} class={`scale ${side}`} aria-hidden="true">
            <span>{percent(2 ** -MAX_BITS).replace("<", "")}</span>
            <span>{percent(SURPRISING)}</span>
          </div>
        ))}
        <div ref={track} class="track" {...slider("Surprise of each move", { plies, ply, choose }, label, onClick)}>
          {plies.slice(1).map((each) => (
            <div
              key={each.ply}
              class={each.ply === ply ? "cell current" : "cell"}
              data-ply={each.ply}
              data-number={each.ply % 10 ? undefined : each.ply / 2}
              title={label(each)}
            >
              <span class={isSurprise(each) ? "peak" : undefined} style={{ height: share(each.last?.surprise ?? 0) }} />
            </div>
          ))}
        </div>
      </div>
      <div class="peaks">
        {peaks.map((each) => (
          <button key={each.ply} type="button" class="surprise" onClick={() => choose(each.ply)}>
            {label(each)}
          </button>
        ))}
      </div>
    </div>
  );
}
