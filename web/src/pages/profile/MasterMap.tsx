import type { MapPoint, Profile } from "../../api/types";
import { spoken } from "../../shared/words";

const [WIDTH, HEIGHT, MARGIN] = innerWidth < 560 ? [340, 380, 24] : [560, 400, 30];
// Where labels would overlap, these get theirs first.
const LANDMARKS = ["Carlsen", "Kasparov", "Fischer", "Tal", "Karpov", "Capablanca", "Morphy", "Petrosian", "Gukesh"];

type Kind = "you" | "near" | "other";

const at = ({ x, y }: MapPoint) => ({
  x: MARGIN + ((x + 1) / 2) * (WIDTH - 2 * MARGIN),
  y: MARGIN + ((1 - y) / 2) * (HEIGHT - 2 * MARGIN),
});

export function MasterMap({
  profile: { place, style, player },
  masters: everyone,
}: {
  profile: Profile;
  masters: MapPoint[];
}) {
  const isLandmark = ({ surname }: MapPoint) => Number(LANDMARKS.includes(surname));
  const masters = everyone.filter(({ matched }) => matched).sort((one, other) => isLandmark(other) - isLandmark(one));
  const near = style.masters.flatMap(({ name }) => masters.filter((master) => master.name === name));
  const taken = [place, ...near].map(at).map(({ x, y }) => ({ x, y: y + 5, half: 6 }));

  const dot = (point: MapPoint, kind: Kind, radius: number) => (
    <circle cx={at(point).x} cy={at(point).y} r={radius} class={kind}>
      <title>{point.name}</title>
    </circle>
  );

  /** Goes to the first clear spot around its point. A distant master's that finds none is left out. */
  function label(point: MapPoint, text: string, kind: Kind) {
    const half = text.length * (kind === "other" ? 3.4 : 4.2);
    const { x, y } = at(point);
    const spot = (dx: number, dy: number) => ({
      x: Math.min(Math.max(x + dx, half + 4), WIDTH - half - 4),
      y: y + dy,
      half,
    });
    const vertical = (...offsets: number[]) => offsets.map((dy) => spot(0, dy));
    const spots =
      kind === "other"
        ? [...vertical(-7, 15), spot(half + 6, 4), spot(-half - 6, 4)]
        : [...vertical(-14, 24), spot(half + 16, 5), spot(-half - 16, 5), ...vertical(-32, 42, -50, 60)];
    const isClear = (it: ReturnType<typeof spot>) =>
      it.y > 12 &&
      it.y < HEIGHT &&
      taken.every((other) => Math.abs(other.y - it.y) > 14 || Math.abs(other.x - it.x) > other.half + half + 3);
    const chosen = spots.find(isClear) ?? (kind === "other" ? undefined : spots[0]);
    if (!chosen) return null;
    taken.push(chosen);
    return (
      <text x={chosen.x} y={chosen.y} class={kind}>
        {text}
      </text>
    );
  }

  return (
    <figure class="map">
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`A map of the masters by style, with ${player} on it`}
      >
        {masters.map((master) => dot(master, "other", 3))}
        {near.map((master) => (
          <line key={master.name} x1={at(place).x} y1={at(place).y} x2={at(master).x} y2={at(master).y} />
        ))}
        {near.map((master) => dot(master, "near", 5))}
        {dot(place, "you", 7)}
        {label(place, spoken(player), "you")}
        {near.map((master) => label(master, master.surname, "near"))}
        {masters.map((master) => !near.includes(master) && label(master, master.surname, "other"))}
      </svg>
      <figcaption class="dim small">
        {masters.length} masters, with those who choose alike near each other. A flat map loses much, so the player is
        put among their nearest three.
      </figcaption>
    </figure>
  );
}
