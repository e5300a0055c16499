import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Job } from "../../api/types";
import { useAction } from "../../components/action";
import { useAccess, useAnswer } from "../../shared/hooks";
import { access, call, queryString } from "../api";
import { Status } from "../parts";

const FORMATS = { html: "Save as printable HTML", json: "Save as JSON", csv: "Save as CSV" };
const DOWNLOAD_MS = 60_000; // how long the browser has to start on a file

interface Props {
  /** As it was when it was opened. */
  job: Job;
  /** How many there are by now. */
  editions: number;
  headers: Record<string, string>;
}

/** A review's report, or a player's case file. It has odds and engine lines, so it goes while the reader is in a game. */
export function Report({ job, editions, headers }: Props) {
  const [edition, setEdition] = useState(job.editions);
  const [player, setPlayer] = useState("");
  const [players, setPlayers] = useState<string[]>([]);
  const address = `/api/v1/reviews/${job.id}/${player ? "case-file" : "report"}?${queryString({ edition, player })}`;
  const fetchAs = (format: string) =>
    call(async () => {
      const response = await fetch(`${address}&format=${format}`, { headers });
      if (!response.ok) return { response, error: await response.json() };
      const name = response.headers.get("Content-Disposition")?.split("UTF-8''")[1] ?? "";
      return { response, data: new File([await response.blob()], decodeURIComponent(name)) };
    });
  const gate = useAccess(job.id, () => access({ file: true }));
  const allowed = gate.value?.access === "everything";
  const { value: html, trouble } = useAnswer(allowed ? address : null, async () => (await fetchAs("html")).text());
  const { run, outcome } = useAction();

  async function save(format: string) {
    const file = await fetchAs(format);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  }

  function showEdition(next: number) {
    setEdition(next);
    setPlayer(""); // they may not be in it
  }

  if (!allowed) return <Status message={gate.trouble?.message ?? gate.value?.held_back ?? "Opening the report…"} />;
  return (
    <section id="reading" class="stack">
      <div class="row">
        <select aria-label="Report or case file" value={player} onChange={(e) => setPlayer(e.currentTarget.value)}>
          <option value="">The whole report</option>
          <optgroup label="The case file of">
            {players.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </optgroup>
        </select>
        {editions > 1 && (
          <select aria-label="Edition" value={edition} onChange={(e) => showEdition(Number(e.currentTarget.value))}>
            {Array.from({ length: editions }, (_, at) => (
              <option key={at} value={editions - at}>
                Edition {editions - at} of {editions}
              </option>
            ))}
          </select>
        )}
        <button type="button" onClick={() => print()}>
          Print
        </button>
        {Object.entries(FORMATS).map(([format, label]) => (
          <button key={format} type="button" onClick={() => run("Saving…", () => save(format))}>
            {label}
          </button>
        ))}
        {outcome}
      </div>
      {html ? (
        <Paper key={html} html={html} onPlayers={setPlayers} />
      ) : (
        <Status message={trouble?.message ?? "Opening the report…"} />
      )}
    </section>
  );
}

/** The report brings its own styles, so it goes into a shadow root. */
function Paper({ html, onPlayers }: { html: string; onPlayers: (names: string[]) => void }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const paper = host.current?.attachShadow({ mode: "open" });
    if (!paper) return;
    paper.append(...new DOMParser().parseFromString(html, "text/html").querySelectorAll("head > style, body > *"));
    const named = [...paper.querySelectorAll<HTMLElement>("[data-player]")].map((row) => row.dataset.player ?? "");
    if (named.length) onPlayers(named);
    // A browser looks for a link's target only outside shadow roots.
    paper.addEventListener("click", (event) => {
      const href = (event.target as Element).closest("a[href^='#']")?.getAttribute("href");
      const target = href && paper.getElementById(href.slice(1));
      if (!target) return;
      event.preventDefault();
      Object.assign(target, { open: true }).scrollIntoView();
    });
    host.current?.parentElement?.scrollIntoView();
  }, []);
  return <div id="report" ref={host} />;
}
