import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../../components/action";
import { useAccess, useAnswer } from "../../shared/hooks";
import { access, call } from "../api";
import { Status } from "../parts";

const FORMATS = { html: "Save as printable HTML", json: "Save as JSON", csv: "Save as CSV" };
const DOWNLOAD_MS = 60_000; // how long the browser has to start on a file

/** A finished review's report. It has odds and engine lines, so it goes while the reader is in a game. */
export function Report({ id, headers }: { id: string; headers: Record<string, string> }) {
  const fetchAs = (format: string) =>
    call(async () => {
      const response = await fetch(`/api/v1/reviews/${id}/report?format=${format}`, { headers });
      return response.ok ? { response, data: await response.blob() } : { response, error: await response.json() };
    });
  const gate = useAccess(id, () => access({ file: true }));
  const { value: html, trouble } = useAnswer(gate.value?.access === "everything" ? id : null, async () =>
    (await fetchAs("html")).text(),
  );
  const { run, outcome } = useAction();

  async function save(format: string) {
    const href = URL.createObjectURL(await fetchAs(format));
    Object.assign(document.createElement("a"), { href, download: `review-${id}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  }

  if (!html)
    return <Status message={(gate.trouble ?? trouble)?.message ?? gate.value?.held_back ?? "Opening the report…"} />;
  return (
    <section id="reading" class="stack">
      <div class="row">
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
      <Paper html={html} />
    </section>
  );
}

/** The report brings its own styles, so it goes into a shadow root. */
function Paper({ html }: { html: string }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const paper = host.current?.attachShadow({ mode: "open" });
    if (!paper) return;
    paper.append(...new DOMParser().parseFromString(html, "text/html").querySelectorAll("head > style, body > *"));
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
