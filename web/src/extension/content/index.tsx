// Keeps the panel and the arrows on a Lichess page, and in step with it.
import { render } from "preact";
import { saveSettings } from "../settings";
import { boardContainer, type MainBoard, readBoard } from "./lichess/board";
import { shareKeys } from "./lichess/keys";
import { mayHaveSubject, place, readPage } from "./lichess/page";
import { Panel } from "./views/Panel";

const SETTLE_MS = 3000; // Lichess draws much of a page by script, so it may only look unfamiliar at first

function start() {
  const panel = Object.assign(document.createElement("div"), { id: "plyprint" });
  const arrows = Object.assign(document.createElement("div"), { id: "plyprint-arrows" });
  const root = panel.attachShadow({ mode: "open" });
  shareKeys(root);

  let board: MainBoard | null = null;
  let settled = false;
  let drawn = "";

  function update() {
    const page = readPage();
    if (page.subject?.kind === "unknown" && !settled) page.subject = null;
    board = page.subject?.kind === "game" ? readBoard(board) : null;

    if (page.subject) place(panel, page.subject);
    else panel.remove();
    // A redraw replaces the container, and the arrows go with the old one.
    const container = board && boardContainer();
    if (container && arrows.parentElement !== container) container.append(arrows);

    const props = { page, board, visible: !document.hidden };
    const state = JSON.stringify(props);
    if (state === drawn) return;
    drawn = state;
    render(<Panel {...props} arrows={arrows} />, root);
  }

  new MutationObserver(update).observe(document.documentElement, {
    subtree: true,
    childList: true,
    attributeFilter: ["class", "style", "href", "data-theme", "data-user"],
  });
  document.addEventListener("visibilitychange", update);
  setTimeout(() => {
    settled = true;
    update();
  }, SETTLE_MS);
  update();
}

// Firefox starts the script again in open tabs when the extension is updated.
for (const stale of document.querySelectorAll("#plyprint, #plyprint-arrows")) stale.remove();
const { viewer } = readPage().claims;
if (viewer && !chrome.extension.inIncognitoContext) void saveSettings({ lastViewer: viewer });
if (mayHaveSubject()) start();
