import type { PlayerCard, Profile, Trait } from "../../../api/types";
import { useAnswer } from "../../../shared/hooks";
import { capital, count, numbered, percent } from "../../../shared/words";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import { SmallBoard } from "./boards";
import { Traits } from "./PlayerBlock";
import { Bar, isSure, LevelRange, Notice, Pending, stability, type ViewProps } from "./parts";

const RECHECK_MS = 5000;
const MAX_TRAITS = 3;

export function ProfileCard({ name, claims, settings, shown }: ViewProps & { name: string }) {
  const key = shown ? `${connectionKey(settings)} ${claims.viewer}` : null;
  // A card has no socket by which the server could take it back, so it is asked for anew when a game starts or ends.
  const me = useAnswer(key, () => ask("me", claims), { every: RECHECK_MS });
  const { value: card, trouble } = useAnswer(me.value ? `${key} ${me.value.playing}` : null, () =>
    ask("card", name, claims),
  );
  if (!card) return <Pending trouble={me.trouble ?? trouble} otherwise={`Reading ${name}’s recent games…`} />;
  const { profile } = card;
  return (
    <div class="card">
      <div class="summary">
        <Summary card={card} />
        {profile && (
          <a href={`${settings.server}/players/${encodeURIComponent(name)}`} target="_blank" rel="noreferrer">
            Full profile, with the map of masters
          </a>
        )}
      </div>
      {profile ? <Habits profile={profile} /> : card.traits && <Traits traits={card.traits} />}
      {card.held_back && <Notice message={card.held_back} signIn={!card.traits && !settings.session} />}
    </div>
  );
}

function Summary({ card: { player, games, masters, profile } }: { card: PlayerCard }) {
  const [first, ...others] = masters;
  return (
    <>
      <h2>
        {player} {isSure(profile?.style) ? "plays most like" : "is closest to"} <b class="master">{first}</b>
      </h2>
      {profile ? (
        <>
          <ol class="odds nearest">
            {profile.style.masters.map(({ name, similarity }) => (
              <li key={name} title="Similarity of style, from −1 to 1">
                <span>{name}</span>
                <Bar to={similarity} />
                <span>{similarity.toFixed(2)}</span>
              </li>
            ))}
          </ol>
          <p>
            {count(games, "game")}, <LevelRange level={profile.level} />
          </p>
          <p class="dim small">
            <span class="sureness">{profile.style.sureness}</span> {stability(profile.style)}
          </p>
          {profile.try_next && <p>{capital(profile.try_next)}</p>}
        </>
      ) : (
        <p class="dim">
          then {others.join(" and ")}, from {count(games, "game")}
        </p>
      )}
    </>
  );
}

function Habits({ profile: { traits } }: { profile: Profile }) {
  if (!traits.length) return <p class="dim">No habit stands out from chance in these games.</p>;
  return (
    <ul class="habits">
      {traits.slice(0, MAX_TRAITS).map((trait) => (
        <Habit key={trait.key} trait={trait} />
      ))}
    </ul>
  );
}

function Habit({ trait: { label, text, examples } }: { trait: Trait }) {
  const [example] = examples;
  const move = example && numbered(example.ply + 1, example.san);
  return (
    <li>
      {example && (
        <SmallBoard
          fen={example.fen}
          moves={[{ uci: example.uci, p: 1 }]}
          played={example.uci}
          orientation={example.ply % 2 ? "black" : "white"}
        />
      )}
      <b>{label}</b>
      <span>{capital(text)}</span>
      {example && (
        <span class="dim small">
          {example.url.startsWith("https://lichess.org/") ? (
            <a href={`${example.url}#${example.ply + 1}`}>{move}</a>
          ) : (
            move
          )}
          , which {percent(example.p)} play
        </span>
      )}
    </li>
  );
}
