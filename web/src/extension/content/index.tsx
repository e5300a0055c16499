// Keeps the panel on a Lichess page, and in step with it.
import { render } from "preact";
import { saveSettings } from "../settings";
import { type MainBoard, readBoard } from "./lichess/board";
import { shareKeys } from "./lichess/keys";
import { type Line, readLine } from "./lichess/line";
import { isAnalysis, mayHaveSubject, readPage } from "./lichess/page";
import { Placer } from "./lichess/place";
import { Panel } from "./views/Panel";

const SETTLE_MS = 3000; // Lichess draws much of a page by script, so it may only look unfamiliar at first
const DISAGREE_MS = 400; // the move list and the board are redrawn one after the other
const LOOK_MS = 500; // the address, a FEN box and the layout can change without a mutation

function start() {
  const host = Object.assign(document.createElement("div"), { id: "plyprint" });
  const root = host.attachShadow({ mode: "open" });
  const placer = new Placer(host);
  shareKeys(root);

  const started = performance.now();
  let board: MainBoard | null = null;
  let line: Line | null = null;
  let agreed = started;
  let cleared = false; // the server's last word was that the viewer may have help, and they do not play here
  let drawn = "";
  let due = false;

  function update() {
    due = false;
    const now = performance.now();
    const settled = now - started > SETTLE_MS;
    const page = readPage();
    if (page.subject?.kind === "unreadable" && !settled) page.subject = null;
    const kind = page.subject?.kind;
    board = kind === "game" || kind === "line" ? readBoard(board) : null;

    if (!isAnalysis()) line = null;
    else if (board?.moving) agreed = now;
    else {
      const read = readLine(board);
      if ("moves" in read) [line, agreed] = [read, now];
      else if (now - agreed > DISAGREE_MS && (settled || "unsupported" in read)) line = read;
      else if (board) board = { ...board, moving: true };
    }

    if (!kind) host.remove();
    else if (kind === "profile") placer.onProfile();
    else placer.besideBoard(cleared);

    const props = { page, board, line, cramped: placer.cramped, visible: !document.hidden };
    const state = JSON.stringify(props);
    if (state !== drawn) render(<Panel {...props} setCleared={setCleared} />, root);
    drawn = state;
    observer.takeRecords(); // our own doing
  }

  function soon() {
    if (!due) requestAnimationFrame(update);
    due = true;
  }

  function setCleared(now: boolean) {
    cleared = now;
    soon();
  }

  const observer = new MutationObserver(soon);
  observer.observe(document.documentElement, {
    subtree: true,
    childList: true,
    attributeFilter: ["class", "style", "href", "p", "data-theme", "data-user"],
  });
  addEventListener("resize", soon);
  document.addEventListener("visibilitychange", update);
  setInterval(update, LOOK_MS);
  update();
}

// Firefox starts the script again in open tabs when the extension is updated.
for (const stale of document.querySelectorAll("#plyprint, #plyprint-arrows")) stale.remove();
const { viewer } = readPage().claims;
if (viewer && !chrome.extension.inIncognitoContext) void saveSettings({ lastViewer: viewer });
if (mayHaveSubject()) start();
