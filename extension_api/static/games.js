// The list of games, and the ways to open another.
import { createBoard, squares } from "./board.js";
import { api, byId, el, fill, say } from "./ui.js";
import { pace, playerName, spoken, state } from "./words.js";

const REFRESH_MS = 2000;
const list = byId("games");
const tiles = new Map();

function createTile(id) {
  const [black, white] = [el("div", { class: "seat" }), el("div", { class: "seat" })];
  const [boardElement, foot] = [el("div", { class: "board" }), el("div", { class: "row spread small muted" })];
  const link = el(
    "a",
    { class: "card tile", href: `/games/${encodeURIComponent(id)}` },
    black,
    boardElement,
    white,
    foot,
  );
  const item = el("li", {}, link);
  list.append(item);
  return { item, seats: { white, black }, foot, board: createBoard(boardElement, { coordinates: false }) };
}

function update(tile, game) {
  for (const [colour, seat] of Object.entries(tile.seats)) {
    const master = game.masters?.[colour]?.[0];
    fill(
      seat,
      el("span", { class: `disc ${colour}` }),
      el("b", {}, playerName(game[colour])),
      el("span", { class: "muted small" }, game[colour].rating),
      el("span", { class: "like" }, master && `closest to ${spoken(master)}`),
    );
  }
  tile.board.set({ fen: game.board?.fen ?? "8/8/8/8/8/8/8/8", lastMove: squares(game.board?.uci) });
  const progress =
    game.ply === null
      ? "Hidden while you play"
      : [pace(game), `move ${Math.ceil(game.ply / 2)}`].filter(Boolean).join(" · ");
  fill(
    tile.foot,
    el("span", {}, progress),
    el("span", { class: game.finished ? "chip quiet" : "chip warm" }, state(game)),
  );
}

async function refresh() {
  const [{ games }, health] = await Promise.all([api("games?most=24&detail=true"), api("health")]);
  for (const [id, tile] of tiles) {
    if (games.some((game) => game.id === id)) continue;
    tile.board.destroy();
    tile.item.remove();
    tiles.delete(id);
  }
  // Tiles keep their places, so that none moves from under the pointer or loses the focus.
  for (const game of games) {
    if (!tiles.has(game.id)) tiles.set(game.id, createTile(game.id));
    update(tiles.get(game.id), game);
  }
  const idle = !games.length && "No games yet. Open one above, or start the server with --watch or --replay.";
  const { lichess, workers } = health;
  const trouble = ["paused", "unreachable"].includes(lichess.state) && lichess.message;
  const noWorker = !workers && "No worker is running yet, so games are not analysed.";
  return [noWorker, trouble, ...lichess.notes].filter(Boolean).join(" ") || idle;
}

async function keepRefreshing() {
  if (!document.hidden) say(byId("status"), await refresh().catch((error) => error.message));
  setTimeout(keepRefreshing, REFRESH_MS);
}

function pageOf(target) {
  const player = target.match(/(?:^|^@|lichess\.org\/@\/)([\w-]{2,30})(?:$|\/)/);
  const game = target.match(/^(?:https?:\/\/)?lichess\.org\/([A-Za-z0-9]{8})([\w-]{4})?(?:$|[/#?])/);
  // The last four of twelve characters are a player's secret: they never leave this page.
  if (game) return `/games/${game[1]}${game[2] ? `?playing=${game[1]}` : ""}`;
  return player && `/players/${player[1]}`;
}

byId("open").addEventListener("submit", (event) => {
  event.preventDefault();
  const page = pageOf(event.target.elements.target.value.trim());
  if (page) location.assign(page);
  else say(byId("problem"), "Give a game's address, such as lichess.org/q7ZvsdUF, or a Lichess name.");
});

byId("upload").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { file, number } = event.target.elements;
  try {
    const { id } = await api(`games?number=${number.value}`, { method: "POST", body: file.files[0] });
    location.assign(`/games/${id}`);
  } catch (error) {
    say(byId("problem"), error.message);
  }
});

keepRefreshing();
