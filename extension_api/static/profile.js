// The profile page: a card from Lichess or from a file, and the viewer's say over their own data.
import { me } from "./account.js";
import { drawCard } from "./profile-card.js";
import { api, byId, count, el, fill, say } from "./ui.js";

const { name } = byId("profile").dataset;
const masters = api("masters").then(
  (list) => list.masters,
  () => [],
);
let latest = 0;

async function show(waiting, request) {
  const mine = ++latest;
  say(byId("problem"), null);
  say(byId("status"), waiting);
  const card = await request.catch((error) => error);
  if (mine !== latest) return null;
  const failed = card instanceof Error;
  const leftOut =
    card.skipped > 0 && `${count(card.skipped, "game")} left out: ${card.reasons.slice(0, 3).join("; ")}.`;
  say(byId("problem"), failed && card.message);
  say(byId("status"), card.held_back || leftOut);
  if (failed) fill(byId("card"));
  else drawCard(byId("card"), card, await masters);
  scrollTo(0, 0);
  return failed ? null : card;
}

async function drawOwn(enrolled) {
  const act = (method, path, then) => () =>
    api(path, { method }).then(then, (error) => say(byId("problem"), error.message));
  const toggle = act(enrolled ? "DELETE" : "PUT", "me/enrolment", () => drawOwn(!enrolled));
  const erase = act("DELETE", "me", () => {
    fill(byId("card"));
    fill(byId("account"));
    byId("own").hidden = true;
    say(byId("status"), "Your profile, its games and your sessions are erased.");
  });
  const found = el("div", { class: "row" });
  byId("own").hidden = false;
  fill(
    byId("own"),
    el("h2", {}, "Players like you"),
    found,
    el(
      "p",
      { class: "muted small" },
      enrolled
        ? "You are enrolled: other people's searches can find your name."
        : "Only people who enrolled can be found. If you enrol, your profile is kept and others can find your name.",
    ),
    el(
      "div",
      { class: "row" },
      el("button", { onclick: toggle }, enrolled ? "Leave the search" : "Enrol"),
      el("button", { onclick: erase }, "Erase my data"),
    ),
  );
  try {
    const { players } = await api("me/similar");
    const links = players.map((other) =>
      el(
        "a",
        { class: "chip", href: `/players/${encodeURIComponent(other.name)}` },
        `${other.name} · ${other.similarity.toFixed(2)}`,
      ),
    );
    fill(found, links.length ? links : "Nobody else has enrolled yet.");
  } catch (error) {
    fill(found, error.message);
  }
}

byId("by-name").addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(`/players/${byId("name").value.trim().replace("@", "")}`);
});

byId("by-file").addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("own").hidden = true;
  const query = new URLSearchParams({ player: byId("player").value.trim() });
  const card = await show(
    "Reading the file…",
    api(`profiles?${query}`, { method: "POST", body: byId("file").files[0] }),
  );
  if (card)
    fill(
      byId("players"),
      card.players.map((value) => el("option", { value })),
    );
});

if (name) {
  await show(`Reading the recent games of ${name}…`, api(`players/${encodeURIComponent(name)}`));
  const viewer = await me;
  if (viewer?.name?.toLowerCase() === name.toLowerCase()) drawOwn(viewer.enrolled);
}
