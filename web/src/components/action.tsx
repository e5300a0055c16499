import { useState } from "preact/hooks";
import { troubleOf } from "../shared/trouble";

/** Runs what a button does, and keeps a line on how it went. The job may return that line. */
export function useAction() {
  const [state, setState] = useState({ kind: "", text: "" });
  async function run(doing: string, job: () => Promise<unknown>) {
    setState({ kind: "dim", text: doing });
    try {
      const said = await job();
      setState({ kind: "good", text: typeof said === "string" ? said : "" });
    } catch (error) {
      setState({ kind: "bad", text: troubleOf(error).message });
    }
  }
  const outcome = state.text && (
    <p class={state.kind} role={state.kind === "bad" ? "alert" : "status"}>
      {state.text}
    </p>
  );
  return { run, busy: state.kind === "dim", outcome };
}
