// A game with nothing held back: the players, the odds in one position, and the surprise graph.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { COLOURS, type GameView, type LikelyMove, type PlyInsight } from "../../../api/types";
import { useAnswer } from "../../../shared/hooks";
import { capital, numbered, percent } from "../../../shared/words";
import { ask } from "../../messages";
import { saveSettings } from "../../settings";
import { type MainBoard, plyOnBoard } from "../lichess/board";
import { type Lens, likeliest, oddsAt } from "../odds";
import { BoardArrows, SmallBoard } from "./boards";
import { LensControls } from "./LensControls";
import { PlayerBlock } from "./PlayerBlock";
import { Bar, Pending, type ViewProps } from "./parts";
import { SURPRISING, SurpriseGraph } from "./SurpriseGraph";

const STEPPING_MS = 150; // a master is not asked about positions that the user only passes through

export function useChoices() {
  const [lens, setLens] = useState<Lens>({});
  const [pinned, pin] = useState<number>();
  return { lens, setLens, pinned, pin };
}

interface Props extends ViewProps, ReturnType<typeof useChoices> {
  view: GameView;
  board: MainBoard | null;
  arrows: HTMLElement;
}

export function FullGame({
  view: { game, plies },
  board,
  arrows,
  claims,
  settings,
  lens,
  setLens,
  pinned,
  pin,
}: Props) {
  const latest = plies.length - 1;
  const lastOnBoard = useRef(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : undefined);
  const onBoard = board ? plyOnBoard(board, plies, game.finished, lastOnBoard.current ?? latest) : undefined;
  // Where a finished game's board leaves the game, the panel stays at the fork.
  lastOnBoard.current = onBoard ?? (game.finished ? lastOnBoard.current : undefined);
  useLayoutEffect(() => {
    if (onBoard !== undefined) pin(undefined);
  }, [onBoard]);

  const ply = Math.min(pinned ?? lastOnBoard.current ?? latest, latest);
  const { master, rating } = lens;
  const position = plies[ply];
  const asked = useAnswer(
    master ? `${master} ${ply} ${position?.fen}` : null,
    () => ask("masterMoves", game.id, master ?? "", ply, claims),
    { after: STEPPING_MS },
  );
  if (!position) return null;

  const played = plies[ply + 1]?.last?.uci;
  const odds = master ? asked.value?.odds : rating ? oddsAt(position, rating) : position.odds;
  const moves = likeliest(position.fen, odds ?? {}, played);
  const drawing = { moves, played, orientation: board?.orientation ?? "white" } as const;
  const useMainBoard = ply === onBoard && settings.arrows;
  const colour = ply % 2 ? "black" : "white";
  const own = game[colour].rating;
  const who = master ?? `${capital(colour)}${(rating ?? own) ? ` at ${rating ?? own}` : ""}`;

  return (
    <>
      {!game.finished && <Players game={game} plies={plies} upTo={ply} />}
      <div class="block position">
        <LastMove position={position} />
        <div class="prospects">
          {!useMainBoard && <SmallBoard fen={position.fen} lastMove={position.last?.uci} {...drawing} />}
          <div>
            <h3>{position.likely.length ? `${who} would play` : "No legal moves"}</h3>
            {odds ? <Odds moves={moves} played={played} /> : <Pending trouble={asked.trouble} otherwise="Thinking…" />}
          </div>
        </div>
        {useMainBoard && !board?.moving && <BoardArrows layer={arrows} {...drawing} />}
        {game.finished && <LensControls lens={lens} setLens={setLens} ownRating={own} />}
        <SurpriseGraph plies={plies} ply={ply} finished={game.finished} choose={pin} />
        <div class="row small">
          {pinned !== undefined && ply !== onBoard ? (
            <button type="button" class="link" onClick={() => pin(undefined)}>
              Follow the {game.finished ? "board" : "game"}
            </button>
          ) : (
            <span class="dim where">{whereabouts(game.finished, board, onBoard)}</span>
          )}
          <label class="dim" title="Draw arrows on the main board when it shows this position">
            <input
              type="checkbox"
              checked={settings.arrows}
              onChange={() => saveSettings({ arrows: !settings.arrows })}
            />
            Arrows
          </label>
        </div>
      </div>
      {/* These no longer change from move to move, so in a low window it is they that scroll out of sight. */}
      {game.finished && <Players game={game} plies={plies} upTo={latest} />}
    </>
  );
}

function Players({ game, plies, upTo }: Pick<GameView, "game" | "plies"> & { upTo: number }) {
  const blocks = COLOURS.map((colour, index) => {
    const side = plies[upTo - ((upTo + index + 1) % 2)]?.mover ?? undefined;
    const names = side?.style.masters.map(({ name }) => name) ?? [];
    return <PlayerBlock key={colour} colour={colour} player={game[colour]} names={names} side={side} />;
  });
  return <>{blocks}</>;
}

function whereabouts(finished: boolean, board: MainBoard | null, onBoard?: number): string {
  if (!board) return "The main board cannot be read";
  if (onBoard !== undefined) return "The position on the board";
  return finished ? "The board has left the game" : "Three half-moves behind";
}

function LastMove({ position: { ply, last } }: { position: PlyInsight }) {
  if (!last) return <p class="last-move">The starting position</p>;
  const rank = ["first choice", "second choice", "third choice"][last.rank - 1] ?? `choice no. ${last.rank}`;
  return (
    <p class="last-move" title="How often players of this rating choose that move">
      After <b>{numbered(ply, last.san)}</b>{" "}
      <span class={last.p < SURPRISING ? "surprise" : "dim"}>
        {percent(last.p)}, {last.p < SURPRISING ? "a surprise" : rank}
      </span>
    </p>
  );
}

const Odds = ({ moves, played }: { moves: LikelyMove[]; played?: string }) => (
  <ol class="odds">
    {moves.map(({ uci, san, p }) => (
      <li
        key={uci}
        class={uci === played ? "played" : undefined}
        title={uci === played ? "Played in the game" : undefined}
      >
        <b>{san}</b>
        <Bar to={p} />
        <span>{percent(p)}</span>
      </li>
    ))}
  </ol>
);
