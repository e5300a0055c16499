// A player's card: the nearest masters, the map, and traits with the positions that show them.
import { arrow, createBoard } from "./board.js";
import { bar, count, el, fill, percent, svg } from "./ui.js";
import { COLOURS, capital, levelLine, numbered, spoken, sureness, surname } from "./words.js";

const MAP = innerWidth < 560 ? { width: 340, height: 380, margin: 24 } : { width: 560, height: 400, margin: 30 };
// Names that help a reader find their way on the map, where the gallery has them.
const LANDMARKS =
  /^(Carlsen|Kasparov|Karpov|Tal|Fischer|Petrosian|Capablanca|Alekhine|Botvinnik|Anand|Kramnik|Morphy|Nakamura|Lasker|Spassky|Kortschnoj|Korchnoi|Smyslov|Steinitz|Caruana|Shirov|Larsen|Ivanchuk|Topalov|Bronstein)$/;

export function drawCard(container, card, masters) {
  const { profile } = card;
  const hero = el(
    "section",
    { class: "card hero" },
    summary(card),
    profile && masters.length > 0 && map(profile, masters),
  );
  const traits = (profile?.traits ?? card.traits)?.map(traitCard);
  const none = traits?.length === 0 && el("p", { class: "notice" }, "No habit stands out from chance in these games.");
  fill(container, hero, none || (traits && el("div", { class: "traits" }, traits)));
  // Chessground measures its element, so boards come once the card is on the page.
  for (const element of container.querySelectorAll(".board")) {
    const { fen, uci, colour } = element.dataset;
    createBoard(element, {
      fen,
      orientation: colour,
      coordinates: false,
      drawable: { autoShapes: [arrow(uci, "played", 14)] },
    });
  }
}

function summary({ player, games, masters, profile }) {
  const [first, ...others] = masters.map(spoken);
  const verb = ["a fair guess", "likely"].includes(profile?.style.sureness) ? "plays most like" : "is closest to";
  const heading = el("h1", {}, el("b", {}, spoken(player)), ` ${verb} `, el("span", { class: "master" }, first));
  if (!profile)
    return el("div", { class: "stack" }, heading, el("p", { class: "muted" }, `then ${others.join(" and ")}`));
  const { style } = profile;
  const row = ({ name, similarity }) =>
    el(
      "li",
      { title: "Similarity, from −1 to 1" },
      el("span", {}, spoken(name)),
      bar(Math.max(similarity, 0)),
      el("span", { class: "muted" }, similarity.toFixed(2)),
    );
  return el(
    "div",
    { class: "stack" },
    el("div", { class: "eyebrow" }, `From ${count(games, "game")} and ${count(profile.moves, "move")}`),
    heading,
    el("ol", { class: "nearest" }, style.masters.map(row)),
    el(
      "p",
      { class: "muted small" },
      el("span", { class: "chip quiet" }, style.sureness),
      ` ${sureness(style)} A match is a resemblance in style, with strength taken out.`,
    ),
    levelLine(profile.level),
    profile.try_next &&
      el(
        "div",
        { class: "advice" },
        el("div", { class: "eyebrow" }, "One thing to try next"),
        capital(profile.try_next),
      ),
  );
}

function map({ place, style, player }, masters) {
  const { width, height, margin } = MAP;
  const at = ({ x, y }) => [
    margin + ((x + 1) / 2) * (width - 2 * margin),
    margin + ((1 - y) / 2) * (height - 2 * margin),
  ];
  const near = style.masters.flatMap(({ name }) => masters.filter((master) => master.name === name));
  const dot = (point, kind, r) =>
    svg("circle", { cx: at(point)[0], cy: at(point)[1], r, class: kind }, svg("title", {}, spoken(point.name)));
  const taken = [place, ...near].map((point) => ({ x: at(point)[0], y: at(point)[1] + 5, half: 6 }));

  function label(point, text, kind) {
    const half = text.length * (kind ? 4.4 : 3.4);
    const offsets = kind
      ? [
          [0, -14],
          [0, 24],
          [half + 16, 5],
          [-half - 16, 5],
          [0, -32],
          [0, 42],
          [0, -50],
          [0, 60],
        ]
      : [[0, -7]];
    const spots = offsets.map(([dx, dy]) => ({
      x: Math.min(Math.max(at(point)[0] + dx, half + 4), width - half - 4),
      y: at(point)[1] + dy,
      half,
    }));
    const clear = (spot) =>
      spot.y > 12 &&
      spot.y < height &&
      taken.every((other) => Math.abs(other.y - spot.y) > 14 || Math.abs(other.x - spot.x) > other.half + half + 3);
    const spot = spots.find(clear) ?? (kind && spots[0]);
    if (!spot) return null;
    taken.push(spot);
    return svg("text", { x: spot.x, y: spot.y, class: kind }, text);
  }

  const [x1, y1] = at(place);
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `A map of the masters by style, with ${player} on it`,
    },
    masters.map((master) => dot(master, null, 3)),
    near.map((master) => svg("line", { x1, y1, x2: at(master)[0], y2: at(master)[1] })),
    near.map((master) => dot(master, "near", 5)),
    dot(place, "you", 7),
    label(place, spoken(player), "you"),
    near.map((master) => label(master, surname(master.name), "near")),
    masters
      .filter((master) => LANDMARKS.test(surname(master.name)) && !near.includes(master))
      .map((master) => label(master, surname(master.name), null)),
  );
  const caption = `${masters.length} masters by style. A flat map loses much, so the player is put among their nearest three.`;
  return el("figure", { class: "map" }, picture, el("figcaption", { class: "muted small" }, caption));
}

function traitCard(trait) {
  const most = Math.max(trait.observed, trait.expected);
  const row = (name, value, kind) =>
    el(
      "li",
      { class: kind },
      el("span", { class: "muted" }, name),
      bar(value / most),
      el("b", {}, Number(value.toFixed(most < 30 ? 1 : 0))),
    );
  return el(
    "section",
    { class: "card stack trait" },
    el("h2", {}, trait.label),
    el("p", {}, capital(trait.text)),
    "observed" in trait &&
      el("ul", { class: "nearest" }, row("Counted", trait.observed), row("Expected", trait.expected, "usual")),
    trait.examples?.length > 0 && el("div", { class: "examples" }, trait.examples.slice(0, 2).map(example)),
  );
}

function example({ fen, uci, san, ply, p, opponent, url }) {
  const move = numbered(ply, san);
  const href = url.startsWith("https://lichess.org/") ? `${url}#${ply + 1}` : url;
  return el(
    "figure",
    {},
    el("div", {
      class: "board",
      role: "img",
      "aria-label": `The position before ${move}`,
      "data-fen": fen,
      "data-uci": uci,
      "data-colour": COLOURS[ply % 2],
    }),
    el(
      "figcaption",
      { class: "small muted" },
      el("b", {}, url.startsWith("https://") ? el("a", { href, rel: "noreferrer" }, move) : move),
      opponent !== "?" && ` against ${spoken(opponent)}`,
      `; ${percent(p)} play it`,
    ),
  );
}
