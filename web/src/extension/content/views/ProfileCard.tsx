import { CardSummary, Habits } from "../../../components/card";
import { useCard } from "../../../shared/hooks";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import { Notice, Pending, type ViewProps } from "./parts";

const MAX_TRAITS = 3;

export function ProfileCard({ name, claims, settings, shown }: ViewProps & { name: string }) {
  const { value: card, trouble } = useCard(
    shown ? `${connectionKey(settings)} ${claims.viewer}` : null,
    () => ask("access", { ...claims, player: name }),
    () => ask("card", name, claims),
  );
  if (!card) return <Pending trouble={trouble} otherwise={`Reading ${name}’s recent games…`} />;
  const traits = card.profile?.traits ?? card.traits;
  return (
    <div class="card">
      <div>
        <CardSummary card={card} />
        {card.profile && (
          <a href={`${settings.server}/players/${encodeURIComponent(name)}`} target="_blank" rel="noreferrer">
            Full profile, with the map of masters
          </a>
        )}
      </div>
      {traits && <Habits traits={traits.slice(0, MAX_TRAITS)} examples={1} />}
      {card.held_back && <Notice message={card.held_back} signIn={!card.traits && !settings.session} />}
    </div>
  );
}
