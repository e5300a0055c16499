// The parts of a player's card that the page and the extension share.
import { useEffect, useState } from "preact/hooks";
import type { PlayerCard, Profile, Trait, TraitLine } from "../api/types";
import { parseAddress } from "../shared/addresses";
import { toMove } from "../shared/plies";
import { capital, count, numbered, percent, spoken } from "../shared/words";
import { SmallBoard } from "./boards";
import { MasterMatch } from "./MasterMatch";
import { Bar } from "./parts";

export type Example = Trait["examples"][number];

/** The card, asked for again every so many milliseconds until Stockfish has checked its games. */
export function useChecked<Card extends PlayerCard>(
  card: Card | undefined,
  again: (id: string) => Promise<PlayerCard>,
  every: number,
): Card | undefined {
  const [later, setLater] = useState<{ of: Card; card: PlayerCard }>();
  const shown = card && later?.of === card ? { ...card, ...later.card } : card;
  useEffect(() => {
    if (!card?.id || !shown || shown.progress === null) return;
    const [id, last] = [card.id, later?.of === card ? later.card : card];
    const timer = setTimeout(async () => setLater({ of: card, card: await again(id).catch(() => last) }), every);
    return () => clearTimeout(timer);
  }, [card, later]);
  return shown;
}

export function CardSummary({ card, compact }: { card: PlayerCard; compact?: boolean }) {
  const { player, games, masters, profile } = card;
  return (
    <div class="summary">
      <p class="dim small">
        From {count(games, "game")}
        {profile && ` and ${count(profile.moves, "move")}`}
      </p>
      {profile ? (
        <>
          <MasterMatch style={profile.style} player={player} compact={compact} />
          {profile.scales.map((scale) => (
            <Rating
              key={scale.name}
              scale={scale}
              pending={card.progress !== null}
              several={profile.scales.length > 1}
            />
          ))}
        </>
      ) : (
        <>
          <h2>
            {spoken(player)} is closest to <b class="master">{masters[0]}</b>
          </h2>
          <p class="dim">then {masters.slice(1).join(" and ")}</p>
        </>
      )}
    </div>
  );
}

/** The level waits for the engine, so that it does not change before the reader's eyes. */
function Rating({ scale, pending, several }: { scale: Profile["scales"][number]; pending: boolean; several: boolean }) {
  const level = pending ? null : scale.level;
  if (!scale.rating && !level) return null;
  return (
    <p class="rating">
      {scale.name}
      {several && <span class="dim"> ({count(scale.games, "game")})</span>}:{" "}
      {scale.rating && (
        <>
          rated <b>{scale.rating}</b>
          {level && "; "}
        </>
      )}
      {level && (
        <span class="level">
          the moves look like <b>{level.or_more ? `${level.low} or more` : level.rating}</b>
          {level.scale !== scale.name && ` on the ${level.scale} scale`}{" "}
          {!level.or_more && (
            <span class="range dim small">
              (probably {level.low}–{level.high})
            </span>
          )}
        </span>
      )}
      {level && scale.rating && (scale.rating < level.low || (scale.rating > level.high && !level.or_more)) && (
        <span class="dim small">
          <br />
          That judges the moves alone, not speed or results, and one rating in five lies outside its range.
        </span>
      )}
    </p>
  );
}

export function EngineProgress({ card: { progress, profile } }: { card: PlayerCard }) {
  if (profile?.engine === "missing")
    return <p class="dim">This server has no working Stockfish, so the card has no losses and no puzzles.</p>;
  return progress === null ? null : (
    <label class="checking dim">
      Stockfish is checking the games, for the level, the examples, the losses and the puzzles.{" "}
      <progress value={progress} />
    </label>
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
          <p>{capital(trait.text)}.</p>
          {"examples" in trait && (
            <>
              <Counts {...trait} />
              <div class="examples">{trait.examples.slice(0, examples).map(HabitExample)}</div>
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
      {Object.entries({ Times: observed, "Others would": expected }).map(([name, value]) => (
        <li key={name}>
          <span class="dim">{name}</span>
          <Bar to={value / most} />
          <span class="figure">{Number(value.toFixed(most < 30 ? 1 : 0))}</span>
        </li>
      ))}
    </ul>
  );
}

function HabitExample(example: Example) {
  const { fen, uci, san, ply, instead } = example;
  const moves = [...(instead ? [instead] : []), example].map((move) => ({ uci: move.uci, p: 0.6 }));
  return (
    <figure>
      <SmallBoard fen={fen} moves={moves} played={uci} orientation={toMove(ply)} />
      <figcaption class="dim small">
        <b style="color: var(--played)">{numbered(ply + 1, san)}</b>
        {instead && (
          <>
            {" "}
            rather than <b style="color: var(--likely)">{instead.san}</b>
          </>
        )}{" "}
        <FromGame {...example} />
      </figcaption>
    </figure>
  );
}

/** Names the game that a position is from, with a link to the position if it has one. */
export function FromGame({ opponent, url, ply }: Example) {
  const text = opponent === "?" ? "in a game" : `against ${spoken(opponent)}`;
  if (!url.startsWith("https://")) return <>{opponent === "?" ? "" : text}</>;
  return (
    <a href={parseAddress(url) ? `${url}#${ply}` : url} rel="noreferrer">
      {text}
    </a>
  );
}

export function Leaks({ losses: { leaks, summary } }: { losses: NonNullable<Profile["losses"]> }) {
  return (
    <>
      {leaks.map(({ name, text, holds }) => (
        <p key={name} class="leak">
          <b>{text}</b>{" "}
          <span class="dim small">
            With the games split at random, it shows in both halves {percent(Math.min(holds, 0.99))} of the time.
          </span>
        </p>
      ))}
      {summary && <p>{summary}</p>}
    </>
  );
}
