// A Lichess game, running or finished, with as much as the server lets this viewer see.
import { useRef, useState } from "preact/hooks";
import { COLOURS, type GameView } from "../../../api/types";
import { LensControls } from "../../../components/LensControls";
import { PlayerBlock, Traits } from "../../../components/PlayerBlock";
import { useAnswer } from "../../../shared/hooks";
import type { Lens } from "../../../shared/odds";
import { sharedWith, sideAt, toMove } from "../../../shared/plies";
import { useReview } from "../../../shared/review";
import { count, hasAccount, numbered } from "../../../shared/words";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import { useGame } from "../feed";
import { plyOnBoard } from "../lichess/board";
import { useLine } from "../lines";
import { Position, usePin } from "./Position";
import { type BoardProps, Notice, Pending, Unreadable, useCleared, type ViewProps } from "./parts";

export function GamePanel({ id, seated, ...props }: BoardProps & { id: string; seated: boolean }) {
  const { claims, settings, shown, setCleared } = props;
  // A player's tab stays connected even out of sight: that is how the server knows to hold back in their other tabs.
  const key = shown || seated ? `${connectionKey(settings)} ${JSON.stringify(claims)}` : null;
  const { value: view, trouble } = useGame(key, id, claims);
  const [lens, setLens] = useState<Lens>({}); // kept here, to outlast a lost connection
  // Even against Lichess's AI, where help is allowed, a player's board is left alone.
  const isViewer = (name?: string) => name?.toLowerCase() === claims.viewer?.toLowerCase();
  const plays = view && !view.game.finished && (claims.playing || COLOURS.some((it) => isViewer(view.game[it].name)));
  useCleared(view && view.access === "everything" && !plays, setCleared);
  if (!shown) return null;
  if (!view) return <Pending trouble={trouble} otherwise="Connecting…" />;
  if (view.access !== "everything") return <LimitedGame {...props} view={view} />;
  return <FullGame {...props} view={view} plays={Boolean(plays)} lens={lens} setLens={setLens} />;
}

interface FullProps extends BoardProps {
  view: GameView;
  plays: boolean;
  lens: Lens;
  setLens: (lens: Lens) => void;
}

function FullGame({ view: { game, plies: own }, board, line, claims, settings, plays, lens, setLens }: FullProps) {
  const latest = own.length - 1;
  const path = line && "moves" in line ? line : undefined;
  const offGame = path && sharedWith(own, path.moves) <= path.moves.length;
  const variation = offGame && game.finished ? path : undefined; // a running game's next moves get no odds
  const ratings = { white_rating: game.white.rating, black_rating: game.black.rating };
  const request = { moves: variation?.moves ?? [], site: "lichess" as const, ...ratings };
  const branch = useLine(variation ? game.id : null, request, claims, own);
  const plies = variation ? branch.plies : own;

  // A round page has no path, so there the position is looked for among the game's.
  const lastOnBoard = useRef(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : undefined);
  const byPieces = () => (board ? plyOnBoard(board, own, game.finished, lastOnBoard.current ?? latest) : undefined);
  const onBoard = !path ? byPieces() : offGame && !variation ? undefined : path.moves.length;
  lastOnBoard.current = onBoard ?? (game.finished ? lastOnBoard.current : undefined);
  const pin = usePin(onBoard === undefined ? undefined : `${onBoard} ${variation?.moves}`);
  const masters = useAnswer(game.finished ? "masters" : null, () => ask("masters")).value?.masters;

  const ply = Math.min(pin.pinned ?? lastOnBoard.current ?? latest, plies.length - 1);
  const review = useReview(game.id, plies, ply, async (progress) =>
    variation
      ? { ...(await ask("lineReview", { ...request, at: null, ...progress }, claims)), summary: null }
      : ask("gameReview", game.id, { ...claims, ...progress }),
  );
  const position = review.plies[ply];
  if (!position) return null;
  const ownRating = game[toMove(ply)].rating;
  const inGame = plies[ply] === own[ply];
  const players = COLOURS.map((colour) => (
    <PlayerBlock
      key={colour}
      colour={colour}
      player={game[colour]}
      side={sideAt(own, game.finished ? latest : ply, colour)}
    />
  ));
  const away = game.finished
    ? "The board has left the game"
    : game.source === "replay"
      ? "A replay"
      : "Three half-moves behind";
  return (
    <>
      {line && "unreadable" in line ? <Unreadable part={line.unreadable} /> : !board && <Unreadable part="the board" />}
      {!game.finished && players}
      {branch.trouble ? (
        <Pending trouble={branch.trouble} otherwise="" />
      ) : (
        <Position
          isGame
          {...{ review, position, lens, ownRating, board, settings, ...pin }}
          played={inGame ? own[ply + 1]?.last?.uci : undefined}
          askMaster={(master) =>
            variation
              ? ask("masterAfter", variation.moves.slice(0, ply), master, claims)
              : ask("masterMoves", game.id, master, ply, claims)
          }
          onBoard={plays ? undefined : onBoard}
          whereabouts={variation ? "A variation" : onBoard === undefined ? away : "The position on the board"}
        >
          {game.finished && <LensControls {...{ lens, setLens, ownRating, masters }} />}
        </Position>
      )}
      {/* These no longer change from move to move, so in a low window it is they that scroll out of sight. */}
      {game.finished && players}
    </>
  );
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
      {ply && board?.san ? <p class="dim">Up to {numbered(ply, board.san)}, renewed every five moves</p> : null}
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
      <div class="past">
        <h3>From {count(card.games, "earlier game")}</h3>
        <Traits traits={card.traits} />
      </div>
    )
  );
}
