// A player's nearest masters, with the reasons for each.
import type { StyleMatch } from "../api/types";
import { parseAddress } from "../shared/addresses";
import { toMove } from "../shared/plies";
import { isSure, numbered, spoken, stability } from "../shared/words";
import { SmallBoard } from "./boards";

type Match = StyleMatch["masters"][number];
type Moment = NonNullable<Match["positions"]>["player"];

interface Props {
  style: StyleMatch;
  player: string;
  /** For a narrow panel: no boards, and the reasons in a sentence. */
  compact?: boolean | undefined;
}

export function MasterMatch({ style, player, compact = false }: Props) {
  const [first, ...others] = style.masters;
  if (!first) return null;
  return (
    <div class="master-match">
      <h2>
        {spoken(player)} {isSure(style) ? "plays most like" : "is closest to"}{" "}
        <b class="master nearest">{first.name}</b>
      </h2>
      {compact ? (
        <>
          {style.why && <p>{style.why}</p>}
          <p class="dim">
            Then <span class="nearest">{others[0]?.name}</span> and <span class="nearest">{others[1]?.name}</span>.
          </p>
        </>
      ) : (
        <>
          <Why match={first} player={player} />
          {others.map((match, index) => (
            <details key={match.name}>
              <summary>
                <span class="dim">{index ? "Third" : "Second"}:</span> <b class="nearest">{match.name}</b>
              </summary>
              <Why match={match} player={player} />
            </details>
          ))}
        </>
      )}
      <p class="dim small">
        {stability(style)}
        {!compact && " A match rests mostly on the choice of openings, and says nothing of strength."}
      </p>
    </div>
  );
}

function Why({ match: { surname, years, about, reasons, positions }, player }: { match: Match; player: string }) {
  return (
    <div class="why">
      {about && (
        <p class="dim">
          {surname} ({years}). {about}
        </p>
      )}
      {reasons.length ? (
        <ul class="reasons">
          {reasons.map(({ brief, text }) => (
            <li key={brief}>{text}</li>
          ))}
        </ul>
      ) : (
        <p>No one opening or habit stands out: the likeness is a sum of many small choices.</p>
      )}
      {positions && (
        <>
          <p>In like positions, both chose {positions.master.san}:</p>
          <div class="like-positions">
            <Position who={spoken(player)} {...positions.player} />
            <Position who={surname} {...positions.master} />
          </div>
        </>
      )}
    </div>
  );
}

function Position({ who, fen, uci, san, ply, opponent, date, url }: Moment & { who: string }) {
  const move = numbered(ply + 1, san);
  return (
    <figure>
      <SmallBoard fen={fen} moves={[{ uci, p: 1 }]} played={uci} orientation={toMove(ply)} />
      <figcaption class="dim small">
        <b>{who}</b>:{" "}
        {url.startsWith("https://") ? (
          <a href={parseAddress(url) ? `${url}#${ply + 1}` : url} rel="noreferrer">
            {move}
          </a>
        ) : (
          move
        )}
        {opponent !== "?" && ` against ${spoken(opponent)}`}
        {date && `, ${date.slice(0, 4)}`}
      </figcaption>
    </figure>
  );
}
