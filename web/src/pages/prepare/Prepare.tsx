// Preparing for a card's player: what they are likely to play against the viewer, and a game against their mirror.
import { useState } from "preact/hooks";
import { COLOURS, type Me } from "../../api/types";
import { useAction } from "../../components/action";
import { Disc } from "../../components/parts";
import { useAnswer } from "../../shared/hooks";
import { Failure } from "../../shared/trouble";
import { capital, count, numbered, percent, spoken } from "../../shared/words";
import { call, queryString, upload } from "../api";
import { accountId } from "../home/accounts";
import { GAME_FILES, submitting, textOf } from "../parts";
import { Moves, type Schemas, SlipView, scored } from "./parts";

interface Props {
  id: string;
  player: string;
  me?: Me;
  /** Whether Stockfish has checked the card's games, which brings their slips. */
  checked?: boolean;
}

export function Prepare({ id, player, me, checked }: Props) {
  const [against, setAgainst] = useState<{ id: string; player: string }>();
  const { run, busy, outcome } = useAction();
  const { value, trouble } = useAnswer(against ? `${id} ${against.id} ${checked}` : null, () => {
    const params = { path: { id }, query: { against: against?.id ?? "" } };
    return call((api) => api.GET("/api/v1/profiles/{id}/preparation", { params }));
  });
  const own = me?.name?.toLowerCase() === id.toLowerCase();

  const choose = submitting((fields) =>
    run("Reading your games…", async () => {
      const [file, typed] = [fields.get("own-file") as File, textOf(fields, "own-name")];
      const account = accountId(typed);
      if (file.size) {
        const card = await call((api) =>
          api.POST("/api/v1/profiles", { params: { query: { keep: true } }, ...upload(file) }),
        );
        setAgainst({ id: card.id ?? "", player: card.player });
      } else if (account) setAgainst({ id: account, player: account });
      else throw new Failure("bad_request", "Give your Lichess name, name@chess.com, or a file of your games.");
    }),
  );

  return (
    <section id="prepare" class="card stack">
      <h2>{own ? "Play your own mirror" : `Prepare to play ${spoken(player)}`}</h2>
      {!own && (
        <form class="stack" onSubmit={choose}>
          <label for="own-name" class="dim">
            To see what they are likely to play against your openings, give your account or a file of your games.
          </label>
          <div class="row">
            <input
              id="own-name"
              name="own-name"
              defaultValue={me?.name ?? ""}
              placeholder="Lichess name, or name@chess.com"
              autocomplete="off"
            />
            <input name="own-file" type="file" accept={GAME_FILES} aria-label="Your own games" />
            <button type="submit" class="primary" disabled={busy}>
              Prepare
            </button>
          </div>
        </form>
      )}
      {outcome}
      {trouble && (
        <p class="error" role="alert">
          {trouble.message}
        </p>
      )}
      {against && !trouble && (
        <p class="dim small" role="status">
          {value
            ? `Against the openings of ${spoken(against.player)}. Their moves are in bold.`
            : "Reading your games…"}
        </p>
      )}
      <div class="columns">
        {COLOURS.map((colour) => (
          <div key={colour} class="stack">
            <h3 class="row spread">
              <span class="row">
                <Disc colour={colour} /> You have {capital(colour)}
              </span>
              <a class="button" href={`/play?${queryString({ mirror: id, colour })}`}>
                Spar as {capital(colour)}
              </a>
            </h3>
            {value && (
              <ul class="opening-lines">
                {value[colour].lines.map((line) => (
                  <Line key={line.moves.fen} line={line} />
                ))}
                {!value[colour].lines.length && <li class="dim">One of you has no games with these colours.</li>}
                {value[colour].slips.map((slip) => (
                  <li key={slip.before.fen}>
                    <SlipView slip={slip} open />
                  </li>
                ))}
              </ul>
            )}
          </div>
        ))}
      </div>
      <p class="dim small">
        You spar against a mirror: the bot, playing the openings and in the style of these games, at their rating.
      </p>
    </section>
  );
}

function Line({ line: { name, moves, picks, results, new_to, guesses } }: { line: Schemas["LikelyLine"] }) {
  const named = (ply: number, san = moves.san[ply] ?? "") => numbered(ply + 1, san).replaceAll("-", "\u2060-\u2060");
  const end = moves.san.length;
  // The choice that they vary most, or else their last one.
  const pick = picks.reduce((a, b) => (b.times / b.reached <= (a ? a.times / a.reached : 1) ? b : a), picks[0]);
  const guessed = guesses.map(({ san, p }) => `${named(end, san)} (${percent(p)})`).join(" or ");
  return (
    <li>
      <p>
        <b>{name}</b>
      </p>
      <Moves san={moves.san} marked={(ply) => picks.some((it) => it.ply === ply)} />
      <p class="dim small">
        {pick && `They chose ${named(pick.ply)} in ${pick.times} of ${count(pick.reached, "game")}. `}
        {pick && `Their results after ${named(picks.at(-1)?.ply ?? 0)}: ${scored(results)}. `}
        {new_to === "you" && `You have not met ${named(end - 1)} in these games.`}
        {new_to === "them" && `They have not met ${named(end - 1)} in these games.`}
        {guessed && ` Their mirror answers ${guessed}.`}
      </p>
    </li>
  );
}
