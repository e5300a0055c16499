import { useEffect, useRef, useState } from "preact/hooks";
import type { Job } from "../../api/types";
import { GAME_FILES, submitting } from "../parts";

interface Props {
  /** Returns whether the event was taken. */
  submit: (fields: FormData) => Promise<boolean>;
  /** With a job, the form adds to that review. */
  addingTo?: Job;
  back: () => void;
}

export function EventForm({ submit, addingTo, back }: Props) {
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => addingTo && element.current?.querySelector("input")?.focus(), []);
  const [busy, setBusy] = useState(false);
  const send = submitting(async (fields, form) => {
    setBusy(true);
    if (await submit(fields)) form.reset();
    setBusy(false);
  });
  return (
    <form class="card stack" onSubmit={send} ref={element}>
      <h2>{addingTo ? `Add to ${addingTo.title}` : "Review an event"}</h2>
      {addingTo && (
        <p class="dim small">
          Give the new round, or all the games so far: only the new ones are analysed. A time control or a list of
          ratings replaces the earlier one, and needs no games. The present report is kept.
        </p>
      )}
      <label class="stack">
        The address of a Lichess arena, Swiss or broadcast
        <input name="url" placeholder={addingTo?.url ? `${addingTo.url} again` : "https://lichess.org/swiss/…"} />
      </label>
      <label class="stack">
        Or its games, as PGN or NDJSON
        <input name="games" type="file" accept={GAME_FILES} />
      </label>
      <details>
        <summary>Title, time control, ratings and earlier games</summary>
        <div class="stack">
          <label class="stack">
            Title <input name="title" maxLength={200} />
          </label>
          <label class="stack">
            Time control, only if the games lack it or state it wrongly
            <input name="time_control" maxLength={100} placeholder="90+30, 15+10, 3 min + 2 sec" />
          </label>
          <label class="stack">
            Ratings to use instead: a list of names and ratings, as CSV, Excel or TRF
            <input name="ratings" type="file" accept=".csv,.tsv,.txt,.trf,.xlsx" />
          </label>
          <label class="stack">
            Whose ratings they are
            <select name="rating_scale">
              <option value="">{addingTo ? "As before" : "The site where the games were played"}</option>
              <option value="lichess">Lichess</option>
              <option value="chess.com">chess.com</option>
              <option value="otb">FIDE or national</option>
            </select>
          </label>
          <label class="stack">
            Players’ earlier games, to test “is this the same player?”
            <input name="history" type="file" accept={GAME_FILES} multiple />
          </label>
        </div>
      </details>
      <div class="row">
        <button type="submit" class="primary" disabled={busy}>
          {addingTo ? "Update the review" : "Start the review"}
        </button>
        {addingTo && (
          <button type="button" onClick={back}>
            Back
          </button>
        )}
      </div>
    </form>
  );
}
