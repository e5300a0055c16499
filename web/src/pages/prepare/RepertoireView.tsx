// A player's main opening lines with each colour.
import { COLOURS } from "../../api/types";
import { Disc } from "../../components/parts";
import { capital } from "../../shared/words";
import { Moves, type Schemas, SlipView, scored } from "./parts";

export const RepertoireView = ({ repertoire }: { repertoire: Schemas["Repertoire"] }) => (
  <section id="repertoire" class="card stack">
    <h2>Repertoire</h2>
    <div class="columns">
      {COLOURS.map((colour) => {
        const { results, lines } = repertoire[colour];
        return (
          <div key={colour} class="stack">
            <h3 class="row">
              <Disc colour={colour} /> With {capital(colour)} <span class="dim small">{scored(results)}</span>
            </h3>
            <ul class="opening-lines">
              {lines.map((line) => (
                <Line key={line.name} line={line} />
              ))}
            </ul>
            {results.games > 0 && !lines.length && <p class="dim">No opening has come up twice yet.</p>}
          </div>
        );
      })}
    </div>
    <p class="dim small">
      New ground is a position that is neither in Lichess’s table of named openings nor in another of these games.
    </p>
  </section>
);

const Line = ({ line }: { line: Schemas["RepertoireLine"] }) => (
  <li>
    <p>
      <b>{line.name}</b> <span class="dim small">{line.eco}</span>
    </p>
    <Moves san={line.main.san} />
    <p class="dim small">
      {scored(line.results)}.{" "}
      {line.new_from
        ? `Typically on new ground from move\u00a0${line.new_from}.`
        : "On known ground past move\u00a015."}
    </p>
    {line.slip && <SlipView slip={line.slip} />}
  </li>
);
