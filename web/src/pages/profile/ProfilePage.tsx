// A player's card, from Lichess or from a file, and the viewer's say over their own data.
import "./profile.css";
import { useMemo, useState } from "preact/hooks";
import type { FileCard, PlayerCard } from "../../api/types";
import { CardSummary, Habits } from "../../components/card";
import { Enrolment, Erasure } from "../../components/OwnData";
import { parseAddress } from "../../shared/addresses";
import { type Answer, useAnswer, useCard } from "../../shared/hooks";
import { count } from "../../shared/words";
import type { Viewer } from "../account";
import { access, call, cardOf, masters, upload } from "../api";
import { GAME_FILES, Problem, Status, submitting, textOf } from "../parts";
import { MasterMap } from "./MasterMap";

interface Upload {
  file: File;
  player: string;
  /** Tells one reading from the next. */
  number: number;
}

export function ProfilePage({ name, me, changed }: Viewer & { name: string }) {
  const [chosen, setChosen] = useState<Upload>();
  const fromFile = useFileCard(chosen);
  const own = !chosen && name !== "" && me?.name?.toLowerCase() === name.toLowerCase();
  const byName = useCard(
    name && !chosen ? `${name} ${own && me?.erased}` : null,
    () => access({ player: name }),
    () => cardOf(name),
  );
  const { value: card, trouble } = chosen ? fromFile : byName;
  const waiting = chosen ? "Reading the file…" : name && `Reading the recent games of ${name}…`;
  const passing = trouble && ["held_back", "pending", "erased"].includes(trouble.code);

  const show = submitting((fields) => {
    const typed = textOf(fields, "name");
    const address = parseAddress(typed);
    location.assign(
      `/players/${encodeURIComponent(address?.kind === "user" ? (address.id ?? "") : typed.replace(/^@/, ""))}`,
    );
  });
  const read = submitting((fields) =>
    setChosen({
      file: fields.get("file") as File,
      player: textOf(fields, "player"),
      number: (chosen?.number ?? 0) + 1,
    }),
  );

  return (
    <div class="stack">
      <Status
        message={
          card
            ? card.held_back || (fromFile.value && notesOn(fromFile.value))
            : trouble
              ? passing && trouble.message
              : waiting
        }
      />
      <Problem message={!passing && trouble?.message} />
      {card && <Card card={card} />}
      {own && <Own me={me} changed={changed} />}
      <section class="card stack">
        {name || card ? <h2>Another player</h2> : <h1>Which master do you play like?</h1>}
        <div class="sources">
          <form class="stack" onSubmit={show}>
            <label for="name">From recent games on Lichess</label>
            <div class="row">
              <input id="name" name="name" required placeholder="Lichess name" autocomplete="off" />
              <button type="submit" class="primary">
                Show
              </button>
            </div>
          </form>
          <form class="stack" onSubmit={read}>
            <label for="file">From a PGN or NDJSON file, which is not kept</label>
            <input id="file" name="file" type="file" accept={GAME_FILES} required />
            <div class="row">
              <input
                id="player"
                name="player"
                list="players"
                aria-label="The player in the file"
                placeholder="Player (optional)"
                autocomplete="off"
              />
              <datalist id="players">
                {fromFile.value?.players.map((player) => (
                  <option key={player} value={player} />
                ))}
              </datalist>
              <button type="submit">Read the file</button>
            </div>
          </form>
        </div>
      </section>
    </div>
  );
}

function useFileCard(chosen?: Upload): Answer<FileCard> {
  // Whose card a file gives is known only once it is read. From then on, the gate is asked about that player.
  const found = useMemo((): { player?: string } => ({}), [chosen]);
  return useCard(
    chosen ? `${chosen.number}` : null,
    () => access({ player: found.player, file: true }),
    async () => {
      const { file, player } = chosen as Upload;
      const card = await call((api) =>
        api.POST("/api/v1/profiles", { params: { query: { player } }, ...upload(file) }),
      );
      found.player = card.player;
      scrollTo(0, 0);
      return card;
    },
  );
}

function notesOn({ skipped, reasons, notes }: FileCard): string {
  const leftOut = skipped ? [`${count(skipped, "game")} left out: ${reasons.slice(0, 3).join("; ")}.`] : [];
  return [...leftOut, ...notes].join(" ");
}

function Card({ card }: { card: PlayerCard }) {
  const { profile } = card;
  const gallery = useAnswer("masters", masters).value;
  const traits = profile?.traits ?? card.traits;
  return (
    <div id="card" class="stack">
      <section class="card hero">
        <CardSummary card={card} />
        {profile && gallery && <MasterMap profile={profile} masters={gallery} />}
      </section>
      {traits && <Habits traits={traits} examples={2} />}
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
