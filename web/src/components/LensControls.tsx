import { type MapPoint, RATINGS } from "../api/types";
import { type Lens, nearestRating } from "../shared/odds";

interface Props {
  lens: Lens;
  setLens: (lens: Lens) => void;
  ownRating?: number | null;
  masters?: MapPoint[];
}

export function LensControls({ lens, setLens, ownRating, masters = [] }: Props) {
  const sorted = [...masters].sort((one, other) => one.name.localeCompare(other.name, "en"));
  const options = (famous: boolean) =>
    sorted.filter(({ matched }) => matched === famous).map(({ name }) => <option key={name}>{name}</option>);
  const rating = lens.rating ?? ownRating;
  return (
    <div class="lens">
      <label class={lens.rating ? "chosen" : undefined}>
        Rating <b>{rating ?? "unknown"}</b>
        <input
          type="range"
          min={RATINGS[0]}
          max={RATINGS.at(-1)}
          step={RATINGS[1] - RATINGS[0]}
          value={RATINGS[nearestRating(rating ?? 1500)]}
          onInput={(event) => setLens({ rating: event.currentTarget.valueAsNumber })}
        />
      </label>
      <button type="button" class="link" aria-disabled={!lens.rating && !lens.master} onClick={() => setLens({})}>
        Reset
      </button>
      <label class="ask">
        What would
        <select
          value={lens.master ?? ""}
          onChange={(event) => setLens({ master: event.currentTarget.value || undefined })}
        >
          <option value="">a master</option>
          <optgroup label="Well known">{options(true)}</optgroup>
          <optgroup label="Others">{options(false)}</optgroup>
        </select>
        play?
      </label>
    </div>
  );
}
