"""Runs `plyprint style`, which prints one player's profile as text or JSON."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING

from pydantic_core import to_json
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from games.engine.engines import Engines
from games.engine.stockfish import NoStockfish, find_stockfish
from games.errors import UserError
from games.formats.movetext import move_label
from games.game import UNKNOWN, Side
from insight.card.words import level_text, spoken
from insight.schema.profile import Example, Losses, Profile
from plyprint.cli import terminal
from plyprint.cli.files.sides import collect

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

MAX_REMARKS = 20
MAX_PUZZLES = 3


def print_style(
    sources: list[str],
    names: list[str],
    max_games: int | None,
    as_json: bool,
    engine: bool,
    image: Path | None,
    puzzles: Path | None,
) -> None:
    """Print the profile, and remark on the games that were left out or cut. Raises UserError if none can be used."""
    if puzzles and not engine:
        raise UserError("--puzzles needs the engine")
    if puzzles:
        find_stockfish()
    with terminal.progress_bar() as progress:
        found = collect(sources, names, max_games, progress)
        player, sides, skipped = found.player, list(found.sides.values()), found.skipped
        for note in found.notes[:MAX_REMARKS]:
            terminal.remark(progress, note)
        for game in skipped[:MAX_REMARKS]:
            terminal.remark(progress, f"Left out {game}")
        if len(skipped) > MAX_REMARKS:
            terminal.remark(progress, f"Left out {len(skipped) - MAX_REMARKS} more; --json lists them all")
        if not sides:
            raise UserError(f"none of {player}'s games could be used")
        predictor = terminal.load_predictor(progress)
        with terminal.step(progress, f"Studying {len(sides):,} games"):
            from insight.style.profile import compute_profile

            portrait = compute_profile(predictor, player, sides)
        profile = portrait.profile.model_copy(update={"engine": "missing"})
        try:
            profile = _checked(predictor, profile, sides, progress) if engine else profile
        except NoStockfish as error:
            terminal.remark(progress, f"{error} Without it there are no losses or puzzles.")
    if as_json:
        summary = {
            **profile.model_dump(exclude={"style"}),
            "skipped": [game._asdict() for game in skipped],
            "notes": found.notes,
            "matches": profile.style.masters,
            "confidence": profile.style.confidence,
            "sureness": profile.style.sureness,
            "vector": portrait.vector.tolist(),
        }
        print(to_json(summary).decode())
    else:
        terminal.console().print(Group(*_lines(profile)))
    if image:
        from insight.card.image import draw_card

        image.write_bytes(draw_card(profile))
    if puzzles and profile.puzzles:
        puzzles.write_text(profile.puzzles_pgn, encoding="utf-8")
    elif puzzles:
        terminal.remark(progress, f"These games gave no puzzle, so {puzzles} was not written.")


def _checked(predictor: "Predictor", profile: Profile, sides: Sequence[Side], progress: Progress) -> Profile:
    from insight.style.profile import check_profile, check_side, sides_to_check

    wanted = [(predictor, side) for side in sides_to_check(profile, sides)]
    with closing(Engines()) as engines:
        checked = engines.map(check_side, wanted)
        tables = list(progress.track(checked, len(wanted), description="Stockfish checks the games"))
        with terminal.step(progress, "Looking for puzzles"):
            return engines.run(check_profile, predictor, profile, sides, tables)


def _lines(profile: Profile) -> Iterator[RenderableType]:
    match = profile.style
    games = "1 game" if profile.games == 1 else f"{profile.games:,} games"
    yield _line(f"{profile.player}: {games}, {profile.moves:,} moves", 0, "bold")
    for scale in profile.scales:
        if text := level_text(scale):
            yield _line(f"{text}{f' (games: {scale.games})' * (len(profile.scales) > 1)}")
    yield _heading(f"Nearest masters ({match.sureness})")
    for place, master in enumerate(match.masters, 1):
        yield _line(f"{place}. {master.name}{f' ({master.years})' * bool(master.years)}  {master.similarity:.2f}")
        if place == 1:
            yield from (_line(text, 5) for text in (master.about, *(it.text for it in master.reasons)) if text)
    yield _line(f"With this much play, the first stays in the top three {match.confidence:.0%} of the time.", 2, "dim")
    if profile.sketch:
        yield _heading("At a glance")
        yield from (_line(f"{line.topic}: {line.text}") for line in profile.sketch)
    yield _heading("Habits")
    for trait in profile.traits:
        yield _line(f"{trait.label}: {trait.text}")
        for example in trait.examples[:1]:
            instead = f" rather than {move_label(example.ply, example.instead.san)}" if example.instead else ""
            yield _line(f"such as {move_label(example.ply, example.san)}{instead}{_source(example)}", 4, "dim")
    if not profile.traits:
        yield _line("None stands out from chance in these games.")
    if profile.losses:
        yield from _losses(profile.losses)
    if profile.puzzles:
        yield _heading(f"Retry (puzzles: {len(profile.puzzles)}; --puzzles FILE saves them)")
    for puzzle in profile.puzzles[:MAX_PUZZLES]:
        missed = puzzle.missed
        played, best = (move_label(missed.ply, move.san) for move in (missed, puzzle.solutions[0]))
        yield _line(f"Played {played}{_source(missed)}")
        yield _line(f"{best} was right; {puzzle.found:.0%} at this rating find a sound move", 4, "dim")


def _losses(losses: Losses) -> Iterator[RenderableType]:
    yield _heading("Where the points go")
    for leak in losses.leaks:
        holds = min(leak.holds, 0.99)
        yield _line(f"{leak.text} With the games split at random, it shows in both halves {holds:.0%} of the time.")
    if losses.summary:
        yield _line(losses.summary)
    if not losses.rows:
        return
    yield _line(f"Winning chances lost by a move, in the same positions ({losses.games} games):", 2, "dim")
    table = Table("", "", box=None, pad_edge=False)
    for title in ("Moves", "Player", "Peers", "+200"):
        table.add_column(title, justify="right")
    for row, before in zip(losses.rows, [None, *losses.rows], strict=False):
        group = "" if before and before.group == row.group else row.group
        table.add_row(group, row.name, str(row.moves), *(f"{it:.1%}" for it in (row.loss, row.peers, row.stronger)))
    yield Padding(table, (0, 0, 0, 2), expand=False)


def _source(example: Example) -> str:
    return f"{f' against {spoken(example.opponent)}' * (example.opponent != UNKNOWN)} {example.url}".rstrip()


def _heading(text: str) -> RenderableType:
    return Text(f"\n{text}", "bold")


def _line(text: str, indent: int = 2, style: str = "") -> RenderableType:
    margin = " " * indent
    lines = wrap(
        terminal.printable(text),
        terminal.console().width,
        initial_indent=margin,
        subsequent_indent=f"{margin}  ",
        break_long_words=False,
    )
    return Text("\n".join(lines), style)
