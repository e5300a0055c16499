// A player's card, from an account or from files, and the viewer's say over their own data.
import "./profile.css";
import { useMemo, useState } from "preact/hooks";
import type { FileCard, PlayerCard } from "../../api/types";
import { useAction } from "../../components/action";
import { CardSummary, EngineProgress, Habits, useChecked } from "../../components/card";
import { Enrolment, Erasure } from "../../components/OwnData";
import { useAnswer, useCard } from "../../shared/hooks";
import { count } from "../../shared/words";
import type { Viewer } from "../account";
import { access, call, cardOf, claims, masters, queryString } from "../api";
import { accountId } from "../home/accounts";
import { GAME_FILES, Problem, Status, submitting, textOf } from "../parts";
import { Prepare } from "../prepare/Prepare";
import { RepertoireView } from "../prepare/RepertoireView";
import { LossTable } from "./LossTable";
import { MasterMap } from "./MasterMap";
import { Retry } from "./Retry";

const POLL_MS = 1000;

const isFile = (id: string) => /^file-[0-9a-f]{32}$/.test(id);

const keptCard = (id: string) => call((api) => api.GET("/api/v1/profiles/{id}", { params: { path: { id } } }));

export function ProfilePage({ name, me, changed }: Viewer & { name: string }) {
  const [uploaded, setUploaded] = useState<FileCard>();
  const id = uploaded?.id ?? name;
  const own = id !== "" && me?.name?.toLowerCase() === id.toLowerCase();
  // Whose card a file gave is known only once it is read. From then on, the gate is asked about that player.
  const found = useMemo((): { player?: string } => ({ player: uploaded?.player }), [id]);
  const { value, trouble } = useCard(
    id ? `${id} ${own && me?.erased}` : null,
    () => access(isFile(id) ? { ...found, file: true } : { player: id }),
    async () => {
      const card = await (isFile(id) ? keptCard(id) : cardOf(id));
      found.player = card.player;
      return card;
    },
  );
  const card = useChecked(value, keptCard, POLL_MS);
  const waiting = id && (isFile(id) ? "Opening the card…" : `Reading the recent games of ${id}…`);
  const passing = trouble && ["held_back", "pending", "erased"].includes(trouble.code);
  const notes = card && (card.held_back || (uploaded && notesOn(uploaded)));

  function show(file: FileCard) {
    history.replaceState(null, "", `/players/${file.id}${location.search}`); // so that a reload keeps the card
    scrollTo(0, 0);
    setUploaded(file);
  }

  return (
    <div class="stack">
      <Status message={card ? notes : trouble ? passing && trouble.message : waiting} />
      <Problem message={!passing && trouble?.message} />
      {card && <Card key={id} card={card} me={me} />}
      {own && <Own me={me} changed={changed} />}
      <section class="card stack">
        {id ? <h2>Another player</h2> : <h1>Which master do you play like?</h1>}
        <div class="sources">
          <ByName />
          <FromFiles players={uploaded?.players ?? []} show={show} />
        </div>
      </section>
    </div>
  );
}

function ByName() {
  const show = submitting((fields) => {
    const typed = textOf(fields, "name");
    location.assign(`/players/${encodeURIComponent(accountId(typed) ?? typed)}`);
  });
  return (
    <form class="stack" onSubmit={show}>
      <label for="name">From recent games: a Lichess name, or name@chess.com</label>
      <div class="row">
        <input id="name" name="name" required placeholder="Name" autocomplete="off" />
        <button type="submit" class="primary">
          Show
        </button>
      </div>
    </form>
  );
}

