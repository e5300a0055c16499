// The viewer's say over their own data: "players like you", and erasure.
import { useState } from "preact/hooks";
import type { Me, Similar } from "../api/types";
import { count } from "../shared/words";
import { useAction } from "./action";

interface EnrolmentProps {
  me?: Me;
  setEnrolled: (enrolled: boolean) => Promise<unknown>;
  search: () => Promise<Similar>;
  linkTo: (name: string) => string;
}

export function Enrolment({ me, setEnrolled, search, linkTo }: EnrolmentProps) {
  const { run, busy, outcome } = useAction();
  const [found, setFound] = useState<Similar & { of?: string | null }>();
  const disabled = busy || !me?.name;
  const toggle = () => run(me?.enrolled ? "Leaving…" : "Reading your games…", () => setEnrolled(!me?.enrolled));
  const find = () => run("Searching…", async () => setFound({ ...(await search()), of: me?.name }));
  return (
    <>
      <h2>Players like you</h2>
      <p class="dim">
        If you enrol, the server keeps your profile and its games, and other users who play like you can find your name.
        The search covers only people who enrolled themselves.
      </p>
      {me?.name && <p>{me.enrolled ? `${me.name} is enrolled.` : `${me.name} is not enrolled.`}</p>}
      <div class="row">
        <button type="button" disabled={disabled} onClick={toggle}>
          {me?.enrolled ? "Leave" : "Enrol"}
        </button>
        <button type="button" disabled={disabled} onClick={find}>
          Find players like me
        </button>
      </div>
      {outcome}
      {found && found.of === me?.name && <Neighbours {...found} linkTo={linkTo} />}
    </>
  );
}

function Neighbours({ players, searched, linkTo }: Similar & Pick<EnrolmentProps, "linkTo">) {
  if (!players.length) return <p role="status">Nobody else has enrolled on this server yet.</p>;
  return (
    <>
      <p role="status">The nearest of {count(searched, "enrolled player")}:</p>
      <ol>
        {players.map(({ name, similarity }) => (
          <li key={name}>
            <a href={linkTo(encodeURIComponent(name))}>{name}</a>{" "}
            <span class="dim">similarity {similarity.toFixed(2)}</span>
          </li>
        ))}
      </ol>
    </>
  );
}

interface ErasureProps {
  me?: Me;
  erase: () => Promise<unknown>;
  restore: () => Promise<unknown>;
}

export function Erasure({ me, erase, restore }: ErasureProps) {
  const { run, busy, outcome } = useAction();
  async function confirmAndErase() {
    if (!confirm(`Erase all that the server holds on ${me?.name}?`)) return;
    await erase();
    return `The server has erased its data on ${me?.name}.`;
  }
  return (
    <>
      <h2>Your data</h2>
      <p class="dim">
        Erasing removes your profile, its games and your enrolment from the server, and signs you out everywhere. No
        card is made of you again until you ask for one yourself.
      </p>
      <div class="row">
        {me?.erased ? (
          <button type="button" disabled={busy} onClick={() => run("Reading your games…", restore)}>
            Make my card again
          </button>
        ) : (
          <button
            type="button"
            class="danger"
            disabled={busy || !me?.name}
            onClick={() => run("Erasing…", confirmAndErase)}
          >
            Erase my data
          </button>
        )}
      </div>
      {outcome}
    </>
  );
}
