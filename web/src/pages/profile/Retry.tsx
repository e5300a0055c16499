// The player's own findable misses, as puzzles on a board.
import { Chess, normalizeMove } from "chessops/chess";
import { chessgroundDests } from "chessops/compat";
import { parseFen } from "chessops/fen";
import { makeSan, parseSan } from "chessops/san";
import type { Move, Role } from "chessops/types";
import { parseUci, squareRank } from "chessops/util";
import { useRef, useState } from "preact/hooks";
import type { Profile } from "../../api/types";
import { Arrows } from "../../components/boards";
import { FromGame } from "../../components/card";
import { toMove } from "../../shared/plies";
import { capital, numbered, percent } from "../../shared/words";
import { Board, squares, submitting, textOf } from "../parts";

type Puzzle = Profile["puzzles"][number];
type Outcome = "solved" | "shown";

const PROMOTIONS: Role[] = ["queen", "rook", "bishop", "knight"];

export function Retry({ profile: { puzzles, puzzles_pgn } }: { profile: Profile }) {
  const [at, setAt] = useState(0);
  const [outcomes, setOutcomes] = useState<Record<number, Outcome>>({});
  const puzzle = puzzles[at];
  return (
    <section id="retry" class="card stack">
      <div class="row spread">
        <h2>Retry</h2>
        {puzzle && (
          <a href={`data:application/x-chess-pgn,${encodeURIComponent(puzzles_pgn)}`} download="retry.pgn">
            Download as PGN, for a Lichess study
          </a>
        )}
      </div>
      {puzzle ? (
        <>
          <p class="dim small">Misses from these games that most players rated 200 more would not have made.</p>
          <div class="row numbers">
            {puzzles.map(({ missed }, index) => (
              <button
                key={missed.fen}
                type="button"
                class={outcomes[index]}
                aria-label={`Puzzle ${index + 1} ${outcomes[index] ?? ""}`}
                aria-current={index === at}
                onClick={() => setAt(index)}
              >
                {outcomes[index] === "solved" ? "✓" : index + 1}
              </button>
            ))}
          </div>
          <Attempt
            key={at}
            puzzle={puzzle}
            outcome={outcomes[at]}
            end={(outcome) => setOutcomes({ ...outcomes, [at]: outcome })}
            next={at + 1 < puzzles.length ? () => setAt(at + 1) : undefined}
          />
        </>
      ) : (
        <p class="dim">These games have no clear miss that most players rated 200 more would have avoided.</p>
      )}
    </section>
  );
}

interface AttemptProps {
  puzzle: Puzzle;
  outcome?: Outcome;
  end: (outcome: Outcome) => void;
  next?: () => void;
}

function Attempt({ puzzle, outcome, end, next }: AttemptProps) {
  const { missed, solutions } = puzzle;
  const [tries, setTries] = useState<string[]>([]); // what was said of each wrong move
  const [promoting, setPromoting] = useState<Move>();
  const position = Chess.fromSetup(parseFen(missed.fen).unwrap()).unwrap();
  const colour = toMove(missed.ply);
  const label = (san: string) => numbered(missed.ply + 1, san);
  const line = (moves: string[]) =>
    moves.map((san, n) => (n && (missed.ply + n) % 2 ? san : numbered(missed.ply + n + 1, san))).join(" ");

  function play(move?: Move) {
    setPromoting(undefined);
    if (!move || !("from" in move)) return setTries([...tries, "That is not a legal move here."]);
    const onLastRank = [0, 7].includes(squareRank(move.to));
    if (position.board.pawn.has(move.from) && onLastRank && !move.promotion) return setPromoting(move);
    const san = makeSan(position, normalizeMove(position, move));
    if (solutions.some((solution) => solution.san === san)) return end("solved");
    const verdict = san === missed.san ? "is the move that was played" : "is not it";
    setTries([...tries, `${label(san)} ${verdict}. Try again.`]);
  }
  const latestPlay = useRef(play); // chessground keeps its handler until the position changes
  latestPlay.current = play;
  const type = submitting((fields, form) => {
    play(parseSan(position, textOf(fields, "move").replaceAll("0", "O")));
    form.reset();
  });

  const { found, found_stronger } = puzzle;
  const stronger = found_stronger > found + 0.01 ? `, and ${percent(found_stronger)} of those rated 200 more` : "";
  const others = solutions.slice(1).map(({ san }) => label(san));
  return (
    <>
      <Board
        label={`${capital(colour)} to move. You can also type a move below.`}
        config={{
          fen: `${missed.fen} ${tries.length}`, // each try changes it, so that the piece goes back
          orientation: colour,
          turnColor: colour,
          check: position.isCheck(),
          lastMove: squares(puzzle.last_move),
          movable: {
            free: false,
            color: outcome || promoting ? undefined : colour,
            dests: chessgroundDests(position),
            events: { after: (from, to) => latestPlay.current(parseUci(from + to)) },
          },
        }}
      >
        {outcome && (
          <Arrows
            moves={[...solutions, missed].map(({ uci }) => ({ uci, p: 0.6 }))}
            played={missed.uci}
            orientation={colour}
          />
        )}
      </Board>
      {outcome ? (
        <div class="stack" role="status">
          <p>
            <b>{outcome === "solved" ? "Right." : "The answer:"}</b> <span class="solution">{line(puzzle.line)}</span>
            {others.length > 0 && `. ${others.join(" or ")} is sound too`}. In a game, {percent(found)} of players of
            this rating find {others.length ? "one of them" : "it"}
            {stronger}.
          </p>
          <p>
            The move played <FromGame {...missed} /> gave up {percent(puzzle.loss)} in winning chances:{" "}
            <span class="missed">{line(puzzle.refutation)}</span>.
          </p>
        </div>
      ) : (
        <p role="status">
          <b>{capital(colour)} to move.</b> {tries.at(-1) ?? `Find a better move than ${label(missed.san)}.`}
        </p>
      )}
      <form class="row" onSubmit={type}>
        {promoting
          ? PROMOTIONS.map((promotion) => (
              <button key={promotion} type="button" onClick={() => play({ ...promoting, promotion })}>
                {capital(promotion)}
              </button>
            ))
          : !outcome && (
              <>
                <input name="move" aria-label="Type a move" placeholder="Or type: Nf3" size={11} autocomplete="off" />
                <button type="button" onClick={() => end("shown")}>
                  Show the answer
                </button>
              </>
            )}
        {outcome && next && (
          <button type="button" class="primary" onClick={next}>
            Next puzzle
          </button>
        )}
      </form>
    </>
  );
}
