// The games that the server follows, the ways to open another, and the extension's downloads.
import "./home.css";
import { useRef, useState } from "preact/hooks";
import type { Colour, ListedGame } from "../../api/types";
import { SmallBoard } from "../../components/boards";
import { Disc } from "../../components/parts";
import { parseAddress } from "../../shared/addresses";
import { useAnswer } from "../../shared/hooks";
import { playerName, progress, timeControl } from "../../shared/words";
import { call } from "../api";
import { FileForm } from "../game/file";
import { Problem, Status, submitting, textOf } from "../parts";
import { accountId } from "./accounts";

const REFRESH_MS = 2000;
const MAX_TILES = 24;
const EMPTY_BOARD = "8/8/8/8/8/8/8/8";

export const HomePage = () => (
  <>
    {location.search === "?erased" && (
      <p class="notice" role="status">
        Your profile, its games and your sessions are erased.
      </p>
    )}
    <section class="intro">
      <div>
        <h1>Who do they play like?</h1>
        <p class="dim">
          The nearest master, the likely human moves and the moments that mattered, as the game unfolds.
        </p>
      </div>
      <Openers />
    </section>
    <Games />
    <Downloads />
  </>
);

/** The pages that a typed text may mean, by what they show. A bare id could as well be somebody's name. */
function pagesOf(typed: string): { game?: string; player?: string } {
  const address = parseAddress(typed) ?? (/^[\w-]+$/.test(typed) ? parseAddress(`lichess.org/game/${typed}`) : null);
  const account = accountId(typed);
  return {
    game:
      address?.kind === "game" ? `/games/${address.id}${address.private ? `?playing=${address.id}` : ""}` : undefined,
    player: account && `/players/${account}`,
  };
}

function Openers() {
  const [problem, setProblem] = useState<string>();
  const [choice, setChoice] = useState<ReturnType<typeof pagesOf>>();

  const open = submitting((fields) => {
    const typed = textOf(fields, "target");
    const { game, player } = pagesOf(typed);
    setChoice(game && player ? { game, player } : undefined);
    setProblem(game || player ? undefined : whyNot(typed));
    if (!game !== !player) location.assign(game ?? player ?? "");
  });

  return (
    <div class="stack">
      <form class="row" onSubmit={open}>
        <input
          name="target"
          required
          aria-label="A Lichess game or player"
          placeholder="A Lichess game’s address, or a player’s name"
          autocomplete="off"
        />
        <button type="submit" class="primary">
          Open
        </button>
      </form>
      {choice && (
        <p class="notice" role="status">
          Is that <a href={choice.game}>a game</a> or <a href={choice.player}>a player</a>?
        </p>
      )}
      <Problem message={problem} />
      <FileForm />
    </div>
  );
}

function whyNot(typed: string): string {
  const kind = parseAddress(typed)?.kind;
  if (/chess\.com\/.*game/i.test(typed)) return "For a game on chess.com, download its PGN and open that file below.";
  if (!kind) return "Give a game’s address, such as lichess.org/game/q7ZvsdUF, a Lichess name, or name@chess.com.";
  return ["study", "analysis"].includes(kind)
    ? "The extension, below, works on studies and the analysis board."
    : "That is more than one game. To follow them here, start the server with --watch and that address.";
}

function Games() {
  const { value, trouble } = useAnswer(
    "games",
    () =>
      Promise.all([
        call((api) => api.GET("/api/v1/games", { params: { query: { most: MAX_TILES, detail: true } } })),
        call((api) => api.GET("/api/v1/health")),
      ]),
    { every: REFRESH_MS },
  );
  const order = useRef<string[]>([]);
  if (!value) return <Status message={trouble?.message} />;
  const [{ games }, { lichess, workers }] = value;
  // Tiles keep their places, so that none moves from under the pointer or loses the focus.
  const listed = new Map(games.map((game) => [game.id, game]));
  order.current = [...new Set([...order.current, ...listed.keys()])].filter((id) => listed.has(id));
  const notes = [
    !workers && "No worker is running yet, so games are not analysed.",
    ["paused", "unreachable"].includes(lichess.state) && lichess.message,
    ...lichess.notes,
  ];
  const idle = !games.length && "No games yet. Open one above, or start the server with --watch or --replay.";
  return (
    <>
      <Status message={notes.filter(Boolean).join(" ") || idle} />
      <ul class="tiles" aria-label="Games">
        {order.current
          .flatMap((id) => listed.get(id) ?? [])
          .map((game) => (
            <Tile key={game.id} game={game} />
          ))}
      </ul>
    </>
  );
}

function Tile({ game }: { game: ListedGame }) {
  const { id, board, ply, masters } = game;
  const seat = (colour: Colour) => (
    <div class="seat">
      <Disc colour={colour} />
      <b>{playerName(game[colour])}</b>
      <span class="dim small">{game[colour].rating}</span>
      <span class="like dim small">{masters?.[colour]?.[0] && `closest to ${masters[colour][0]}`}</span>
    </div>
  );
  const shown = ply === null ? ["Hidden while you play"] : [timeControl(game), ply && `move ${Math.ceil(ply / 2)}`];
  return (
    <li>
      <a class="card tile" href={`/games/${encodeURIComponent(id)}`}>
        {seat("black")}
        <SmallBoard fen={board?.fen ?? EMPTY_BOARD} lastMove={board?.uci} moves={[]} orientation="white" />
        {seat("white")}
        <div class="row spread small dim">
          <span>{shown.filter(Boolean).join(" · ")}</span>
          <span class="chip">{progress(game)}</span>
        </div>
      </a>
    </li>
  );
}

const Downloads = () => (
  <section id="extension" class="card stack">
    <h2>See all this on lichess.org</h2>
    <p class="dim">The browser extension adds a panel to games, TV, broadcasts, studies and profiles.</p>
    <div class="columns">
      <div>
        <h3>Chrome, Edge or Brave</h3>
        <ol>
          <li>
            <a href="/extension/plyprint-chrome.zip">Download it for Chrome</a>, and unzip it where it can stay.
          </li>
          <li>
            Open <code>chrome://extensions</code>, and turn on Developer mode.
          </li>
          <li>Choose Load unpacked, and pick the folder.</li>
        </ol>
      </div>
      <div>
        <h3>Firefox</h3>
        <ol>
          <li>
            <a href="/extension/plyprint-firefox.zip">Download it for Firefox</a>.
          </li>
          <li>
            Open <code>about:debugging#/runtime/this-firefox</code>.
          </li>
          <li>Choose Load Temporary Add-on, and pick the zip. It stays until Firefox closes.</li>
        </ol>
      </div>
    </div>
    {!/^http:\/\/(127\.0\.0\.1|localhost):8765$/.test(location.origin) && (
      <p>
        In its options, enter this server’s address: <code>{location.origin}</code>
      </p>
    )}
  </section>
);
