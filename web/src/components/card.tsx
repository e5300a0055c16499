// A player's card: the nearest masters, and habits with the positions that show them.
import type { PlayerCard, Trait, TraitLine } from "../api/types";
import { parseAddress } from "../shared/addresses";
import { toMove } from "../shared/plies";
import { capital, count, isSure, numbered, percent, spoken, stability } from "../shared/words";
import { SmallBoard } from "./boards";
import { Bar, LevelLine } from "./parts";

export function CardSummary({ card: { player, games, masters, profile } }: { card: PlayerCard }) {
  const [first, ...others] = masters;
  return (
    <div class="summary">
      <p class="dim small">
        From {count(games, "game")}
        {profile && ` and ${count(profile.moves, "move")}`}
      </p>
      <h2>
        {spoken(player)} {isSure(profile?.style) ? "plays most like" : "is closest to"} <b class="master">{first}</b>
      </h2>
      {profile ? (
        <>
          <ol class="bars nearest">
            {profile.style.masters.map(({ name, similarity }) => (
              <li key={name}>
                <span>{name}</span>
                <Bar to={similarity} />
                <span class="figure">{similarity.toFixed(2)}</span>
              </li>
            ))}
          </ol>
          <p class="dim small">Likeness of style, up to 1, with strength taken out. {stability(profile.style)}</p>
          <LevelLine level={profile.level} />
          {profile.try_next && (
            <p class="advice">
              <b>One thing to try next.</b> {capital(profile.try_next)}
            </p>
          )}
        </>
      ) : (
        <p class="dim">then {others.join(" and ")}</p>
      )}
    </div>
  );
}

/** `examples` is how many positions each habit gets. */
export function Habits({ traits, examples }: { traits: (Trait | TraitLine)[]; examples: number }) {
  if (!traits.length) return <p class="dim">No habit stands out from chance in these games.</p>;
  return (
    <ul class="habits">
      {traits.map((trait) => (
        <li key={trait.label}>
          <h3>{trait.label}</h3>
          <p>{capital(trait.text)}</p>
          {"examples" in trait && (
            <>
              <Counts {...trait} />
              <div class="examples">{trait.examples.slice(0, examples).map(Example)}</div>
            </>
          )}
        </li>
      ))}
    </ul>
  );
}

function Counts({ observed, expected }: Trait) {
  const most = Math.max(observed, expected);
  return (
    <ul class="bars counts small">
      {Object.entries({ Counted: observed, Expected: expected }).map(([name, value]) => (
        <li key={name}>
          <span class="dim">{name}</span>
          <Bar to={value / most} />
          <span class="figure">{Number(value.toFixed(most < 30 ? 1 : 0))}</span>
        </li>
      ))}
    </ul>
  );
}

function Example({ fen, uci, san, ply, p, opponent, url }: Trait["examples"][number]) {
  const move = numbered(ply + 1, san);
  const href = parseAddress(url) ? `${url}#${ply + 1}` : url;
  return (
    <figure>
      <SmallBoard fen={fen} moves={[{ uci, p: 1 }]} played={uci} orientation={toMove(ply)} />
      <figcaption class="dim small">
        {url.startsWith("https://") ? (
          <a href={href} rel="noreferrer">
            {move}
          </a>
        ) : (
          <b>{move}</b>
        )}
        {opponent !== "?" && ` against ${spoken(opponent)}`}; {percent(p)} would play it
      </figcaption>
    </figure>
  );
}
