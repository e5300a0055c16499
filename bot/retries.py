"""The bot's retry policies: one for each kind of request."""

import logging
import time
from collections.abc import Callable

from redis.exceptions import RedisError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    TryAgain,
    retry_if_exception,
    retry_if_exception_type,
    stop_after_attempt,
    wait_fixed,
    wait_incrementing,
)

from bot.settings import Timing
from games.lichess.client import LichessError, RateLimited, Rejected

TRIES = 3
MAX_GAME_WAIT = 3  # seconds between two tries while a clock runs
MAX_REOPEN = 60  # times the first wait; Lichess allows 30 openings of the event stream in ten minutes

log = logging.getLogger(__name__)

_unless_refused = retry_if_exception(lambda error: isinstance(error, LichessError) and not isinstance(error, Rejected))


def sign_in(timing: Timing) -> AsyncRetrying:
    """Wait for as long as Lichess fails."""
    return AsyncRetrying(
        retry=retry_if_exception_type(LichessError),
        wait=lambda state: _pause_asked(state) or _doubled(timing.reopen, state, 30),
        before_sleep=lambda state: log.warning("The bot cannot sign in yet. %s", _error(state)),
    )


def event_stream(timing: Timing) -> AsyncRetrying:
    """Reopen the event stream for ever, sitting out the pause after a 429."""
    longest = MAX_REOPEN * timing.reopen
    return AsyncRetrying(
        retry=retry_if_exception_type(LichessError),
        wait=_StreamBackoff(timing.reopen, longest, steady=longest, obeys_pause=True),
        before_sleep=lambda state: log.warning("%s Listening again in %.0f s.", _error(state), state.upcoming_sleep),
    )


def game_stream(timing: Timing, game_id: str, max_refusals: Callable[[], int]) -> AsyncRetrying:
    """Reopen a game's stream, even after a bug, until Lichess has refused it `max_refusals()` times in a row."""
    refusals = 0

    def refused_too_often(state: RetryCallState) -> bool:
        nonlocal refusals
        refusals = refusals + 1 if isinstance(_error(state), Rejected) else 0
        return refusals >= max_refusals()

    def log_bug(state: RetryCallState) -> None:
        if not isinstance(_error(state), LichessError | TryAgain):
            log.error("Game %s: its stream could not be followed.", game_id, exc_info=_error(state))

    wait = _StreamBackoff(timing.retry, MAX_GAME_WAIT, steady=5 * timing.retry, obeys_pause=False)
    return AsyncRetrying(wait=wait, stop=refused_too_often, before_sleep=log_bug, reraise=True)


def game_action(timing: Timing, seconds_left: Callable[[], float]) -> AsyncRetrying:
    """Send a move, or an answer to an offer, until Lichess takes or refuses it. Waits shrink with the bot's clock."""

    def wait(state: RetryCallState) -> float:
        # The minute's pause that a 429 asks for would lose the game, so this goes on, more slowly.
        first = timing.retry * (3 if isinstance(_error(state), RateLimited) else 1)
        return max(_doubled(first, state, min(seconds_left() / 60, MAX_GAME_WAIT)), timing.retry)

    return AsyncRetrying(retry=_unless_refused, wait=wait)


def challenge_answer(timing: Timing) -> AsyncRetrying:
    """Try a few times to accept or decline, unless Lichess refuses."""
    return AsyncRetrying(
        retry=_unless_refused, wait=wait_fixed(timing.retry), stop=stop_after_attempt(TRIES), reraise=True
    )


def chat_history(timing: Timing) -> AsyncRetrying:
    """Try a few times to read the chat."""
    wait = wait_incrementing(timing.retry, timing.retry)
    return AsyncRetrying(
        retry=retry_if_exception_type(LichessError), wait=wait, stop=stop_after_attempt(TRIES), reraise=True
    )


def chat_line() -> AsyncRetrying:
    """Say a line again, a few times, only if it surely did not arrive. The next try itself sits out a 429's pause."""
    return AsyncRetrying(retry=retry_if_exception_type(RateLimited), stop=stop_after_attempt(TRIES))


def redis_write() -> AsyncRetrying:
    """Try every second until Redis is back."""
    return AsyncRetrying(retry=retry_if_exception_type(RedisError), wait=wait_fixed(1))


class _StreamBackoff:
    """A wait that doubles after each stream, and falls to a quarter for every `steady` seconds that one lasted."""

    def __init__(self, first: float, longest: float, *, steady: float, obeys_pause: bool) -> None:
        self._first, self._longest, self._steady, self._obeys_pause = first, longest, steady, obeys_pause
        self._next, self._opened_at = first, time.monotonic()

    def __call__(self, state: RetryCallState) -> float:
        steady_spells = int(min((time.monotonic() - self._opened_at) / self._steady, 10))
        wait = max(self._next * 0.25**steady_spells, self._first)
        self._next = min(2 * wait, self._longest)
        wait = max(wait, _pause_asked(state)) if self._obeys_pause else wait
        self._opened_at = time.monotonic() + wait
        return wait


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause_asked(state: RetryCallState) -> float:
    error = _error(state)
    return error.seconds if isinstance(error, RateLimited) else 0


def _doubled(first: float, state: RetryCallState, longest: float) -> float:
    return min(first * 2.0 ** min(state.attempt_number - 1, 30), longest)
