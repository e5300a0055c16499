// All networking is here, out of reach of Lichess's content security policy. It keeps no state, so the browser may
// suspend it at any time.
import { troubleOf } from "../../shared/trouble";
import type { Reply } from "../messages";
import { relay } from "./relay";
import { forLichessPages, forOptionsPage } from "./requests";

const AWAKE_MS = 20_000; // browsers suspend the script after 30 idle seconds, even while it waits for a response

chrome.runtime.onConnect.addListener(relay);

chrome.action.onClicked.addListener(() => chrome.runtime.openOptionsPage());

chrome.runtime.onMessage.addListener(({ name, args }, sender, respond) => {
  const ownPage = sender.url?.startsWith(chrome.runtime.getURL(""));
  const allowed = new Map(Object.entries({ ...forLichessPages, ...(ownPage && forOptionsPage) }));
  const request = allowed.get(name);
  if (!request) return false;
  void answer(() => Reflect.apply(request, undefined, args)).then(respond);
  return true;
});

async function answer(request: () => Promise<unknown>): Promise<Reply> {
  const awake = setInterval(() => chrome.runtime.getPlatformInfo(), AWAKE_MS);
  try {
    return { value: await request() };
  } catch (error) {
    return { trouble: troubleOf(error) };
  } finally {
    clearInterval(awake);
  }
}
