"""Which challenges the bot declines, in the words that Lichess has for it."""

from typing import get_args

from bot.events import Challenge
from bot.settings import BotSettings, BotSpeed

SPEEDS: tuple[str, ...] = get_args(BotSpeed)
MIN_SECONDS = 60  # of base time and 40 increments; in less, one dropped stream would lose the game


def decline_reason(challenge: Challenge, settings: BotSettings) -> str | None:
    """Return Lichess's key for the reason to decline, or None to accept."""
    human = challenge.challenger is None or challenge.challenger.human
    if challenge.variant != "standard":
        return "standard"
    if settings.opponents == ("bots" if human else "humans"):
        return "onlyBot" if human else "noBot"
    if challenge.base is None:
        return "tooSlow"
    if challenge.base + 40 * challenge.increment < MIN_SECONDS:
        return "tooFast"
    if challenge.speed not in settings.speeds:
        asked = SPEEDS.index(challenge.speed) if challenge.speed in SPEEDS else len(SPEEDS)
        ours = [SPEEDS.index(speed) for speed in settings.speeds]
        return "tooFast" if asked < min(ours) else "tooSlow" if asked > max(ours) else "timeControl"
    if settings.modes == ("casual" if challenge.rated else "rated"):
        return settings.modes  # the reason names what to ask for instead
    return None
