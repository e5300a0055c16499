// A broadcast's game, a study or the free analysis board: whatever line of moves is on the board.
import { useState } from "preact/hooks";
import { COLOURS, type Colour } from "../../../api/types";
import { LensControls } from "../../../components/LensControls";
import { PlayerBlock } from "../../../components/PlayerBlock";
import { useAccess, useAnswer } from "../../../shared/hooks";
import type { Lens } from "../../../shared/odds";
import { sideAt, toMove } from "../../../shared/plies";
import { useReview } from "../../../shared/review";
import { ask } from "../../messages";
import { connectionKey } from "../../settings";
import type { Players } from "../lichess/page";
import { useLine } from "../lines";
import { Position, usePin } from "./Position";
import { type BoardProps, Notice, Pending, Unreadable, useCleared } from "./parts";

// For a player whose rating the page does not show.
const [BROADCAST_RATING, USUAL_RATING] = [2600, 1700];

export function LinePanel({
  broadcast,
  players,
  line,
  board,
  claims,
  settings,
  shown,
  setCleared,
}: BoardProps & { broadcast: boolean; players: Players }) {
  const [lens, setLens] = useState<Lens>({});
  const rating = (colour: Colour) => players[colour]?.rating ?? (broadcast ? BROADCAST_RATING : USUAL_RATING);
  const path = line && "moves" in line ? line : undefined;
  const moves = path?.moves ?? [];

  const key = shown ? `${connectionKey(settings)} ${claims.viewer}` : null;
  const gate = useAccess(key, () => ask("access", claims));
  const open = gate.value?.access === "everything";
  useCleared(open || (gate.value || gate.trouble?.code === "held_back" ? false : undefined), setCleared);
  const ratings = { white_rating: rating("white"), black_rating: rating("black") };
  const request = { moves, ...ratings, site: broadcast ? "otb" : "lichess" } as const;
  const { plies, trouble } = useLine(open && path ? key : null, request, claims);
  const masters = useAnswer(open ? "masters" : null, () => ask("masters")).value?.masters;
  const pin = usePin(`${moves}`);
  const ply = Math.min(pin.pinned ?? moves.length, plies.length - 1);
  const scope = open && path && !trouble ? `${key} ${JSON.stringify(ratings)}` : null;
  const review = useReview(scope, plies, ply, (progress) =>
    ask("lineReview", { ...request, at: null, ...progress }, claims),
  );

  if (!shown) return null;
  if (line && "unsupported" in line) return <Notice message={line.unsupported} />;
  if (line && "unreadable" in line) return <Unreadable part={line.unreadable} />;
  if (gate.value && !open) return <Notice message={gate.value.held_back ?? ""} />;
  const position = review.plies[ply];
  if (!open || trouble || !position)
    return <Pending trouble={gate.trouble ?? trouble} otherwise="Reading the moves…" />;
  const mover = toMove(position.ply);
  const blocks = COLOURS.map((colour) => (
    <PlayerBlock key={colour} colour={colour} player={players[colour]} side={sideAt(plies, position.ply, colour)} />
  ));
  return (
    <>
      {!board && <Unreadable part="the board" />}
      {broadcast && blocks}
      <Position
        isGame={broadcast}
        {...{ review, position, lens, board, settings, ...pin }}
        played={moves[position.ply] ?? path?.next}
        askMaster={(master, ply) => ask("masterAfter", moves.slice(0, ply), master, claims)}
        ownRating={rating(mover)}
        onBoard={moves.length}
        whereabouts="The position on the board"
      >
        <LensControls lens={lens} setLens={setLens} ownRating={rating(mover)} masters={masters} />
      </Position>
      {!broadcast && blocks}
    </>
  );
}
