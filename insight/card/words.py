"""The phrases that the terminal and the picture share."""

from insight.schema.match import StyleMatch
from insight.schema.profile import RatingScale


def spoken(name: str) -> str:
    """Return "Tal, Mikhail" as people say it."""
    return " ".join(part.strip() for part in reversed(name.split(",")))


def headline(style: StyleMatch) -> str:
    return "plays most like" if style.sureness in ("a fair guess", "likely") else "is closest to"


def level_text(scale: RatingScale, brief: bool = False) -> str:
    """Return a line such as "Lichess blitz: rated 1650; the moves look like 1700 (probably 1550 to 1850)"."""
    parts = [f"rated {scale.rating}"] if scale.rating else []
    if level := scale.level:
        figure = f"about {level.rating}" if brief else f"{level.rating} (probably {level.low} to {level.high})"
        figure = f"{level.low} or more" if level.or_more else figure
        parts.append(f"the moves look like {figure}{f' on the {level.scale} scale' * (level.scale != scale.name)}")
    return f"{scale.name}: {'; '.join(parts)}" if parts else ""
