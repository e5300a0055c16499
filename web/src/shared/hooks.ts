import { useEffect, useState } from "preact/hooks";
import type { Granted, PlayerCard } from "../api/types";
import { Failure, type Trouble, troubleOf } from "./trouble";

const GATE_MS = 2000;
const RETRY_MS: Partial<Record<Trouble["code"], number>> = {
  pending: 1000,
  unreachable: 3000,
  held_back: 5000,
  owner_unknown: 5000,
  unavailable: 10_000,
  too_many: 30_000,
};

export interface Answer<Value> {
  value?: Value;
  trouble?: Trouble;
}

/**
 * The answer for this `key` and never an earlier one's; a null key asks nothing. Troubles that may pass are retried.
 * `every` repeats the question, and `after` skips keys that change quickly. Both are in milliseconds.
 */
export function useAnswer<Value>(
  key: string | null,
  question: () => Promise<Value>,
  { every, after = 0 }: { every?: number; after?: number } = {},
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { key?: string }>({});
  useEffect(() => {
    if (key === null) return;
    let [latest, timer] = [0, 0];
    async function put() {
      clearTimeout(timer);
      const mine = ++latest;
      const next: Answer<Value> = await question().then(
        (value) => ({ value }),
        (error) => ({ trouble: troubleOf(error) }),
      );
      if (mine !== latest || key === null) return;
      setAnswer({ ...next, key });
      const wait = (next.trouble && RETRY_MS[next.trouble.code]) ?? every;
      if (wait) timer = setTimeout(put, wait);
    }
    timer = setTimeout(put, after);
    if (every) document.addEventListener("visibilitychange", put); // a hidden tab's timers run late
    return () => {
      latest++;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", put);
      setAnswer({});
    };
  }, [key]);
  return answer.key === key ? answer : {};
}

/**
 * What the viewer may see now, asked again and again: only a game has a socket by which the server can take things
 * back. There is a value only while something may be shown, and otherwise the reason.
 */
export function useAccess(key: string | null, question: () => Promise<Granted>): Answer<Granted> {
  const answer = useAnswer(key, question, { every: GATE_MS });
  const { access, held_back } = answer.value ?? {};
  return access === "nothing" ? { trouble: { code: "held_back", message: held_back ?? "" } } : answer;
}

/** A player's card, dropped and fetched anew whenever the viewer's access to it changes. */
export function useCard<Card extends PlayerCard>(
  key: string | null,
  access: () => Promise<Granted>,
  fetchCard: () => Promise<Card>,
): Answer<Card> {
  const gate = useAccess(key, access);
  const answer = useAnswer(gate.value ? `${key} ${gate.value.access}` : null, async () => {
    const card = await fetchCard();
    if (card.access !== gate.value?.access) throw new Failure("pending", "One moment…"); // a game began or ended
    return card;
  });
  return gate.value ? answer : { trouble: gate.trouble };
}
