"""The words that explain a report. Each report stores its own, so a later release does not change what it says."""

from collections.abc import Mapping

from fairplay.report.schema import MIN_GAMES, MIN_POSITIONS, Trigger, Wording

STATUS_WORDS = {"review": "Review", "nothing_unusual": "Nothing unusual", "too_little_data": "Too little data"}
TEST_WORDS: dict[Trigger, str] = {
    "likelihood": "Score",
    "regan": "Regan",
    "same_player": "Same player",
    "think_time": "Think time",
}

_CAUTION = (
    "“Review” is evidence for a person to weigh, never a verdict. A rating that is too low, deep preparation or a fine"
    " day can all raise a score. “Nothing unusual” does not prove fair play. Hear the player before you act, and do not"
    " publish this report."
)
# Reports of releases up to 0.3.0 hold no wording, and were shown with this.
_FIRST_TERMS = {
    "z": "Standard deviations above honest players of that rating and time control. About 1 honest player in 44 passes"
    " +2, and 1 in 740 passes +3.",
    "Score": "The likelihood test. An engine move that people rarely find weighs much, and an obvious one nothing."
    " Outliers are searched again more deeply, and their score is the mean of the two.",
    "Regan": "Move match, equal value and scaled loss under Regan and Haworth's model, and the three combined. For"
    " outliers, the combined z is the mean of the two searches.",
    "IPR": "The Intrinsic Performance Rating: the rating that the moves alone show.",
    "Same player": "How much the style differs from the account's own earlier games.",
    "Think time": "People think longer in harder positions. A high z means that this player did not.",
    "Minimum": "3 games and 60 positions. Positions count from move 9 to 60, unless repeated or decided.",
}


def wording_now() -> Wording:
    """Return the wording of a report that is made now."""
    terms = {
        "Score": "It weighs how much likelier each move was for an engine user than for an honest player of that"
        " rating, allowing for help in runs, at scattered moves or for whole games. An engine move that people"
        " rarely find weighs much, and an obvious one nothing. Whoever stands out in screening is searched again more"
        " deeply, and that score decides. It is never more than 2 under the screening's.",
        "Regan": "Move match, equal value and scaled loss under Regan and Haworth's model, and the three combined. They"
        " are shown for comparison, are not corrected for the field, and decide nothing.",
        "Minimum": f"{MIN_GAMES} games and {MIN_POSITIONS} positions. Positions count from move 9 to 60, unless"
        " repeated or decided.",
        "T1, T2, T3": "The share of moves among the engine's first one, two or three, where there was a real choice.",
        "The field": "An event's own players are its best control. If enough of them are tested, every score is"
        " corrected for how the field scores as a whole. The correction is bounded, so that a field with many"
        " assisted players still shows them.",
        "Time control": "Online games are judged at their own. Games over the board are all judged as classical ones,"
        " which expect the most of a player.",
    }
    return Wording(caution=_CAUTION, terms=_FIRST_TERMS | terms, engine="one thread, a hash cleared for each position")


def first_wording() -> Wording:
    """Return the wording of a report that stores none."""
    return Wording(caution=_CAUTION, terms=_FIRST_TERMS, engine="one thread, a 1 MB hash cleared for each position")


def progress_of(search: object, done: int, total: int) -> str:
    """Return how far the deep search of a player has got. Screening, whose search is None, is too quick to tell of."""
    return f"Deep search: {done} of {total} positions" if search else ""


def counted(counts: Mapping[str, int]) -> str:
    """Return reasons with their counts as a list in a sentence."""
    return "; ".join(f"{reason}: {count}" for reason, count in counts.items()) or "none"


def signed(z: float | None, digits: int = 2) -> str:
    """Return a score to the hundredth at which it is compared with its threshold."""
    return "–" if z is None else f"{round(z, digits) + 0:+.{digits}f}".replace("-", "−")


def chance(probability: float) -> str:
    """Return a percentage that never reads as impossible or as certain."""
    if probability < 0.001:
        return "under 0.1%"
    return "over 99%" if probability > 0.99 else f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"
