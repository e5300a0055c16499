// Playing the bot, which says what it makes of the person's style.
import "./play.css";
import { useRef, useState } from "preact/hooks";
import type { Colour, PlayPosition } from "../../api/types";
import { useAccess, useAnswer } from "../../shared/hooks";
import { count, spoken } from "../../shared/words";
import { access, call } from "../api";
import { Status, submitting, textOf } from "../parts";
import { type Game, ownMoves, requestOf, type Setup, usePlay } from "./game";
import { MoveList } from "./MoveList";
import { Table } from "./Table";

/** What the server's shell says of the bot. */
export interface Limits {
  weakest: number;
  strongest: number;
  usual: number;
  most_earlier: number;
  remark_moves: number[];
  masters: string[];
}

type Play = ReturnType<typeof usePlay>;

export function PlayPage({ limits }: { limits: Limits }) {
  const gate = useAccess("play", () => access());
  const open = gate.value?.access === "everything";
  const usual: Setup = { colour: "white", rating: limits.usual, master: "" };
  const invited = useRef(invitation()).current;
  const play = usePlay(open, usual, limits.most_earlier, invited);
  const { game, position, failed } = play;
  const setup = game ?? usual;

  return (
    <div id="play" class="stack">
      <header>
        <h1>Play, and hear what your style is like</h1>
        <p class="dim">The bot moves like a person of the rating you choose. There is no clock.</p>
      </header>
      {failed && (
        <p id="trouble" class="error row spread" role="alert">
          {failed.trouble.message}
          <button type="button" onClick={failed.retry}>
            Try again
          </button>
        </p>
      )}
      {!position && <Status message={gate.trouble?.message ?? gate.value?.held_back ?? (!failed && "Setting up…")} />}
      <div class="columns" hidden={!open}>
        {game && position && <Table {...play} game={game} position={position} />}
        <div class="stack">
          <SetupForm key={`setup ${game?.seed}`} initial={setup} limits={limits} start={play.start} />
          {game && position && (
            <Comments
              key={`${game.seed} ${play.earlier.length}`}
              {...play}
              game={game}
              position={position}
              remarkMoves={limits.remark_moves}
            />
          )}
        </div>
      </div>
    </div>
  );
}

/** The game against somebody's mirror that a card's link asks for. */
function invitation(): Setup | undefined {
  const query = new URLSearchParams(location.search);
  const [id, colour] = [query.get("mirror"), query.get("colour") === "black" ? "black" : "white"] as const;
  return id ? { colour, rating: 0, master: "", mirror: { id } } : undefined;
}

function SetupForm({ initial, limits, start }: { initial: Setup; limits: Limits; start: (setup: Setup) => void }) {
  const [rating, setRating] = useState(initial.rating);
  const [colour, setColour] = useState(initial.colour);
  const [mirror, setMirror] = useState(initial.mirror);
  return (
    <form
      id="setup"
      class="card"
      onSubmit={submitting((fields) => start({ rating, colour, master: textOf(fields, "master"), mirror }))}
    >
      <label for="rating">Bot’s rating</label>
      <span class="row">
        <input
          id="rating"
          type="range"
          min={limits.weakest}
          max={limits.strongest}
          step={100}
          value={rating}
          onInput={(event) => setRating(event.currentTarget.valueAsNumber)}
        />
        <output for="rating">{rating}</output>
      </span>
      <label for="master">Bot’s style</label>
      {mirror && (
        <span id="mirror" class="row spread">
          The mirror of {spoken(mirror.name ?? "")}
          <button type="button" onClick={() => setMirror(undefined)}>
            Change
          </button>
        </span>
      )}
      <input
        hidden={Boolean(mirror)}
        id="master"
        name="master"
        list="masters"
        defaultValue={initial.master}
        placeholder="Anybody’s, or a master’s: Tal"
        maxLength={100}
        autocomplete="off"
      />
      <datalist id="masters">
        {limits.masters.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <label for="colour">You play</label>
      <span class="row spread">
        <select id="colour" value={colour} onChange={(event) => setColour(event.currentTarget.value as Colour)}>
          <option value="white">White</option>
          <option value="black">Black</option>
        </select>
        <button type="submit" class="primary">
          New game
        </button>
      </span>
    </form>
  );
}

type CommentsProps = Play & { game: Game; position: PlayPosition; remarkMoves: number[] };

function Comments({ game, position, earlier, forget, remarkMoves }: CommentsProps) {
  const moves = ownMoves(game);
  // There is something new to say at each remark's move and at the end, and less after a takeback.
  const stage = game.finished ? "over" : `${remarkMoves.filter((move) => move <= moves)}`;
  const { value, trouble } = useAnswer(stage, () => {
    const body = { ...requestOf(game), seed: game.seed, over: Boolean(game.resigned), earlier };
    return call((api) => api.POST("/api/v1/play/comments", { body }));
  });
  // What was said stays while more is awaited, so that a screen reader does not start over.
  const kept = useRef(value);
  kept.current = trouble ? undefined : (value ?? kept.current);
  const { greeting, remarks = {}, summary = [], labels, review } = kept.current ?? {};
  const lines = [greeting, ...Object.entries(remarks).map(([move, text]) => Number(move) <= moves && text)];
  return (
    <>
      <section class="card stack">
        <h2>What the bot makes of you</h2>
        <ul id="comments" aria-live="polite">
          {lines.map((text) => text && <li key={text}>{text}</li>)}
          {summary.map((text) => (
            <li key={text} class="closing">
              {text}
            </li>
          ))}
        </ul>
        {game.finished && !value && !trouble && <p class="dim">Going through the game…</p>}
        {trouble && <p class="dim">{trouble.message}</p>}
        {earlier.length > 0 && (
          <p class="dim small row spread">
            It also reads your {count(earlier.length, "earlier game")}, kept in this browser only.
            <button type="button" onClick={forget}>
              Forget them
            </button>
          </p>
        )}
      </section>
      <MoveList game={game} position={position} labels={labels} review={review ?? undefined} />
    </>
  );
}
