// The game's moves and, once it is over, what Stockfish says of them.
import type { MoveQuality, PlayPosition, ReviewSummary } from "../../api/types";
import { useAction } from "../../components/action";
import { Accuracies, MarksKey, Moments } from "../../components/review";
import { MARKS } from "../../shared/review";
import { numbered } from "../../shared/words";
import { call, upload } from "../api";
import type { Game } from "./game";

interface Props {
  game: Game;
  position: PlayPosition;
  labels?: Record<string, MoveQuality["label"]>;
  review?: ReviewSummary;
}

export function MoveList({ game, position, labels = {}, review }: Props) {
  const { run, outcome } = useAction();
  const open = (ply = 0) =>
    run("Opening the game…", async () => {
      const { id } = await call((api) => api.POST("/api/v1/games", upload(new Blob([pgnOf(game, position)]))));
      location.assign(`/games/${id}#${ply}`);
    });
  return (
    <section class="card stack">
      <h2>Moves</h2>
      <p id="moves" class="dim">
        {position.san.flatMap((san, ply) => {
          const label = labels[ply];
          return [
            <span key={ply} class={label} title={label}>
              {ply % 2 ? san : numbered(ply + 1, san)}
              {label && MARKS[label]}
            </span>,
            " ",
          ];
        })}
        {!position.san.length && "None yet."}
      </p>
      {review && (
        <>
          <MarksKey />
          <Moments summary={review} ply={-1} choose={open} />
          <Accuracies summary={review} names={(colour) => (colour === game.colour ? "You" : "The bot")} />
        </>
      )}
      {game.finished && (
        <p>
          <button type="button" onClick={() => open()}>
            Step through the game
          </button>
        </p>
      )}
      {outcome}
    </section>
  );
}

function pgnOf({ colour, rating, resigned }: Game, position: PlayPosition): string {
  const [own, other] = colour === "white" ? ["White", "Black"] : ["Black", "White"];
  const result = resigned ? (colour === "white" ? "0-1" : "1-0") : position.result;
  const tags = { [own]: "You", [other]: "plyprint", [`${other}Elo`]: rating, Result: result };
  const moves = position.san.map((san, ply) => (ply % 2 ? san : `${ply / 2 + 1}. ${san}`));
  return `${Object.entries(tags)
    .map(([name, value]) => `[${name} "${value}"]\n`)
    .join("")}\n${moves.join(" ")} ${result}\n`;
}
