// The pieces that the repertoire and the preparation share.
import "./prepare.css";
import type { components } from "../../api/schema";
import { SmallBoard } from "../../components/boards";
import { toMove } from "../../shared/plies";
import { count, numbered } from "../../shared/words";

export type Schemas = components["schemas"];

/** Moves from the starting position, each kept on one line with its number. */
export const Moves = ({ san, marked }: { san: string[]; marked?: (ply: number) => boolean }) => (
  <p class="opening-moves">
    {san.flatMap((move, ply) => [
      <span key={ply} class={marked?.(ply) ? "theirs" : undefined}>
        {ply % 2 ? move : numbered(ply + 1, move)}
      </span>,
      " ",
    ])}
  </p>
);

/** "9 games, scoring 61% (+5 =1 −3)". A few games get no percentage, which would say more than they do. */
export function scored({ games, wins, draws, losses }: Schemas["Results"]): string {
  const decided = wins + draws + losses;
  const score = decided >= 5 ? `, scoring ${Math.round((100 * (wins + draws / 2)) / decided)}%` : "";
  return `${count(games, "game")}${score}${decided ? ` (+${wins}\u00a0=${draws}\u00a0−${losses})` : ""}`;
}

export function SlipView({ slip, open }: { slip: Schemas["Slip"]; open?: boolean }) {
  const { before, times, reached, label } = slip;
  const ply = before.san.length;
  const played = numbered(ply + 1, slip.san) + { inaccuracy: "?!", mistake: "?", blunder: "??" }[label];
  const often = reached > 1 ? `, in ${times} of ${reached} games with this position` : ", once";
  return (
    <details class="slip" open={open}>
      <summary>
        Went wrong with <b>{played}</b>
        {often}
      </summary>
      <div>
        <SmallBoard
          fen={before.fen}
          lastMove={before.uci.at(-1)}
          moves={[slip.uci, slip.best_uci].map((uci) => ({ uci, p: 0.4 }))}
          played={slip.uci}
          orientation={toMove(ply)}
        />
        <div class="stack small">
          <Moves san={before.san} />
          <p>
            <b class="made">{played}</b> costs {Math.round(100 * slip.loss)} percentage points of winning chances.
            Stockfish prefers <b class="better">{numbered(ply + 1, slip.best_san)}</b>.
          </p>
        </div>
      </div>
    </details>
  );
}
