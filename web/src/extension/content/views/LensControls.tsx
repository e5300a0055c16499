import { RATINGS } from "../../../api/types";
import { useAnswer } from "../../../shared/hooks";
import { ask } from "../../messages";
import { type Lens, nearestRating } from "../odds";

const WELL_KNOWN =
  /^(Mikhail Tal|Tigran Petrosian|Judit Polgar|.* (Carlsen|Fischer|Kasparov|Karpov|Capablanca|Morphy))$/;

interface Props {
  lens: Lens;
  setLens: (lens: Lens) => void;
  ownRating: number | null;
}

export function LensControls({ lens, setLens, ownRating }: Props) {
  const gallery = useAnswer("masters", () => ask("masters")).value?.masters ?? [];
  const names = gallery.map(({ name }) => name).sort((one, other) => one.localeCompare(other, "en"));
  const options = (wellKnown: boolean) =>
    names.filter((name) => WELL_KNOWN.test(name) === wellKnown).map((name) => <option key={name}>{name}</option>);
  return (
    <div class="lens">
      <label class={lens.rating ? "row chosen" : "row"}>
        Rating
        <input
          type="range"
          min={RATINGS[0]}
          max={RATINGS.at(-1)}
          step={RATINGS[1] - RATINGS[0]}
          value={lens.rating ?? RATINGS[nearestRating(ownRating ?? 1500)]}
          onInput={(event) => setLens({ rating: event.currentTarget.valueAsNumber })}
        />
      </label>
      <button
        type="button"
        class="link"
        aria-disabled={!lens.rating && !lens.master}
        title="Back to the player's own rating"
        onClick={() => setLens({})}
      >
        Reset
      </button>
      <label class="row ask">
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
