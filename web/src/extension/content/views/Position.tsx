// One position with nothing held back: its odds, their arrows, and the review of the moves that led there.
import { type ComponentChildren, render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Arrows, type Drawing, SmallBoard } from "../../../components/boards";
import { ArrowKey, LastComment, LastMove, OddsList } from "../../../components/odds";
import { Accuracies, Graphs, Moments } from "../../../components/review";
import { type AskMaster, type Lens, useOdds } from "../../../shared/odds";
import type { CheckedPly, Review } from "../../../shared/review";
import { type Settings, saveSettings } from "../../settings";
import { boardContainer, type MainBoard } from "../lichess/board";

/** A position that the user chose on the graph. It lasts until the main board shows another of these. */
export function usePin(onBoard: string | undefined) {
  const [pinned, pin] = useState<number>();
  useLayoutEffect(() => {
    if (onBoard !== undefined) pin(undefined);
  }, [onBoard]);
  return { pinned, pin };
}

interface Props extends ReturnType<typeof usePin> {
  review: Review;
  /** Whether the moves are a game's, so that its players have an accuracy. */
  isGame: boolean;
  position: CheckedPly;
  played?: string;
  lens: Lens;
  ownRating?: number | null;
  askMaster: AskMaster;
  board: MainBoard | null;
  /** The ply that the main board shows, if arrows may go there. Past the last of `plies`, its record is on its way. */
  onBoard?: number;
  /** How this position relates to the main board's. */
  whereabouts: string;
  settings: Settings;
  /** The lens's controls. */
  children: ComponentChildren;
}

export function Position({ review, board, onBoard, whereabouts, settings, pinned, pin, children, ...props }: Props) {
  const { position, isGame } = props;
  const { plies, summary } = review;
  const odds = useOdds(props);
  const drawing = { ...odds, orientation: board?.orientation ?? "white" } as const;
  const awaited = onBoard !== undefined && onBoard >= plies.length && pinned === undefined;
  const useMainBoard = board && settings.arrows && (position.ply === onBoard || awaited);
  return (
    <>
      <div class="position" aria-busy={awaited}>
        <LastMove position={position} />
        <div class="prospects">
          {!useMainBoard && <SmallBoard fen={position.fen} lastMove={position.last?.uci} {...drawing} />}
          <OddsList {...odds} />
        </div>
        {useMainBoard && !awaited && !board.moving && <BoardArrows {...drawing} />}
        <ArrowKey position={position} />
        <div class="row small">
          {pinned !== undefined && position.ply !== onBoard ? (
            <button type="button" class="link" onClick={() => pin(undefined)}>
              Follow the board
            </button>
          ) : (
            <span class="dim where">{whereabouts}</span>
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
        {children}
        <LastComment position={position} />
      </div>
      <Graphs review={review} ply={position.ply} choose={pin} />
      {summary && (isGame || summary.moments.length > 0) && (
        <Moments summary={summary} ply={position.ply} choose={pin} />
      )}
      {summary && isGame && <Accuracies summary={summary} />}
    </>
  );
}

/** Lays arrows over Lichess's board for as long as it is mounted, and leaves nothing there afterwards. */
function BoardArrows(drawing: Drawing) {
  const [layer] = useState(() => Object.assign(document.createElement("div"), { id: "plyprint-arrows" }));
  useLayoutEffect(() => render(<Arrows {...drawing} />, layer));
  useLayoutEffect(() => {
    const attach = () => layer.isConnected || boardContainer()?.append(layer);
    const redraws = new MutationObserver(attach); // a redraw replaces the container, and the layer goes with it
    redraws.observe(document.body, { subtree: true, childList: true });
    attach();
    return () => {
      redraws.disconnect();
      layer.remove();
    };
  }, []);
  return null;
}
