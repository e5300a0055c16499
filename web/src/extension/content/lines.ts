import { useRef } from "preact/hooks";
import type { Claims, LineRequest, PlyInsight } from "../../api/types";
import { useAnswer } from "../../shared/hooks";
import { merged, sharedWith } from "../../shared/plies";
import { ask } from "../messages";

const STEPPING_MS = 50;

/**
 * The server's records along a line of moves: those at hand at once, and the rest when they come. `known` are records
 * that need not be asked for. A null key asks nothing, and forgets all.
 */
export function useLine(
  key: string | null,
  request: Omit<LineRequest, "first">,
  claims: Claims,
  known: PlyInsight[] = [],
) {
  const { moves, ...players } = request;
  const scope = key === null ? null : `${key} ${JSON.stringify(players)}`;
  const cache = useRef({ scope, plies: known });
  if (cache.current.scope !== scope) cache.current = { scope, plies: known };
  const held = cache.current;
  const plies = held.plies.slice(0, sharedWith(held.plies, moves));
  const { trouble } = useAnswer(
    scope === null || plies.length > moves.length ? null : `${scope} ${moves}`,
    async () => {
      held.plies = merged(plies, await ask("line", { ...request, first: plies.length }, claims));
    },
    { after: STEPPING_MS },
  );
  return { plies, trouble };
}
