import { useState } from "preact/hooks";
import { GAME_FILES, submitting } from "../parts";

/** `submit` returns whether the event was taken. */
export function EventForm({ submit }: { submit: (fields: FormData) => Promise<boolean> }) {
  const [busy, setBusy] = useState(false);
  const send = submitting(async (fields, form) => {
    setBusy(true);
    if (await submit(fields)) form.reset();
    setBusy(false);
  });
  return (
    <form class="card stack" onSubmit={send}>
      <h2>Review an event</h2>
      <label class="stack">
        The address of a Lichess arena, Swiss or broadcast
        <input name="url" placeholder="https://lichess.org/swiss/…" />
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
              <option value="">The site where the games were played</option>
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
      <div>
        <button type="submit" class="primary" disabled={busy}>
          Start the review
        </button>
      </div>
    </form>
  );
}
