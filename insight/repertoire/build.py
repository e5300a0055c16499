"""Sorts a player's games into their main opening lines. It does not import torch."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import Literal

import chess

from games.eco import Opening, in_table, last_named
from games.game import Side
from insight.repertoire.tree import PLIES, OpeningTree, Path, results, variation
from insight.review.labels import ERRORS
from insight.schema.repertoire import ColourRepertoire, Repertoire, RepertoireLine, Slip

MAX_LINES = 6
MIN_GAMES = 2
OWN_LINE_GAMES, OWN_LINE_SHARE = 3, 0.06  # of a colour's games, for a variation to stand apart from its family
MIN_LOSS = 0.075  # less than this, by a short search in an opening, is a matter of taste
AGREEING = 0.25  # the share of a line's games that follow its main line to the end

Losses = Mapping[int, tuple[float, str]]  # by ply: the winning chances that the move lost, and the best move


def repertoire(sides: Sequence[Side], losses: Sequence[Losses] = ()) -> Repertoire:
    """Return the repertoire. Its slips come from `losses`, which are those of the first so many sides."""
    white, black = (_colour(OpeningTree.of(sides, colour), losses) for colour in (0, 1))
    return Repertoire(white=white, black=black)


def _colour(tree: OpeningTree, losses: Sequence[Losses]) -> ColourRepertoire:
    named = [(path, opening) for path in tree.paths if (opening := last_named(path.epds))]
    counts = Counter(opening.variation for _, opening in named)
    enough = max(OWN_LINE_GAMES, OWN_LINE_SHARE * len(named))
    groups: dict[str, list[tuple[Path, Opening]]] = defaultdict(list)
    for path, opening in named:
        groups[opening.variation if counts[opening.variation] >= enough else opening.family].append((path, opening))
    lines = []
    for name, group in sorted(groups.items(), key=lambda item: -len(item[1]))[:MAX_LINES]:
        if len(group) < MIN_GAMES:
            break
        paths, codes = [path for path, _ in group], sorted({opening.eco for _, opening in group})
        main = variation(_main_line(paths, name))
        if len(variations := {opening.variation for _, opening in group}) == 1 and name not in variations:
            (name,) = variations
        elif any(other.startswith(f"{name}:") for other in groups):
            name += ", other lines"
        new_from = median_low(_first_new_ply(tree, path) for path in paths)
        lines.append(
            RepertoireLine(
                name=name,
                eco=f"{codes[0]}–{codes[-1]}" if len(codes) > 1 else codes[0],
                results=results(paths),
                main=main,
                new_from=new_from // 2 + 1 if new_from < PLIES else None,
                slip=_slip(tree, paths, losses),
            )
        )
    return ColourRepertoire(results=results(tree.paths), lines=lines)


def _main_line(paths: Sequence[Path], name: str) -> tuple[str, ...]:
    """Return the most typical game's moves for as long as enough others agree, and at least until it has this name."""
    tree = OpeningTree(paths)
    counts = [[len(tree.through(epd)) for epd in path.epds] for path in paths]
    typical, shared = max(zip(paths, counts, strict=True), key=lambda pair: sum(count - 1 for count in pair[1]))
    end = max(ply for ply, count in enumerate(shared) if count >= max(MIN_GAMES, AGREEING * len(paths)))
    while not ((opening := last_named(typical.epds[: end + 1])) and name in (opening.family, opening.variation)):
        end += 1
    return typical.moves[:end]


def _first_new_ply(tree: OpeningTree, path: Path) -> int:
    """Return the ply that leaves the last position that is in the table or in another game of the player's."""
    return max(ply for ply, epd in enumerate(path.epds) if not ply or in_table(epd) or len(tree.through(epd)) > 1)


def _slip(tree: OpeningTree, paths: Sequence[Path], losses: Sequence[Losses]) -> Slip | None:
    """Return the error that cost most. One that was made again comes before any that was made once."""
    made: dict[tuple[str, str], tuple[Path, int, float, str]] = {}
    for path in paths:
        for ply, (loss, best) in losses[path.number].items() if path.number < len(losses) else ():
            if ply < len(path.moves) and loss >= MIN_LOSS:
                made.setdefault((path.epds[ply], path.moves[ply]), (path, ply, loss, best))
    slips = []
    for (epd, uci), (path, ply, loss, best) in made.items():
        played = tree.moves_at(epd)
        # A short search dislikes many a respectable gambit, and a single inaccuracy is no habit.
        if loss < ERRORS["mistake"] and (played[uci] < MIN_GAMES or in_table(path.epds[ply + 1])):
            continue
        before = variation(path.moves[:ply])
        san, best_san = (chess.Board(before.fen).san(chess.Move.from_uci(it)) for it in (uci, best))
        slips.append(
            Slip(
                before=before,
                uci=uci,
                san=san,
                best_uci=best,
                best_san=best_san,
                label=_label(loss),
                loss=round(loss, 3),
                times=played[uci],
                reached=played.total(),
            )
        )
    # An early error is one that they may well meet again.
    return max(slips, key=lambda it: (it.times > 1, it.times * it.loss / (len(it.before.uci) + 4)), default=None)


def _label(loss: float) -> Literal["inaccuracy", "mistake", "blunder"]:
    return "blunder" if loss >= ERRORS["blunder"] else "mistake" if loss >= ERRORS["mistake"] else "inaccuracy"
