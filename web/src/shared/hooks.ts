import { useEffect, useState } from "preact/hooks";
import { type Trouble, troubleOf } from "../extension/messages";
import { loadSettings, type Settings } from "../extension/settings";

const RETRY_MS: Partial<Record<Trouble["code"], number>> = {
  pending: 1000,
  unreachable: 3000,
  unavailable: 10_000,
  too_many: 30_000,
};

export function useSettings(): Settings | undefined {
  const [settings, setSettings] = useState<Settings>();
  useEffect(() => {
    const load = () => void loadSettings().then(setSettings);
    chrome.storage.onChanged.addListener(load);
    load();
    return () => chrome.storage.onChanged.removeListener(load);
  }, []);
  return settings;
}

export interface Answer<Value> {
  value?: Value;
  trouble?: Trouble;
}

/**
 * The answer for this `key` and never an earlier one's; a null key asks nothing. Troubles that may pass are retried.
 * `every` repeats the question, and `after` skips keys that change quickly.
 */
export function useAnswer<Value>(
  key: string | null,
  question: () => Promise<Value>,
  { every, after = 0 }: { every?: number; after?: number } = {},
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { key?: string }>({});
  useEffect(() => {
    if (key === null) return;
    let wanted = true;
    const put = async () => {
      const next: Answer<Value> = await question().then(
        (value) => ({ value }),
        (error) => ({ trouble: troubleOf(error) }),
      );
      if (!wanted) return;
      setAnswer({ ...next, key });
      const wait = (next.trouble && RETRY_MS[next.trouble.code]) ?? every;
      if (wait) timer = setTimeout(put, wait);
    };
    let timer = setTimeout(put, after);
    return () => {
      wanted = false;
      clearTimeout(timer);
      setAnswer({});
    };
  }, [key]);
  return answer.key === key ? answer : {};
}
