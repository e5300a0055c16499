// The games of a file. The server keeps no file, so the browser keeps the latest, to send again for another game.
import { useState } from "preact/hooks";
import type { FileGame } from "../../api/types";
import { useAction } from "../../components/action";
import { useAnswer } from "../../shared/hooks";
import { count, playerName, score } from "../../shared/words";
import { call, upload } from "../api";
import { GAME_FILES, submitting } from "../parts";

const PAGE = 200;

interface GameFile {
  file: Blob;
  games: FileGame[];
  /** The number of each game that has been opened, by its id on the server. */
  numbers: Record<string, number>;
}

/** Makes one request of the browser's store. Where it has none, a game opens all the same, without its neighbours. */
function stored(request: (store: IDBObjectStore) => IDBRequest): Promise<GameFile | undefined> {
  return new Promise<GameFile | undefined>((resolve, reject) => {
    const opening = indexedDB.open("plyprint", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const made = request(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(made.result);
      transaction.onabort = reject;
    };
  }).catch(() => undefined);
}

async function open(kept: GameFile, number: number) {
  const { id } = await call((api) =>
    api.POST("/api/v1/games", { params: { query: { number } }, ...upload(kept.file) }),
  );
  if (kept.games.length > 1)
    await stored((store) => store.put({ ...kept, numbers: { ...kept.numbers, [id]: number } }, "latest"));
  location.assign(`/games/${id}${location.pathname.startsWith("/games/") ? location.search : ""}`);
}

/** Opens a file's only game, or lists its games. */
export function FileForm() {
  const [kept, setKept] = useState<GameFile>();
  const { run, outcome } = useAction();
  const read = submitting((fields) =>
    run("Reading the file…", async () => {
      setKept(undefined);
      const file = new Blob([await (fields.get("file") as File).arrayBuffer()]); // a copy outlasts changes on the disk
      const { games } = await call((api) => api.POST("/api/v1/files/games", upload(file)));
      if (games.length > 1) setKept({ file, games, numbers: {} });
      else await open({ file, games, numbers: {} }, 1);
    }),
  );
  return (
    <>
      <form class="row" onSubmit={read}>
        <input name="file" type="file" accept={GAME_FILES} required aria-label="A PGN or NDJSON file" />
        <button type="submit">Analyse</button>
      </form>
      {outcome}
      {kept && <GameList games={kept.games} choose={(number) => run("Opening…", () => open(kept, number))} />}
    </>
  );
}

/** On the page of a file's game: the way to the others. */
export function FileSteps({ id }: { id: string }) {
  const kept = useAnswer(id.startsWith("upload-") ? id : null, () => stored((store) => store.get("latest"))).value;
  const { run, busy, outcome } = useAction();
  const number = kept?.numbers[id];
  if (!kept || !number) return null;
  const choose = (to: number) => run("Opening…", () => open(kept, to));
  const usable = kept.games.filter((game) => !game.problem).map((game) => game.number);
  const step = (label: string, to?: number) => (
    <button type="button" disabled={busy || !to} onClick={() => to && choose(to)}>
      {label}
    </button>
  );
  return (
    <nav id="file-steps" class="row" aria-label="The file’s games">
      {step("Previous game", usable.filter((other) => other < number).at(-1))}
      {step(
        "Next game",
        usable.find((other) => other > number),
      )}
      <details>
        <summary>
          Game {number} of {kept.games.length}
        </summary>
        <GameList games={kept.games} choose={choose} current={number} />
      </details>
      {outcome}
    </nav>
  );
}

/** If one player is in every game, their opponents stand out. */
function GameList({ games, choose, current }: { games: FileGame[]; choose: (to: number) => void; current?: number }) {
  const [filter, setFilter] = useState("");
  const seats = games.filter((game) => !game.problem).map((game) => [game.white.name, game.black.name]);
  const owner = seats[0]?.find((name) => seats.every((names) => names.includes(name)));
  const words = filter.toLowerCase().split(/\s+/);
  const found = games.filter(({ number, white, black, date }) =>
    words.every((word) => `${number} ${white.name} ${black.name} ${date}`.toLowerCase().includes(word)),
  );
  const name = (player: FileGame["white"]) =>
    player.name === owner ? playerName(player) : <b>{playerName(player)}</b>;
  return (
    <div class="file-games stack">
      <input
        type="search"
        aria-label="Find a game"
        placeholder={`Find a name or date among ${count(games.length, "game")}`}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <ul>
        {found.slice(0, PAGE).map(({ number, white, black, date, result, problem }) => (
          <li key={number}>
            <button type="button" disabled={!!problem} aria-current={number === current} onClick={() => choose(number)}>
              <span class="dim small">{number}</span>
              <span>{problem ? `Cannot be used: ${problem}` : [name(white), " – ", name(black)]}</span>
              <span class="dim small">{date.slice(0, 10)}</span>
              <span>{problem ? "" : score(result)}</span>
            </button>
          </li>
        ))}
      </ul>
      {found.length > PAGE && <p class="dim small">{count(found.length - PAGE, "more game")}: type to find one.</p>}
    </div>
  );
}
