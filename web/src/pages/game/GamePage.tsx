// One game: follows it, and shows the position that the reader has stepped to.
import "./game.css";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type Colour, type GameInfo, type GameView, RATINGS } from "../../api/types";
import { Arrows } from "../../components/boards";
import { LensControls } from "../../components/LensControls";
import { ArrowKey, LastComment, LastMove, OddsList } from "../../components/odds";
import { PlayerBlock, Traits } from "../../components/PlayerBlock";
import { Accuracies, Graphs, Moments } from "../../components/review";
import { useAnswer } from "../../shared/hooks";
import { type Lens, useOdds } from "../../shared/odds";
import { sideAt, toMove } from "../../shared/plies";
import { type CheckedPly, markClass, useReview } from "../../shared/review";
import { hasAccount, marked, percent, playerName, progress, timeControl } from "../../shared/words";
import { call, cardOf, claims, masters, queryString } from "../api";
import { Board, Status, squares } from "../parts";
import { useGame } from "./feed";
import { FileSteps } from "./file";

const ADDRESS_MS = 200; // browsers limit how often a page may change its address

/** What the reader has chosen. It is kept in the address, and so outlasts a reload. */
function useChoices() {
  const query = new URLSearchParams(location.search);
  const rating = RATINGS.find((each) => `${each}` === query.get("rating"));
  const [lens, setLens] = useState<Lens>(rating ? { rating } : { master: query.get("master") || undefined });
  // Undefined follows the latest move.
  const [pinned, pin] = useState(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : undefined);
  const [flipped, setFlipped] = useState(false);
  const address = (search: string) =>
    `${location.pathname}${search && `?${search}`}${pinned === undefined ? "" : `#${pinned}`}`;
  const keep = () => history.replaceState(null, "", address(queryString({ ...claims, ...lens })));
  useLayoutEffect(keep, [lens]);
  useEffect(() => {
    const timer = setTimeout(keep, ADDRESS_MS);
    return () => clearTimeout(timer);
  }, [lens, pinned]);
  return { lens, setLens, pinned, pin, flipped, flip: () => setFlipped(!flipped) };
}

export function GamePage({ id }: { id: string }) {
  const { value: view, trouble } = useGame(id);
  const choices = useChoices();
  const title = view ? `${playerName(view.game.white)} – ${playerName(view.game.black)}` : "Game";
  useEffect(() => {
    document.title = `${title} · plyprint`;
  }, [title]);
  return (
    <>
      <header class="heading">
        <h1 id="title">{title}</h1>
        {view && <p class="dim">{about(view)}</p>}
      </header>
      <FileSteps id={id} />
      <Status message={view ? view.held_back : (trouble?.message ?? "Connecting…")} />
      {view && (view.plies.length ? <FullGame view={view} {...choices} /> : <LimitedGame view={view} />)}
    </>
  );
}

function about({ game, board }: GameView): string {
  const delayed =
    !game.finished && board && !["replay", "broadcast"].includes(game.source) && "three half-moves behind";
  return [game.event || timeControl(game), game.date.slice(0, 10), progress(game), delayed].filter(Boolean).join(" · ");
}

function seat(game: GameInfo, colour: Colour) {
  const player = game[colour];
  const onLichess = ["lichess", "tv", "bot"].includes(game.source) && hasAccount(player);
  return { colour, player, href: onLichess ? `/players/${encodeURIComponent(player.name)}` : undefined };
}

type FullProps = ReturnType<typeof useChoices> & { view: GameView };