function FromFiles({ players, show }: { players: string[]; show: (card: FileCard) => void }) {
  const { run, busy, outcome } = useAction();
  const [files, setFiles] = useState<File[]>([]);
  function add(input: HTMLInputElement) {
    const isNew = (file: File) => !files.some(({ name, size }) => name === file.name && size === file.size);
    setFiles([...files, ...[...(input.files ?? [])].filter(isNew)]);
    input.value = "";
  }
  const read = submitting((fields) => {
    const body = new FormData();
    for (const file of files) body.append("games", file);
    for (const name of textOf(fields, "player").split(";")) body.append("player", name);
    const options = { params: { query: { keep: true } }, body: body as never };
    return run("Reading the games…", async () => show(await call((api) => api.POST("/api/v1/profiles", options))));
  });
  return (
    <form id="files" class="stack" onSubmit={read}>
      <label for="file">From PGN or NDJSON files, of one site or several. They are kept for an hour.</label>
      <input id="file" type="file" accept={GAME_FILES} multiple onChange={(event) => add(event.currentTarget)} />
      <ul class="row" hidden={!files.length}>
        {files.map((file) => (
          <li key={`${file.name} ${file.size}`} class="chip">
            {file.name}{" "}
            <button
              type="button"
              class="link"
              aria-label={`Remove ${file.name}`}
              onClick={() => setFiles(files.filter((other) => other !== file))}
            >
              ✕
            </button>
          </li>
        ))}
      </ul>
      <div class="row">
        <input
          id="player"
          name="player"
          list="players"
          aria-label="The player in the files, with ; between their names on different sites"
          placeholder={files.length > 1 ? "Names, with ; between (optional)" : "Player (optional)"}
          autocomplete="off"
        />
        <datalist id="players">
          {players.map((player) => (
            <option key={player} value={player} />
          ))}
        </datalist>
        <button type="submit" disabled={busy || !files.length}>
          Read the {files.length > 1 ? "files" : "file"}
        </button>
      </div>
      {outcome}
    </form>
  );
}

function notesOn({ skipped, reasons, notes }: FileCard): string {
  const leftOut = skipped ? [`${count(skipped, "game")} left out: ${reasons.slice(0, 3).join("; ")}.`] : [];
  return [...leftOut, ...notes].join(" ");
}

function Card({ card, me }: { card: PlayerCard; me: Viewer["me"] }) {
  const { id, profile } = card;
  const gallery = useAnswer("masters", masters).value;
  const traits = profile?.traits ?? card.traits;
  const image = `/api/v1/profiles/${encodeURIComponent(id ?? "")}/image.png?${queryString(claims)}`;
  return (
    <div id="card" class="stack">
      <section class="card hero">
        <CardSummary card={card} />
        {profile && (
          <div class="stack">
            {gallery && <MasterMap profile={profile} masters={gallery} />}
            <a class="button" href={image} download={`plyprint-${card.player}.png`}>
              Save the card as an image
            </a>
          </div>
        )}
      </section>
      <EngineProgress card={card} />
      {profile && profile.sketch.length > 0 && (
        <dl id="sketch" class="card">
          {profile.sketch.map(({ topic, text }) => (
            <div key={topic}>
              <dt>{topic}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      )}
      {traits && <Habits traits={traits} examples={card.progress === null ? 2 : 0} />}
      {profile?.engine === "done" && (
        <div class="columns">
          {profile.losses && <LossTable losses={profile.losses} />}
          <Retry profile={profile} />
        </div>
      )}
      {profile?.repertoire && <RepertoireView repertoire={profile.repertoire} />}
      {profile && id && <Prepare id={id} player={card.player} me={me} checked={profile.engine === "done"} />}
    </div>
  );
}

function Own({ me, changed }: Viewer) {
  const enrolment = "/api/v1/me/enrolment";
  // A reload of this page would ask for the card again, so erasing leaves it.
  const erase = () => call((api) => api.DELETE("/api/v1/me")).then(() => location.replace("/?erased"));
  return (
    <div id="own" class="columns">
      <section class="card stack">
        <Enrolment
          me={me}
          setEnrolled={(enrolled) =>
            call((api) => (enrolled ? api.PUT(enrolment) : api.DELETE(enrolment))).then(changed)
          }
          search={() => call((api) => api.GET("/api/v1/me/similar"))}
          linkTo={(name) => `/players/${name}`}
        />
      </section>
      <section class="card stack">
        <Erasure me={me} erase={erase} restore={() => call((api) => api.POST("/api/v1/me/card")).then(changed)} />
      </section>
    </div>
  );
}
