import type { Me } from "../../api/types";
import { useAction } from "../../components/action";
import { troubleOf } from "../../shared/trouble";
import { ask } from "../messages";
import type { Settings } from "../settings";

export function Account({ session, me }: { session: Settings["session"]; me?: Me }) {
  const { run, busy, outcome } = useAction();
  return (
    <section>
      <h2>Sign-in</h2>
      {session ? (
        <p>
          Signed in as <b>{session.name}</b>.
        </p>
      ) : (
        <>
          {me?.local && (
            <p>
              {me.name
                ? `The server takes you to be ${me.name}`
                : "The server takes you to be whoever is logged in on lichess.org"}
              . It runs on this computer, so it needs no sign-in.
            </p>
          )}
          <p class="dim">
            Lichess tells the server your name and nothing more. The server gets no rights to your account.
          </p>
        </>
      )}
      <div class="row">
        <button
          type="button"
          class={session || me?.local ? undefined : "primary"}
          disabled={busy}
          onClick={() => (session ? run("Signing out…", signOut) : run("Waiting for Lichess…", signIn))}
        >
          {session ? "Sign out" : "Sign in with Lichess"}
        </button>
      </div>
      {outcome}
    </section>
  );
}

/** The window is opened from this page: the background script could be suspended while the user reads it. */
async function signIn() {
  const redirect_uri = chrome.identity.getRedirectURL();
  const { url, state, code_verifier, server } = await ask("startSignIn", redirect_uri);
  const back = await chrome.identity.launchWebAuthFlow({ url, interactive: true }).catch((error) => {
    throw new Error(`The sign-in was not finished. ${troubleOf(error).message}`);
  });
  const answer = new URL(back ?? redirect_uri).searchParams;
  if (answer.get("state") !== state) throw new Error("Lichess's answer belongs to another sign-in. Try again.");
  const code = answer.get("code");
  if (!code) throw new Error("Lichess did not sign you in.");
  await ask("finishSignIn", server, { code, code_verifier, redirect_uri });
}

const signOut = () =>
  ask("signOut").catch((error) => {
    throw new Error(
      `This browser has forgotten the session, but the server could not be told. ${troubleOf(error).message}`,
    );
  });
