// Everything that a page may have the background script do.
import type { Claims, LineRequest, LineReviewRequest } from "../../api/types";
import { Failure } from "../../shared/trouble";
import { isLoopback, loadSettings, permissionFor, saveSettings } from "../settings";
import { call } from "./server";

const PROFILE_SECONDS = 200; // the server fetches the games first
const REVIEW_SECONDS = 100; // just over what the server allows a busy worker
const GATE_SECONDS = 8; // what is on show goes when the server cannot vouch for it

export const forLichessPages = {
  me: (query: Claims) => call((api) => api.GET("/api/v1/me", { params: { query } })),

  access: (query: Claims & { player?: string }) =>
    call((api) => api.GET("/api/v1/access", { params: { query } }), GATE_SECONDS),

  line: (body: LineRequest, query: Claims) => call((api) => api.POST("/api/v1/lines", { params: { query }, body })),

  lineReview: (body: LineReviewRequest, query: Claims) =>
    call((api) => api.POST("/api/v1/lines/review", { params: { query }, body }), REVIEW_SECONDS),

  gameReview: (id: string, query: Claims & { first: number; at?: number }) =>
    call((api) => api.GET("/api/v1/games/{id}/review", { params: { path: { id }, query } }), REVIEW_SECONDS),

  card: (name: string, query: Claims) =>
    call((api) => api.GET("/api/v1/players/{name}", { params: { path: { name }, query } }), PROFILE_SECONDS),

  masters: () => call((api) => api.GET("/api/v1/masters")),

  masterMoves: (id: string, master: string, ply: number, claims: Claims) =>
    call((api) =>
      api.GET("/api/v1/games/{id}/masters/{master}", { params: { path: { id, master }, query: { ...claims, ply } } }),
    ),

  masterAfter: (moves: string[], master: string, query: Claims) =>
    call((api) => api.POST("/api/v1/lines/masters/{master}", { params: { path: { master }, query }, body: { moves } })),

  openOptions: () => chrome.runtime.openOptionsPage(),
};

export const forOptionsPage = {
  health: () => call((api) => api.GET("/api/v1/health")),

  async useServer(server: string) {
    const before = await loadSettings();
    if (server === before.server) return;
    // The old server may be gone for good, and its sessions run out by themselves.
    if (before.session) await endSession().catch(() => {});
    await saveSettings({ server, session: null });
    const [old, now] = [permissionFor(before.server), permissionFor(server)];
    const required: string[] = chrome.runtime.getManifest().host_permissions;
    if (old.origins.every((origin) => ![...now.origins, ...required].includes(origin))) {
      await chrome.permissions.remove(old);
    }
  },

  async startSignIn(redirect_uri: string) {
    const { server } = await loadSettings();
    const attempt = await call((api) => api.POST("/api/v1/sign-in", { body: { redirect_uri } }));
    // The sign-in window has no address bar, so the user could not tell a false Lichess.
    const url = new URL(attempt.url);
    const genuine = url.origin === "https://lichess.org" || (isLoopback(server) && isLoopback(attempt.url));
    if (!genuine || url.pathname !== "/oauth" || url.searchParams.has("scope")) {
      throw new Failure(
        "forbidden",
        "This server asked for something other than a plain Lichess sign-in, so none was started.",
      );
    }
    return { ...attempt, server };
  },

  async finishSignIn(server: string, body: { code: string; code_verifier: string; redirect_uri: string }) {
    if (server !== (await loadSettings()).server)
      throw new Failure("conflict", "The server was changed. Sign in again.");
    const { token, name } = await call((api) => api.POST("/api/v1/sessions", { body }));
    await saveSettings({ session: { server, token, name } });
  },

  async signOut() {
    try {
      await endSession();
    } finally {
      await saveSettings({ session: null });
    }
  },

  enrol: (query: Claims) => call((api) => api.PUT("/api/v1/me/enrolment", { params: { query } }), PROFILE_SECONDS),

  withdraw: (query: Claims) => call((api) => api.DELETE("/api/v1/me/enrolment", { params: { query } })),

  similar: (query: Claims) => call((api) => api.GET("/api/v1/me/similar", { params: { query } }), PROFILE_SECONDS),

  async erase(query: Claims) {
    await call((api) => api.DELETE("/api/v1/me", { params: { query } }));
    await saveSettings({ session: null, lastViewer: null });
  },

  restore: (query: Claims) => call((api) => api.POST("/api/v1/me/card", { params: { query } }), PROFILE_SECONDS),
};

export type Requests = typeof forLichessPages & typeof forOptionsPage;

const endSession = () => call((api) => api.DELETE("/api/v1/sessions/current"), 5);