function FullGame({ view: { game, plies: records }, lens, setLens, pinned, pin, flipped, flip }: FullProps) {
  const latest = records.length - 1;
  const ply = Math.min(pinned ?? latest, latest);
  const review = useReview(game.id, records, ply, (query) =>
    call((api) => api.GET("/api/v1/games/{id}/review", { params: { path: { id: game.id }, query } })),
  );
  const { plies, summary } = review;
  const position = plies[ply] as CheckedPly;
  const { fen, last } = position;
  const go = (to: number) => pin(to >= latest ? undefined : Math.max(to, 0));
  function show(to: number) {
    go(to);
    document.getElementById("board")?.scrollIntoView({ block: "nearest" });
  }
  const ownRating = game[toMove(ply)].rating;
  const odds = useOdds({
    position,
    played: plies[ply + 1]?.last?.uci,
    lens,
    ownRating,
    askMaster: (master) =>
      call((api) =>
        api.GET("/api/v1/games/{id}/masters/{master}", { params: { path: { id: game.id, master }, query: { ply } } }),
      ),
  });
  const gallery = useAnswer("masters", masters).value;
  const steps: Step[] = [
    ["«", "First position", "Home", () => go(0)],
    ["‹", "Previous move", "ArrowLeft", () => go(ply - 1)],
    ["›", "Next move", "ArrowRight", () => go(ply + 1)],
    ["»", "Latest position", "End", () => go(latest)],
    ["⇅", "Flip the board", "f", flip],
  ];
  const [bottom, top] = flipped ? (["black", "white"] as const) : (["white", "black"] as const);
  return (
    <div id="view" class="full">
      <div class="table">
        <Board
          config={{ fen, lastMove: squares(last?.uci), orientation: bottom }}
          label={`The board ${last ? `after ${last.san}` : "at the start"}: ${fen}`}
        >
          <Arrows {...odds} orientation={bottom} />
        </Board>
        <div class="row spread">
          <ArrowKey position={position} />
          <Steps steps={steps} />
        </div>
      </div>
      <div id="top" class="card">
        <PlayerBlock {...seat(game, top)} side={sideAt(plies, ply, top)} />
      </div>
      <section id="odds" class="card stack">
        <div aria-live="polite">
          <LastMove position={position} />
          <LastComment position={position} />
        </div>
        <OddsList {...odds} trends />
        <LensControls {...{ lens, setLens, ownRating }} masters={gallery} />
      </section>
      <div id="bottom" class="card">
        <PlayerBlock {...seat(game, bottom)} side={sideAt(plies, ply, bottom)} />
      </div>
      <section id="history" class="card stack" aria-label="Moves">
        <Graphs review={review} ply={ply} choose={go} />
        {summary && (
          <div id="summary">
            <Moments summary={summary} ply={ply} choose={show} />
            <Accuracies summary={summary} names={(colour) => playerName(game[colour])} />
          </div>
        )}
        <MoveList plies={plies} shown={ply} go={go} />
      </section>
    </div>
  );
}

type Step = [sign: string, label: string, key: string, action: () => void];

/** The keys step through the game whichever control has the focus. The slider and the list keep Up and Down. */
function Steps({ steps }: { steps: Step[] }) {
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const action = steps.find(([, , key]) => key === event.key)?.[3];
      const typing = (event.target as Element).matches(`input:not([type=range])${event.key === "f" ? ", select" : ""}`);
      if (!action || typing || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
  return (
    <div class="row steps">
      {steps.map(([sign, label, key, action]) => (
        <button key={key} type="button" aria-label={label} title={label} aria-keyshortcuts={key} onClick={action}>
          {sign}
        </button>
      ))}
    </div>
  );
}

/** The arrow keys step through these, so they are no stops for the Tab key. */
const MoveList = ({ plies, shown, go }: { plies: CheckedPly[]; shown: number; go: (ply: number) => void }) => (
  <div id="moves">
    {plies.map(
      (each) =>
        each.last && (
          <button
            key={each.ply}
            type="button"
            tabIndex={-1}
            class={markClass(each)}
            aria-current={each.ply === shown ? "step" : undefined}
            title={`${percent(each.last.p)} play it`}
            onClick={() => go(each.ply)}
          >
            {each.ply % 2 ? marked(each) : marked(each)?.replace(/^\S+\s/, "")}
          </button>
        ),
    )}
  </div>
);

/** The little that a player, or somebody who might be one, is given. */
function LimitedGame({ view: { game, board, masters: names, you } }: { view: GameView }) {
  const own = you && hasAccount(game[you]) ? game[you].name : null;
  const past = useAnswer(own, () => cardOf(own ?? "")).value?.traits;
  const block = (colour: Colour, id: string) => (
    <div id={id} class="card">
      <PlayerBlock {...seat(game, colour)} names={names[colour]} />
      {colour === you && past && (
        <div class="past">
          <h3 class="dim small">In earlier games</h3>
          <Traits traits={past} />
        </div>
      )}
    </div>
  );
  return (
    <div id="view" class="columns">
      {board && <Board config={{ fen: board.fen, lastMove: squares(board.uci) }} label={`The board: ${board.fen}`} />}
      <div class="stack">
        {block("black", "top")}
        {block("white", "bottom")}
      </div>
    </div>
  );
}
