// Enrolment and erasure.
import { useState } from "preact/hooks";
import type { Claims, Me, Similar } from "../../api/types";
import { count } from "../../shared/words";
import { ask } from "../messages";
import { useAction } from "./action";

interface Props {
  me?: Me;
  claims: Claims;
  changed: () => void;
}

const Nameless = ({ me }: { me?: Me }) =>
  me && !me.name ? (
    <p class="dim">{me.local ? "Open lichess.org while logged in, or sign in, first." : "Sign in first."}</p>
  ) : null;

export function Enrolment({ me, claims, changed }: Props) {
  const { run, busy, outcome } = useAction();
  const [found, setFound] = useState<{ name?: string | null; similar: Similar }>();
  const disabled = busy || !me?.name;
  const toggle = () =>
    me?.enrolled
      ? run("Leaving…", () => ask("withdraw", claims).then(changed))
      : run("Reading your games…", () => ask("enrol", claims).then(changed));
  const search = () =>
    run("Searching…", async () => setFound({ name: me?.name, similar: await ask("similar", claims) }));
  return (
    <section>
      <h2>Players like you</h2>
      <p class="dim">
        If you enrol, the server keeps your profile and its games, and other users who play like you can find your name.
        The search covers only people who enrolled themselves.
      </p>
      {me?.name && <p>{me.enrolled ? `${me.name} is enrolled.` : `${me.name} is not enrolled.`}</p>}
      <Nameless me={me} />
      <div class="row">
        <button type="button" disabled={disabled} onClick={toggle}>
          {me?.enrolled ? "Leave" : "Enrol"}
        </button>
        <button type="button" disabled={disabled} onClick={search}>
          Find players like me
        </button>
      </div>
      {outcome}
      {found && found.name === me?.name && <Neighbours {...found.similar} />}
    </section>
  );
}

function Neighbours({ players, searched }: Similar) {
  if (!players.length) return <p role="status">Nobody else has enrolled on this server yet.</p>;
  return (
    <>
      <p role="status">The nearest of {count(searched, "enrolled player")}:</p>
      <ol>
        {players.map(({ name, similarity }) => (
          <li key={name}>
            <a href={`https://lichess.org/@/${encodeURIComponent(name)}`}>{name}</a>{" "}
            <span class="dim">similarity {similarity.toFixed(2)}</span>
          </li>
        ))}
      </ol>
    </>
  );
}

export function Erasure({ me, claims, changed }: Props) {
  const { run, busy, outcome } = useAction();
  async function erase() {
    if (!confirm(`Erase all that the server holds on ${me?.name}?`)) return;
    await ask("erase", claims);
    changed();
    return `The server has erased its data on ${me?.name}.`;
  }
  return (
    <section>
      <h2>Your data</h2>
      <p class="dim">
        Erasing removes your profile, its games and your enrolment from the server, and signs you out everywhere.
      </p>
      <div class="row">
        <button type="button" class="danger" disabled={busy || !me?.name} onClick={() => run("Erasing…", erase)}>
          Erase my data
        </button>
      </div>
      {outcome}
    </section>
  );
}
