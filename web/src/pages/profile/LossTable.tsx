// Where the points go.
import type { Profile } from "../../api/types";
import { Leaks } from "../../components/card";
import { Bar } from "../../components/parts";
import { count } from "../../shared/words";

const share = (loss: number) => `${(100 * loss).toFixed(1)}%`;

export function LossTable({ losses }: { losses: NonNullable<Profile["losses"]> }) {
  const { rows, leaks, games } = losses;
  const most = Math.max(...rows.flatMap((row) => [row.loss, row.peers]));
  return (
    <section id="losses" class="card stack">
      <h2>Where the points go</h2>
      <Leaks losses={losses} />
      <p class="dim small" hidden={!rows.length}>
        The winning chances that an average move throws away, in {count(games, "game")}. Beside it, what players of the
        same rating, and of 200 more, would lose in the very same positions with the same time.
      </p>
      <table hidden={!rows.length}>
        <thead>
          <tr>
            <td colSpan={2} />
            <th class="own">This player</th>
            <th class="peers">Same rating</th>
            <th>200 more</th>
          </tr>
        </thead>
        {[...new Set(rows.map((row) => row.group))].map((group) => (
          <tbody key={group}>
            {group !== "Overall" && (
              <tr class="group">
                <th colSpan={5}>{group}</th>
              </tr>
            )}
            {rows
              .filter((row) => row.group === group)
              .map(({ name, moves, loss, peers, stronger }) => (
                <tr key={name} class={leaks.some((leak) => leak.name === name) ? "leaks" : ""}>
                  <th scope="row" title={count(moves, "move")}>
                    {name}
                  </th>
                  <td class="pair">
                    <Bar to={loss / most} />
                    <Bar to={peers / most} />
                  </td>
                  <td>{share(loss)}</td>
                  <td>{share(peers)}</td>
                  <td>{share(stronger)}</td>
                </tr>
              ))}
          </tbody>
        ))}
      </table>
    </section>
  );
}
