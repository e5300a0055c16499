// The pages' requests to the server that they came from.
import createClient, { type Client } from "openapi-fetch";
import type { paths } from "../api/schema";
import type { Claims, Refusal } from "../api/types";
import { Failure } from "../shared/trouble";

const GATE_MS = 8000; // what is on show goes when the server cannot vouch for it

/** Somebody who came by a player's own link says so in every request. */
export const claims: Claims = {
  playing: new URLSearchParams(location.search).get("playing")?.slice(0, 8) || undefined,
};

const client = createClient<paths>({
  querySerializer: (query) => queryString({ ...query, ...claims }),
  bodySerializer: (body: unknown) => (body instanceof Blob || body instanceof FormData ? body : JSON.stringify(body)),
});

export const queryString = (values: object) =>
  `${new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined && value !== ""))}`;

type Outcome<Data> = { data?: Data; error?: Refusal; response: Response };

/** Makes one request, and returns its data or throws a Failure. */
export async function call<Data>(request: (api: Client<paths>) => Promise<Outcome<Data>>): Promise<Data> {
  const { data, error, response } = await request(client).catch(() => {
    throw new Failure("unreachable", "The server cannot be reached.");
  });
  if (response.ok) return data as Data;
  throw error?.error
    ? new Failure(error.code, error.error)
    : new Failure("unreachable", `The server answered ${response.status}.`);
}

/** A request's options for sending a file as it is. The generated types know no files. */
export const upload = (file: Blob) => ({
  body: file as never,
  headers: { "Content-Type": "application/octet-stream" },
});

export const access = (query: { player?: string; file?: boolean } = {}) =>
  call((api) => api.GET("/api/v1/access", { params: { query }, signal: AbortSignal.timeout(GATE_MS) }));

export const masters = async () => (await call((api) => api.GET("/api/v1/masters"))).masters;

export const cardOf = (name: string) =>
  call((api) => api.GET("/api/v1/players/{name}", { params: { path: { name } } }));
