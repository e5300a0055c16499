import { useEffect, useState } from "preact/hooks";
import type { GameView, SocketMessage } from "../../api/types";
import type { Answer } from "../../shared/hooks";
import { merged, SILENCE_MS } from "../../shared/plies";
import { claims, queryString } from "../api";

const RETRY_MS = { first: 500, most: 10_000 };

/** The game with all the plies that this viewer may see now. Without its socket, there is nothing. */
export function useGame(id: string): Answer<GameView> {
  const [feed, setFeed] = useState<Answer<GameView>>({});
  useEffect(() => {
    let wait = RETRY_MS.first;
    function connect() {
      const socket = new WebSocket(
        `${location.origin.replace(/^http/, "ws")}/api/v1/games/${id}/ws?${queryString(claims)}`,
      );
      let silence = setTimeout(lose, SILENCE_MS);
      socket.onclose = lose;
      socket.onmessage = ({ data }) => {
        clearTimeout(silence);
        silence = setTimeout(lose, SILENCE_MS);
        wait = RETRY_MS.first;
        const message: SocketMessage = JSON.parse(data);
        if (message.type === "waiting") setFeed({ trouble: message });
        if (message.type === "game")
          setFeed(({ value }) => ({ value: { ...message, plies: merged(value?.plies ?? [], message) } }));
      };
      function lose() {
        clearTimeout(silence);
        socket.onclose = socket.onmessage = null;
        socket.close();
        setFeed({ trouble: { code: "unreachable", message: "The connection to the server is lost. Trying again…" } });
        setTimeout(connect, wait);
        wait = Math.min(2 * wait, RETRY_MS.most);
      }
    }
    connect(); // for as long as the page is open
  }, []);
  return feed;
}
