// What pages and the background script say to each other.
import type { Claims, SocketMessage } from "../api/types";
import { Failure, type Trouble } from "../shared/trouble";
import type { Requests } from "./background/requests";

export const OUTDATED: Trouble = {
  code: "outdated",
  message: "The extension was updated or turned off. Reload the page.",
};

/** A content script outlives its extension, and is then cut off from it. */
export const isOutdated = () => !chrome.runtime?.id;

export type Reply = { value: unknown } | { trouble: Trouble };

/** A page's messages on a game's port. The pings keep the background script awake. */
export type FeedOrder = { type: "follow"; id: string; claims: Claims } | { type: "ping" };
export type FeedMessage = SocketMessage | { type: "closed" } | { type: "trouble"; trouble: Trouble };

/** Has the background script do something. Throws a Failure. */
export async function ask<Name extends keyof Requests>(
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<Awaited<ReturnType<Requests[Name]>>> {
  let reply: Reply | undefined;
  try {
    reply = await chrome.runtime.sendMessage({ name, args });
  } catch {
    if (isOutdated()) throw new Failure(OUTDATED.code, OUTDATED.message);
  }
  if (!reply) throw new Failure("unavailable", "The browser interrupted the request.");
  if ("trouble" in reply) throw new Failure(reply.trouble.code, reply.trouble.message);
  return reply.value as Awaited<ReturnType<Requests[Name]>>;
}
