// Arrows for any board, and a small board that needs no script.
import { parseFen } from "chessops/fen";
import { parseSquare } from "chessops/util";
import { h } from "preact";
import type { Colour } from "../api/types";
import { ERROR } from "../shared/review";

const FAINTEST = 0.04; // a less likely move gets no arrow, unless it was played or is the best
// None of Lichess's four colours, so that these are not taken for its engine's arrows or the user's.
const [LIKELY, LOSING, PLAYED] = ["#0b7a6e", "#d1204f", "#7b3fc4"];

export interface Drawing {
  moves: { uci: string; p: number; loss?: number }[];
  played?: string;
  best?: string | null;
  orientation: Colour;
}

/** A square's column and row on the screen, from the top left. */
function corner(square: number, orientation: Colour): [number, number] {
  const seen = orientation === "white" ? square : 63 - square;
  return [seen % 8, 7 - Math.floor(seen / 8)];
}

const ends = (uci: string, orientation: Colour) =>
  [uci.slice(0, 2), uci.slice(2, 4)].map((name) => corner(parseSquare(name) ?? 0, orientation));

/** An error is hollow as well as red, for those who cannot tell red from green. */
export function Arrows({ moves, played, best, orientation }: Drawing) {
  const drawn = moves.filter(({ uci, p }) => p >= FAINTEST || uci === played || uci === best);
  return (
    <svg class="arrows" viewBox="-0.5 -0.5 8 8" preserveAspectRatio="none" aria-hidden="true">
      {drawn.map(({ uci, p, loss = 0 }) => {
        const [[x, y] = [0, 0], [toX, toY] = [0, 0]] = ends(uci, orientation);
        const [length, angle] = [Math.hypot(toX - x, toY - y), (Math.atan2(toY - y, toX - x) * 180) / Math.PI];
        const shaft = 0.03 + 0.1 * Math.sqrt(p);
        const [head, tip] = [0.1 + 1.6 * shaft, length - 0.06];
        const neck = tip - 1.5 * head;
        const colour = uci === played ? PLAYED : loss >= ERROR ? LOSING : LIKELY;
        const hollow = {
          "fill-opacity": 0.2,
          stroke: colour,
          "stroke-width": 0.045,
          "stroke-linejoin": "round",
        } as const;
        return (
          <path
            key={uci}
            data-move={uci}
            d={`M0.1 ${-shaft}H${neck}V${-head}L${tip} 0L${neck} ${head}V${shaft}H0.1Z`}
            transform={`translate(${x} ${y}) rotate(${angle})`}
            fill={colour}
            opacity={0.65 + 0.25 * Math.sqrt(p)}
            {...(loss >= ERROR && hollow)}
          />
        );
      })}
    </svg>
  );
}

export function SmallBoard({ fen, lastMove, ...drawing }: Drawing & { fen: string; lastMove?: string | null }) {
  const at = ([column, row]: [number, number]) => ({ gridArea: `${row + 1} / ${column + 1}` });
  return (
    <div class="small-board cg-wrap" role="img" aria-label="A small board with this position" data-fen={fen}>
      {lastMove &&
        ends(lastMove, drawing.orientation).map((spot) => <span key={`${spot}`} class="moved" style={at(spot)} />)}
      {[...parseFen(fen).unwrap().board].map(([square, { color, role }]) =>
        // chessground's style sheet draws the pieces, and knows them by this tag.
        h("piece", { key: square, class: `${color} ${role}`, style: at(corner(square, drawing.orientation)) }),
      )}
      <Arrows {...drawing} />
    </div>
  );
}
