import { useState } from "preact/hooks";
import { useAction } from "../../components/action";
import { useAnswer } from "../../shared/hooks";
import { ask } from "../messages";
import { parseServer, permissionFor } from "../settings";

const RECHECK_MS = 10_000;

export function Server({ server }: { server: string }) {
  const [typed, setTyped] = useState(server);
  const { run, busy, outcome } = useAction();
  const { value: health, trouble } = useAnswer(server, () => ask("health"), { every: RECHECK_MS });

  async function save() {
    const chosen = parseServer(typed);
    // Browsers allow this only straight after the click, before anything else is awaited.
    if (!(await chrome.permissions.request(permissionFor(chosen)))) {
      throw new Error(`Without your permission the extension cannot reach ${chosen}, so nothing was changed.`);
    }
    await ask("useServer", chosen);
    setTyped(chosen);
    return "Saved.";
  }

  function onSubmit(event: Event) {
    event.preventDefault();
    void run("Saving…", save);
  }

  const [kind, state] = !health
    ? [trouble ? "bad" : "dim", trouble?.message ?? "Connecting…"]
    : health.status !== "ok"
      ? ["bad", "Connected, but the server has no worker to analyse games."]
      : health.lichess.state === "ok"
        ? ["good", "Connected."]
        : ["bad", `Connected. ${health.lichess.message}`];
  return (
    <section>
      <h2>Server</h2>
      <p class="dim">
        It is told your Lichess name, and which game, line of moves or profile you have open. Nothing goes anywhere
        else.
      </p>
      <form class="row" onSubmit={onSubmit}>
        <input
          aria-label="Server address"
          inputMode="url"
          spellcheck={false}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button type="submit" class="primary" disabled={busy}>
          Save
        </button>
      </form>
      {outcome}
      <p class={kind} role="status">
        {state}
      </p>
    </section>
  );
}
