// The organiser's desk: submit an event, follow its job, and read its report.
import "./reviews.css";
import { useEffect, useState } from "preact/hooks";
import type { Job } from "../../api/types";
import { Bar } from "../../components/parts";
import { useAnswer } from "../../shared/hooks";
import { troubleOf } from "../../shared/trouble";
import { count } from "../../shared/words";
import { call } from "../api";
import { Problem, submitting, textOf } from "../parts";
import { EventForm } from "./EventForm";
import { Report } from "./Report";

const STORED_KEY = "plyprint-review-key";
const REFRESH_MS = 1500;

const underWay = ({ state }: Job) => state === "queued" || state === "running";

export function ReviewsPage() {
  const [key, setKey] = useState(() => sessionStorage.getItem(STORED_KEY));
  const [problem, setProblem] = useState<string>();

  function changeKey(next: string | null, why?: string) {
    if (next) sessionStorage.setItem(STORED_KEY, next);
    else sessionStorage.removeItem(STORED_KEY);
    setKey(next);
    setProblem(why);
  }

  const enter = submitting((fields) => {
    const typed = textOf(fields, "key");
    if (/^[\w-]+$/.test(typed)) changeKey(typed);
    else setProblem("This API key is not valid.");
  });

  return (
    <div id="reviews" class="stack">
      <h1>Fair-play review</h1>
      <p class="dim">
        Screen a whole event against honest players of the same ratings. You get evidence to weigh, never a verdict, and
        only your key can read it.
      </p>
      {key ? (
        // All that was typed, chosen or read under a key goes with this component.
        <Desk apiKey={key} forget={(why) => changeKey(null, why)} />
      ) : (
        <form class="card stack" onSubmit={enter}>
          <Problem message={problem} />
          <label class="stack">
            API key <input name="key" type="password" autocomplete="off" required />
          </label>
          <p class="dim small">
            The server’s operator makes one with <code>plyprint keys create NAME</code>. This tab remembers it until you
            close it.
          </p>
          <div>
            <button type="submit" class="primary">
              Use this key
            </button>
          </div>
        </form>
      )}
    </div>
  );
}

function Desk({ apiKey, forget }: { apiKey: string; forget: (why?: string) => void }) {
  const headers = { Authorization: `Bearer ${apiKey}` };
  const [jobs, setJobs] = useState<Job[]>();
  const [changes, setChanges] = useState(0);
  const [problem, setProblem] = useState<string>();
  const [reading, setReading] = useState<Job>();
  const [addingTo, setAddingTo] = useState<Job>();
  const [awaited, setAwaited] = useState<string>();
  const busy = jobs?.some(underWay);
  const { value, trouble } = useAnswer(
    `${changes} ${busy}`,
    () => call((api) => api.GET("/api/v1/reviews", { headers })),
    {
      every: busy ? REFRESH_MS : undefined,
    },
  );

  useEffect(() => {
    if (trouble?.code === "sign_in") forget(trouble.message);
    if (!value) return;
    setJobs(value.reviews);
    const done = value.reviews.find(({ id, state }) => id === awaited && state === "done");
    if (!done) return;
    setAwaited(undefined);
    setReading(reading ?? done); // it opens by itself, unless another is being read
  }, [value, trouble]);

  /** Returns whether it worked. */
  async function act(action: () => Promise<unknown>): Promise<boolean> {
    const failure = await action().then(() => undefined, troubleOf);
    setProblem(failure?.message);
    setChanges((before) => before + 1);
    if (failure) scrollTo(0, 0);
    return !failure;
  }

  const about = ({ id }: Job) => ({ headers, params: { path: { id } } });
  const submit = (fields: FormData) =>
    act(async () => {
      const body = fields as never;
      const job = await call((api) =>
        addingTo
          ? api.POST("/api/v1/reviews/{id}/games", { ...about(addingTo), body })
          : api.POST("/api/v1/reviews", { headers, body }),
      );
      setAwaited(job.id);
      setAddingTo(undefined);
    });
  const cancel = (job: Job) => act(() => call((api) => api.POST("/api/v1/reviews/{id}/cancel", about(job))));
  const erase = (job: Job) =>
    confirm(`Delete the review of ${job.title}? That cannot be undone.`) &&
    act(async () => {
      await call((api) => api.DELETE("/api/v1/reviews/{id}", about(job)));
      for (const set of [setReading, setAddingTo]) set((open) => (open?.id === job.id ? undefined : open));
    });

  return (
    <>
      <Problem message={problem ?? trouble?.message} />
      {jobs && (
        <div id="desk" class="columns">
          <EventForm key={addingTo?.id} {...{ submit, addingTo }} back={() => setAddingTo(undefined)} />
          <section class="card stack">
            <div class="row spread">
              <h2>Your reviews</h2>
              <button type="button" onClick={() => forget()}>
                Forget the key
              </button>
            </div>
            <div id="jobs" class="stack" aria-live="polite">
              {jobs.map((job) => (
                <JobRow key={job.id} job={job} read={setReading} add={setAddingTo} {...{ cancel, erase }} />
              ))}
              {!jobs.length && <p class="dim">None yet.</p>}
            </div>
          </section>
        </div>
      )}
      {reading && (
        <Report
          key={`${reading.id} ${reading.editions}`}
          job={reading}
          editions={jobs?.find(({ id }) => id === reading.id)?.editions ?? reading.editions}
          headers={headers}
        />
      )}
    </>
  );
}

function stateOf({ state, stage, players, players_screened, players_done, progress, editions }: Job): string {
  const all = count(players, "player");
  const kept = editions ? "; the report is as it was" : "";
  const running = {
    read: "Reading the games",
    screen: `Screened ${players_screened} of ${all}`,
    field: "Checking the field",
    examine: `Examined ${players_done} of ${all}`,
    report: "Writing the report",
  }[stage];
  return {
    queued: "Waiting for a worker",
    running: progress ? `${running}. ${progress}` : running,
    done: editions > 1 ? `${all} · edition ${editions}` : all,
    failed: `Failed${kept}`,
    cancelled: `Cancelled${kept}`,
  }[state];
}

type Actions = Record<"read" | "add" | "cancel" | "erase", (job: Job) => unknown>;

function JobRow({ job, ...actions }: { job: Job } & Actions) {
  const button = (label: string, action: (job: Job) => unknown) => (
    <button type="button" onClick={() => action(job)}>
      {label}
    </button>
  );
  return (
    <div class="job stack">
      <div class="row spread">
        <div>
          <b>{job.title}</b>
          <div class="dim small">
            {new Date(job.created).toLocaleString()} · {stateOf(job)}
          </div>
        </div>
        <div class="row">
          {job.editions > 0 && button("Read", actions.read)}
          {job.editions > 0 && !underWay(job) && button("Add a round", actions.add)}
          {underWay(job) ? button("Cancel", actions.cancel) : button("Delete", actions.erase)}
        </div>
      </div>
      {underWay(job) && <Bar to={job.players ? (job.players_screened + job.players_done) / (2 * job.players) : 0} />}
      {underWay(job) &&
        job.notes.map((note) => (
          <p key={note} class="small">
            {note}
          </p>
        ))}
      {job.error && <p class="error">{job.error}</p>}
    </div>
  );
}
