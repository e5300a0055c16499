// Who the viewer is: the corner of the header, and the question that a loopback server asks its owner once.
import { type ComponentChildren, render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Me } from "../api/types";
import { useAction } from "../components/action";
import { isUserName, parseAddress } from "../shared/addresses";
import { useAnswer } from "../shared/hooks";
import { call } from "./api";
import { submitting, textOf } from "./parts";

const RECHECK_MS = 10_000; // another tab may have answered the question
const SIGN_IN = `/auth/sign-in?next=${encodeURIComponent(location.pathname)}`;

export interface Viewer {
  me?: Me;
  /** Asks the server again. */
  changed: () => void;
}

export function useViewer(): Viewer {
  const [changes, setChanges] = useState(0);
  const [me, setMe] = useState<Me>();
  const { value } = useAnswer(`${changes}`, () => call((api) => api.GET("/api/v1/me")), { every: RECHECK_MS });
  useEffect(() => value && setMe(value), [value]);
  return { me, changed: () => setChanges((before) => before + 1) };
}

export function Account({ me, changed, corner }: Viewer & { corner: Element }) {
  const [changing, setChanging] = useState(false);
  if (!me) return null;
  const signOut = () => call((api) => api.DELETE("/api/v1/sessions/current")).finally(() => location.reload());
  function answered() {
    setChanging(false);
    changed();
  }
  return (
    <>
      <Into element={corner}>
        {me.name && <a href={`/players/${me.name}`}>{me.name}</a>}
        {me.signed_in ? (
          <button type="button" onClick={signOut}>
            Sign out
          </button>
        ) : me.local ? (
          !me.owner_unknown && (
            <button type="button" class="link small" aria-expanded={changing} onClick={() => setChanging(!changing)}>
              {me.name ? "Not you?" : "Add your Lichess name"}
            </button>
          )
        ) : (
          <a class="button" href={SIGN_IN}>
            Sign in with Lichess
          </a>
        )}
      </Into>
      {(me.owner_unknown || changing) && <OwnerQuestion answered={answered} />}
    </>
  );
}

function Into({ element, children }: { element: Element; children: ComponentChildren }) {
  useLayoutEffect(() => render(children, element));
  return null;
}

function OwnerQuestion({ answered }: { answered: () => void }) {
  const { run, busy, outcome } = useAction();
  const answer = (name: string | null) =>
    run("Saving…", async () => {
      if (name !== null && !isUserName(name)) throw new Error("A Lichess name has 2 to 30 letters, digits, - or _.");
      await call((api) => api.PUT("/api/v1/me/owner", { body: { name } }));
      answered();
    });
  const save = submitting((fields) => {
    const typed = textOf(fields, "name");
    const address = parseAddress(typed);
    return answer(address?.kind === "user" ? (address.id ?? "") : typed.replace(/^@/, ""));
  });
  return (
    <form id="owner" class="notice stack" onSubmit={save}>
      <p>
        <b>Who are you on Lichess?</b> Lichess forbids outside help, so plyprint holds back while you play there. It
        needs your name to know when that is, and asks only once.
      </p>
      <div class="row">
        <input name="name" required aria-label="Your Lichess name" placeholder="Your Lichess name" autocomplete="off" />
        <button type="submit" class="primary" disabled={busy}>
          That’s me
        </button>
        <button type="button" disabled={busy} onClick={() => answer(null)}>
          I have no Lichess account
        </button>
        <a href={SIGN_IN}>Sign in instead</a>
      </div>
      {outcome}
    </form>
  );
}
