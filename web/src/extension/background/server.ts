// The connection to the user's plyprint server.
import createClient, { type Client } from "openapi-fetch";
import type { paths } from "../../api/schema";
import type { Refusal } from "../../api/types";
import { Failure } from "../../shared/trouble";
import { isLoopback, loadSettings, permissionFor, saveSettings } from "../settings";

type Outcome<Data> = { data?: Data; error?: Refusal; response: Response };

/** Makes one request, and returns its data or throws a Failure that the user can act on. */
export async function call<Data>(request: (api: Client<paths>) => Promise<Outcome<Data>>, seconds = 25): Promise<Data> {
  const { server, session } = await loadSettings();
  if (!(await chrome.permissions.contains(permissionFor(server)))) {
    throw new Failure(
      "unreachable",
      `The extension has no permission to reach ${server}. Save the address again in the options.`,
    );
  }
  const signal = AbortSignal.timeout(seconds * 1000);
  const api = createClient<paths>({
    baseUrl: server,
    credentials: "omit",
    redirect: "error",
    signal,
    headers: session ? { Authorization: `Bearer ${session.token}` } : {},
  });
  const { data, error, response } = await request(api).catch((cause) => {
    if (cause instanceof SyntaxError) throw foreign(server);
    if (signal.aborted) throw new Failure("unreachable", `The plyprint server at ${server} is taking too long.`);
    const hint = isLoopback(server) ? " Start it with “plyprint up”." : "";
    throw new Failure("unreachable", `The plyprint server at ${server} does not answer.${hint}`);
  });
  if (response.ok) return data as Data;
  if (typeof error?.error !== "string") {
    if (response.status < 500) throw foreign(server);
    throw new Failure("unreachable", `The plyprint server at ${server} is down (HTTP ${response.status}).`);
  }
  if (response.status === 401 && session) await dropSession(session.token);
  throw new Failure(error.code, error.error);
}

async function dropSession(token: string) {
  if ((await loadSettings()).session?.token === token) await saveSettings({ session: null });
}

const foreign = (server: string) =>
  new Failure("unreachable", `What answers at ${server} is not a plyprint server. Check the address in the options.`);
