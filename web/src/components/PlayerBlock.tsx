import type { Colour, SideInsight, TraitLine } from "../api/types";
import { capital, isSure, type Named, playerName, stability } from "../shared/words";
import { Disc } from "./parts";

const MAX_TRAITS = 3;

interface Props {
  colour: Colour;
  /** A line of moves may have no named players. */
  player?: Named;
  href?: string;
  side?: SideInsight;
  /** The nearest masters, where they are all that may be shown. Null if they too are held back. */
  names?: string[] | null;
}

/** One player of a game: whom they play like, and with which habits. */
export function PlayerBlock({ colour, player, href, side, names }: Props) {
  const name = player ? [player.title, playerName(player)].filter(Boolean).join(" ") : capital(colour);
  const [first, ...others] = side?.style.masters.map((master) => master.name) ?? names ?? [];
  const early = side?.style.sureness === "too early to tell";
  return (
    <section class={`player ${colour}`}>
      <div class="who">
        <Disc colour={colour} />
        <h2>{href ? <a href={href}>{name}</a> : name}</h2>
        <span class="dim">{player?.rating}</span>
      </div>
      {first ? (
        <p class={early ? "match dim" : "match"}>
          {isSure(side?.style) ? "Plays like " : "In style, closest to "}
          <b class="master">{first}</b>
          <span class="others dim small">, then {others.join(" and ")}</span>
        </p>
      ) : (
        <p class="dim">
          {names === null ? "Held back for now." : "Too early to tell. A match comes after a few moves."}
        </p>
      )}
      {side && (
        <>
          {side.style.why && !early && <p class="why small">{side.style.why}</p>}
          <p class="sureness dim small">
            {side.style.from_profile && "From this game and their earlier ones. "}
            {stability(side.style)}
          </p>
          {side.traits.length > 0 && <Traits traits={side.traits} />}
        </>
      )}
    </section>
  );
}

export function Traits({ traits }: { traits: TraitLine[] }) {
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
