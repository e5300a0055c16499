// Follows a game through the background script. That script may be suspended, so all reconnecting is done from here.
import { useEffect, useState } from "preact/hooks";
import type { Claims, GameView } from "../../api/types";
import type { Answer } from "../../shared/hooks";
import { merged, SILENCE_MS } from "../../shared/plies";
import { type FeedMessage, type FeedOrder, isOutdated, OUTDATED } from "../messages";

const PING_MS = 10_000;
const GRACE_MS = 2000; // how long a view outlasts the background script, which is usually back by then
const RETRY_MS = { first: 250, most: 10_000 };

/** The game with all the plies that this viewer may see now. A null key follows nothing. */
export function useGame(key: string | null, id: string, claims: Claims): Answer<GameView> {
  const [feed, setFeed] = useState<Answer<GameView> & { key?: string }>({});
  useEffect(() => {
    if (key === null) return;
    const stop = follow({ type: "follow", id, claims }, (next) => setFeed({ ...next, key }));
    return () => {
      stop();
      setFeed({});
    };
  }, [key]);
  return feed.key === key ? feed : {};
}

function follow(order: FeedOrder, show: (feed: Answer<GameView>) => void): () => void {
  let port: chrome.runtime.Port | undefined;
  let view: GameView | undefined;
  let [heard, wait, retry, grace] = [0, RETRY_MS.first, 0, 0];

  // A view is dropped with its connection: the server could no longer take it back when the viewer starts a game.
  function drop(next: Answer<GameView> = {}) {
    clearTimeout(grace);
    view = undefined;
    show(next);
  }

  function connect() {
    if (isOutdated()) return drop({ trouble: OUTDATED });
    port = chrome.runtime.connect();
    heard = Date.now();
    port.onMessage.addListener(receive);
    port.onDisconnect.addListener(lose);
    port.postMessage(order);
  }

  function receive(message: FeedMessage) {
    heard = Date.now();
    if (message.type === "game") {
      clearTimeout(grace);
      wait = RETRY_MS.first;
      view = { ...message, plies: merged(view?.plies ?? [], message) };
      show({ value: view });
    } else if (message.type === "waiting") {
      drop({ trouble: message });
    } else if (message.type === "closed") {
      if (view) drop();
    } else if (message.type === "trouble") {
      drop({ trouble: message.trouble });
      reconnect();
    }
  }

  function lose() {
    void chrome.runtime?.lastError;
    if (view && wait === RETRY_MS.first) grace = setTimeout(drop, GRACE_MS);
    reconnect();
  }

  function hangUp() {
    clearTimeout(retry);
    if (!isOutdated()) port?.disconnect();
    port = undefined;
  }

  function reconnect() {
    hangUp();
    retry = setTimeout(connect, wait);
    wait = Math.min(2 * wait, RETRY_MS.most);
  }

  const pings = setInterval(() => {
    if (!port) return;
    if (Date.now() - heard > SILENCE_MS) {
      return receive({
        type: "trouble",
        trouble: { code: "unreachable", message: "The server has gone silent. Trying again…" },
      });
    }
    try {
      port.postMessage({ type: "ping" } satisfies FeedOrder);
    } catch {
      lose(); // a page that returns from the back-forward cache has lost its port without being told
    }
  }, PING_MS);

  connect();
  return () => {
    clearInterval(pings);
    clearTimeout(grace);
    hangUp();
  };
}
