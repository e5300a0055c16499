// The board, and the ways to make a move on it.
import type { Key } from "@lichess-org/chessground/types";
import { Chess } from "chessops/chess";
import { makeFen, parseFen } from "chessops/fen";
import { parseUci } from "chessops/util";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PlayPosition } from "../../api/types";
import { sanOf } from "../../shared/odds";
import { toMove } from "../../shared/plies";
import { spoken } from "../../shared/words";
import { Board, squares, submitting, textOf } from "../parts";
import { type Game, ownMoves } from "./game";

const PIECES = { q: "Queen", r: "Rook", b: "Bishop", n: "Knight" };

interface Props {
  game: Game;
  position: PlayPosition;
  /** The game that the server is being asked to accept. */
  awaited?: Game;
  advance: (next: Game) => void;
  resign: () => void;
}

export function Table({ game, position, awaited, advance, resign }: Props) {
  const [promoting, setPromoting] = useState<string>(); // the pawn's two squares
  const [illegal, setIllegal] = useState<string>();
  const queen = useRef<HTMLButtonElement>(null);
  useEffect(() => queen.current?.focus(), [promoting]);
  useEffect(() => setPromoting(undefined), [position]);
  const legal = awaited || game.finished ? [] : position.legal;

  function play(uci: string) {
    const lacksPiece = legal.includes(`${uci}q`);
    setIllegal(undefined);
    setPromoting(lacksPiece ? uci : undefined);
    if (!lacksPiece) advance({ ...game, moves: [...game.moves, uci] });
  }
  const latestPlay = useRef(play); // chessground keeps its handler until the position changes
  latestPlay.current = play;

  const type = submitting((fields, form) => {
    if (!legal.length) return;
    const typed = textOf(fields, "move");
    const uci = moveNamed(typed, position);
    if (!uci) return setIllegal(typed);
    form.reset();
    play(uci);
  });

  const dests = new Map<Key, Key[]>();
  for (const [from, to] of legal.map((uci) => squares(uci) as [Key, Key]))
    dests.set(from, [...(dests.get(from) ?? []), to]);
  // The person's move is on the board while the bot thinks.
  const own =
    awaited?.seed === game.seed && awaited.moves.length > game.moves.length ? awaited.moves.at(-1) : undefined;
  const shown = own ? after(position.fen, own) : position;
  const idle = Boolean(awaited || game.finished) || ownMoves(game) === 0;
  return (
    <div class="stack">
      <Board
        label="The board. You can also type your moves below."
        config={{
          fen: shown.fen,
          orientation: game.colour,
          turnColor: toMove(game.moves.length + (own ? 1 : 0)),
          check: shown.check,
          lastMove: squares(own ?? game.moves.at(-1)),
          movable: {
            free: false,
            color: legal.length && !promoting ? game.colour : undefined,
            dests,
            events: { after: (from, to) => latestPlay.current(from + to) },
          },
        }}
      >
        {promoting && (
          <fieldset id="promotion" class="card row" aria-label="Promote to">
            {Object.entries(PIECES).map(([letter, piece]) => (
              <button
                key={letter}
                ref={letter === "q" ? queen : undefined}
                type="button"
                onClick={() => play(promoting + letter)}
              >
                {piece}
              </button>
            ))}
            <button type="button" onClick={() => setPromoting(undefined)}>
              Cancel
            </button>
          </fieldset>
        )}
      </Board>
      <div class="card stack">
        <p id="status" role="status">
          {awaited
            ? "The bot is thinking…"
            : illegal === undefined
              ? status(game, position)
              : `“${illegal}” is not a legal move here.`}
        </p>
        <form class="row" onSubmit={type}>
          <input
            id="move"
            name="move"
            aria-label="Type a move"
            placeholder="Or type: Nf3"
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
          <button type="button" disabled={idle} onClick={() => advance({ ...game, moves: game.moves.slice(0, -2) })}>
            Take back
          </button>
          <button type="button" disabled={idle} onClick={resign}>
            Resign
          </button>
        </form>
      </div>
    </div>
  );
}

/** The legal move that a typed text names, in SAN or UCI. A promotion without its piece gives the two squares alone. */
function moveNamed(typed: string, { fen, legal }: PlayPosition): string | undefined {
  const bare = (text: string) => text.replace(/[x+#=!?\s-]/g, "").replaceAll("0", "O");
  const names = legal.flatMap((uci) =>
    [uci, bare(sanOf(fen, uci))].flatMap((name) => [
      { name, uci },
      ...(uci.length > 4 ? [{ name: name.slice(0, -1), uci: uci.slice(0, 4) }] : []),
    ]),
  );
  const named = (fold: (text: string) => string) => names.find(({ name }) => fold(name) === fold(bare(typed)))?.uci;
  return named((text) => text) ?? named((text) => text.toLowerCase());
}

function after(fen: string, uci: string) {
  const [position, move] = [Chess.fromSetup(parseFen(fen).unwrap()).unwrap(), parseUci(uci)];
  if (move) position.play(move);
  return { fen: makeFen(position.toSetup()), check: position.isCheck() };
}

function status(game: Game, { ending, result, san }: PlayPosition): string {
  if (game.resigned) return "You resigned.";
  if (ending === "checkmate")
    return `Checkmate: ${(result === "1-0") === (game.colour === "white") ? "you win" : "the bot wins"}.`;
  if (ending) return `Drawn by ${ending}.`;
  const style = game.mirror
    ? `, as the mirror of ${spoken(game.mirror.name ?? "")}`
    : `, in the style of ${game.master}`;
  const bot = `${game.rating}${game.mirror || game.master ? style : ""}`;
  return `${san.length ? `The bot (${bot}) played ${san.at(-1)}.` : `The bot plays like a ${bot}.`} Your move.`;
}
