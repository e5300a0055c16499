import type { Colour, Player, PlayerCard, SideInsight } from "../../../api/types";
import { playerName } from "../../../shared/words";
import { isSure, LevelRange, stability } from "./parts";

const MAX_TRAITS = 3;

interface Props {
  colour: Colour;
  player: Player;
  /** The nearest masters, nearest first. */
  names: string[];
  side?: SideInsight;
}

export function PlayerBlock({ colour, player, names: [first, ...others], side }: Props) {
  return (
    <div class={`block player ${colour}`}>
      <div class="row">
        <h2>
          <span class="disc" role="img" aria-label={colour} />
          {playerName(player)}
        </h2>
        {side && <LevelRange level={side.level} />}
      </div>
      {first ? (
        <p>
          {isSure(side?.style) ? "Plays like " : "Closest to "}
          <b class="master">{first}</b>{" "}
          {side && (
            <span class="sureness" title={stability(side.style)}>
              {side.style.sureness}
            </span>
          )}
          <span class="others dim">then {others.join(" and ")}</span>
        </p>
      ) : (
        <p class="dim">Too early to tell. A first match comes after a few moves.</p>
      )}
      {side && <Traits traits={side.traits} />}
    </div>
  );
}

export function Traits({ traits }: { traits: NonNullable<PlayerCard["traits"]> }) {
  if (!traits.length) return <p class="dim small">No habit stands out from chance yet.</p>;
  return (
    <ul class="traits">
      {traits.slice(0, MAX_TRAITS).map((trait) => (
        <li key={trait.label} title={`${trait.label}: ${trait.text}`}>
          {trait.brief}
        </li>
      ))}
    </ul>
  );
}
