"""Runs `plyprint style`, which prints one player's profile as text or JSON."""

from collections.abc import Iterator

from pydantic_core import to_json
from rich.text import Text

from games.errors import UserError
from games.formats.movetext import move_label
from insight.schema.profile import Profile
from plyprint.cli import terminal
from plyprint.cli.files.sides import collect

MAX_REMARKS = 20


def print_style(source: str, name: str | None, max_games: int | None, as_json: bool) -> None:
    """Print the profile, and remark on the games that were left out or cut. Raises UserError if none can be used."""
    with terminal.progress_bar() as progress:
        found = collect(source, name, max_games, progress)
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
    profile = portrait.profile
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
        terminal.console().print(*_lines(profile), sep="\n")


def _lines(profile: Profile) -> Iterator[Text]:
    def line(text: str, style: str = "") -> Text:
        return Text(terminal.printable(text), style)

    level, match = profile.level, profile.style
    games = "1 game" if profile.games == 1 else f"{profile.games:,} games"
    yield line(f"{profile.player}: {games}, {profile.moves:,} moves", "bold")
    yield line(f"The moves are most like those of a {level.rating} player (80% interval: {level.low} to {level.high}).")
    yield line("")
    yield line(f"Nearest masters ({match.sureness})", "bold")
    width = max((len(master.name) for master in match.masters), default=0)
    for place, master in enumerate(match.masters, 1):
        yield line(f"  {place}. {master.name:<{width}}  {master.similarity:.2f}")
    yield line(f"  With this much play, the first stays in the top three {match.confidence:.0%} of the time.", "dim")
    yield line("")
    yield line("Habits", "bold")
    for trait in profile.traits:
        yield line(f"  {trait.label}: {trait.text}")
        for example in trait.examples[:1]:
            move = move_label(example.ply, example.san)
            yield line(f"    such as {move} against {example.opponent} {example.url}".rstrip(), "dim")
    if not profile.traits:
        yield line("  None stands out from chance yet. More games may show some.")
    if profile.try_next:
        yield line("")
        yield line("Try next", "bold")
        yield line(f"  {profile.try_next}")
