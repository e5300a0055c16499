import { CardSummary, EngineProgress, Habits, Leaks, useChecked } from "../../../components/card";
import { useCard } from "../../../shared/hooks";
import { count } from "../../../shared/words";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import { Notice, Pending, type ViewProps } from "./parts";

const MAX_TRAITS = 3;
const POLL_MS = 4000; // within a public server's limit for cards

export function ProfileCard({ name, claims, settings, shown }: ViewProps & { name: string }) {
  const fetchCard = () => ask("card", name, claims);
  const { value, trouble } = useCard(
    shown ? `${connectionKey(settings)} ${claims.viewer}` : null,
    () => ask("access", { ...claims, player: name }),
    fetchCard,
  );
  const card = useChecked(value, fetchCard, POLL_MS);
  if (!card) return <Pending trouble={trouble} otherwise={`Reading ${name}’s recent games…`} />;
  const { profile } = card;
  const traits = profile?.traits ?? card.traits;
  const puzzles = profile?.puzzles.length ? ` and ${count(profile.puzzles.length, "puzzle")}` : "";
  return (
    <div class="card">
      <div>
        <CardSummary card={card} compact />
        <EngineProgress card={card} />
        {profile?.sketch.slice(1, traits?.length ? 2 : undefined).map(({ topic, text }) => (
          <p key={topic}>
            <b>{topic}.</b> {text}
          </p>
        ))}
        {profile?.losses && <Leaks losses={profile.losses} />}
        {profile && (
          <a href={`${settings.server}/players/${encodeURIComponent(name)}`} target="_blank" rel="noreferrer">
            The full card, with the repertoire{puzzles}
          </a>
        )}
      </div>
      {traits && <Habits traits={traits.slice(0, MAX_TRAITS)} examples={card.progress === null ? 1 : 0} />}
      {card.held_back && <Notice message={card.held_back} signIn={!card.traits && !settings.session} />}
    </div>
  );
}
