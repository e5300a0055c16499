// The parts of the game page: a player's card, the odds, and the surprise graph.
import { bar, el, fill, percent, svg } from "./ui.js";
import { levelLine, numbered, playerName, spoken, sureness } from "./words.js";

const MAX_BITS = 10;
const SURPRISING = 0.05;

/** `side` is the player's insight at the position shown; without one, `names` are all that may be known. */
export function playerCard(game, colour, { side, names, pastTraits }) {
  const player = game[colour];
  const onLichess = ["lichess", "tv", "bot"].includes(game.source) && player.name !== "?" && !player.ai_level;
  const name = [player.title, playerName(player)].filter(Boolean).join(" ");
  const traits = side?.traits ?? pastTraits ?? [];
  return [
    el(
      "div",
      { class: "row who" },
      el("span", { class: `disc ${colour}`, title: colour }),
      el("h2", {}, onLichess ? el("a", { href: `/players/${encodeURIComponent(player.name)}` }, name) : name),
      el("span", { class: "muted" }, player.rating),
    ),
    match(side?.style.masters.map((master) => master.name) ?? names, side?.style),
    side && levelLine(side.level),
    traits.length > 0 &&
      el(
        "div",
        { class: "row" },
        !side && el("span", { class: "muted small" }, "In earlier games:"),
        traits.slice(0, 3).map((trait) => el("span", { class: "chip", title: trait.text }, trait.brief)),
      ),
    side && !traits.length && el("p", { class: "muted small" }, "No habit stands out from chance yet."),
  ];
}

function match(names, style) {
  if (!names?.length) return el("p", { class: "muted" }, names ? "Too early to tell." : "Held back for now.");
  const [first, ...others] = names.map(spoken);
  return el(
    "div",
    { class: style?.sureness === "too early to tell" && "unsure" },
    el(
      "div",
      { class: "row" },
      el("span", { class: "eyebrow" }, "Nearest master"),
      el(
        "span",
        { class: "chip quiet", title: style && sureness(style) },
        style ? `${style.sureness} · ${percent(style.confidence)} sure` : "one game says little",
      ),
    ),
    el("div", { class: "master" }, first),
    el("div", { class: "muted small" }, `then ${others.join(" and ")}`),
  );
}

export function lastMove({ ply, last }) {
  if (!last) return [el("b", {}, "The starting position")];
  const rank = ["first choice", "second choice", "third choice"][last.rank - 1] ?? `choice no. ${last.rank}`;
  return [
    el("b", {}, numbered(ply - 1, last.san)),
    last.p < SURPRISING && el("span", { class: "chip warm" }, "a surprise"),
    el("span", { class: "muted" }, `${percent(last.p)} would play it: ${rank}`),
  ];
}

/** How a move's odds change with rating, drawn to the scale of its own peak. */
function trend(odds, ratings) {
  const peak = Math.max(...odds, 0.01);
  const points = odds.map((p, index) => `${index * 8},${14 - (13 * p) / peak}`).join(" ");
  const told = ratings.map((rating, index) => `${rating}: ${percent(odds[index])}`).join("\n");
  return svg("svg", { viewBox: "0 0 48 15", role: "img" }, svg("title", {}, told), svg("polyline", { points }));
}

export const oddsRows = (moves, played, ratings) =>
  moves.map((move) =>
    el(
      "li",
      { class: move.uci === played && "played", title: move.uci === played && "Played in the game" },
      el("b", {}, move.san),
      bar(move.p),
      el("span", {}, percent(move.p)),
      trend(move.byRating, ratings),
    ),
  );

/** The arrow keys step through these, so they are no stops for the Tab key. */
export const moveList = (plies, shown, go) =>
  plies
    .slice(1)
    .map(({ ply, last }) =>
      el(
        "button",
        {
          tabindex: -1,
          class: last.p < SURPRISING && "surprising",
          "aria-current": ply === shown && "step",
          title: percent(last.p),
          onclick: () => go(ply),
        },
        ply % 2 ? numbered(ply - 1, last.san) : last.san,
      ),
    );

export const graphWidth = (plies) => Math.max(plies.length - 1, 40);

/** The three least likely moves, where they are unlikely at all, in the order played. */
export const peaksOf = (plies) =>
  plies
    .filter(({ last }) => last && last.p < SURPRISING)
    .sort((one, other) => one.last.p - other.last.p)
    .slice(0, 3)
    .sort((one, other) => one.ply - other.ply);

export function drawGraph(graph, plies, shown) {
  const [width, peaks] = [graphWidth(plies), peaksOf(plies)];
  const bars = plies.slice(1).map((insight) => {
    const { ply, last } = insight;
    const height = Math.max(Math.min(last.surprise, MAX_BITS), 0.25);
    const shape = { x: ply - 1, y: ply % 2 ? -height : 0, width: 1, height, class: peaks.includes(insight) && "peak" };
    return svg("rect", shape, svg("title", {}, `${numbered(ply - 1, last.san)}: ${percent(last.p)}`));
  });
  const { last } = plies[shown];
  graph.setAttribute("viewBox", `0 ${-MAX_BITS} ${width} ${2 * MAX_BITS}`);
  graph.setAttribute("aria-valuemax", plies.length - 1);
  graph.setAttribute("aria-valuenow", shown);
  graph.setAttribute("aria-valuetext", last ? numbered(shown - 1, last.san) : "The starting position");
  fill(
    graph,
    svg("line", { x1: 0, x2: width, y1: 0, y2: 0 }),
    svg("rect", { class: "cursor", x: shown - 1, y: -MAX_BITS, width: 1, height: 2 * MAX_BITS }),
    bars,
  );
}
