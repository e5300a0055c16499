import { COLOURS, type GameView } from "../../../api/types";
import { useAnswer } from "../../../shared/hooks";
import { count, hasAccount, numbered } from "../../../shared/words";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import { useGame } from "../feed";
import type { MainBoard } from "../lichess/board";
import { FullGame, useChoices } from "./FullGame";
import { PlayerBlock, Traits } from "./PlayerBlock";
import { Notice, Pending, type ViewProps } from "./parts";

interface Props extends ViewProps {
  id: string;
  seated: boolean;
  board: MainBoard | null;
  arrows: HTMLElement;
}

export function GamePanel(props: Props) {
  const { id, seated, claims, settings, shown } = props;
  // A player's tab stays connected even out of sight: that is how the server knows to hold back in their other tabs.
  const key = shown || seated ? `${connectionKey(settings)} ${JSON.stringify(claims)}` : null;
  const { value: view, trouble } = useGame(key, id, claims);
  const choices = useChoices(); // kept here, to outlast a lost connection
  if (!shown) return null;
  if (!view) return <Pending trouble={trouble} otherwise="Connecting…" />;
  if (view.access === "everything") return <FullGame {...props} {...choices} view={view} />;
  return <LimitedGame {...props} view={view} />;
}

/** The little that a player, or somebody who might be one, is given. */
function LimitedGame({ view, ...props }: ViewProps & { view: GameView }) {
  const { game, masters, you, board, ply } = view;
  const mayHelp = view.access === "masters" && game.speed !== "correspondence" && !props.settings.session;
  return (
    <>
      {COLOURS.map(
        (colour) =>
          masters[colour] && <PlayerBlock key={colour} colour={colour} player={game[colour]} names={masters[colour]} />,
      )}
      {you && hasAccount(game[you]) && <PastTraits {...props} name={game[you].name} />}
      {ply && board?.san ? <p class="block dim">Up to {numbered(ply, board.san)}, renewed every five moves</p> : null}
      <Notice message={view.held_back ?? ""} signIn={mayHelp} />
    </>
  );
}

function PastTraits({ name, claims, settings }: ViewProps & { name: string }) {
  const { value: card, trouble } = useAnswer(`${connectionKey(settings)} ${name}`, () => ask("card", name, claims));
  if (trouble?.code === "sign_in") return <Notice message="Your traits from earlier games need a sign-in." signIn />;
  if (!card) return <Pending trouble={trouble} otherwise="Reading your earlier games…" />;
  return (
    card.traits && (
      <div class="block past">
        <h3>From {count(card.games, "earlier game")}</h3>
        <Traits traits={card.traits} />
      </div>
    )
  );
}
