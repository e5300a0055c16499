// Joins a page's port to a game's WebSocket. Each lasts as long as the other; the page does the reconnecting.
import type { Claims } from "../../api/types";
import { type Trouble, troubleOf } from "../../shared/trouble";
import type { FeedMessage, FeedOrder } from "../messages";
import { loadSettings } from "../settings";
import { forLichessPages } from "./requests";

export function relay(port: chrome.runtime.Port) {
  let socket: WebSocket | undefined;
  let wanted = true;
  const tell = (message: FeedMessage) => wanted && port.postMessage(message);

  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // a page that enters the back-forward cache leaves one
    wanted = false;
    socket?.close();
  });

  port.onMessage.addListener(async (order: FeedOrder) => {
    // Calling any extension API resets the browser's idle timer.
    if (order.type === "ping") return void chrome.runtime.getPlatformInfo();
    const { server, session } = await loadSettings();
    if (!wanted || socket) return;
    const url = new URL(`/api/v1/games/${order.id}/ws`, server.replace(/^http/, "ws"));
    for (const [name, value] of Object.entries(order.claims)) if (value) url.searchParams.set(name, value);
    socket = new WebSocket(url, session ? ["plyprint", `bearer.${session.token}`] : ["plyprint"]);
    socket.onmessage = (event) => tell(JSON.parse(event.data));
    socket.onclose = async () => {
      if (!wanted) return;
      tell({ type: "closed" }); // at once: finding out why may take a while
      tell({ type: "trouble", trouble: await whyClosed(order.claims) });
    };
  });
}

/** A browser does not say why a WebSocket failed, but a plain request does. It also notices an ended session. */
const whyClosed = (claims: Claims): Promise<Trouble> =>
  forLichessPages
    .me(claims)
    .then(
      (): Trouble => ({ code: "unavailable", message: "The server closed the connection. Trying again…" }),
      troubleOf,
    );
