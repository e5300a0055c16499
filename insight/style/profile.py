"""Builds a player's profile from many finished games."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess
import numpy as np

from games.errors import UserError
from games.game import Side
from insight.live.rating_probs import RatingProbs, tallies
from insight.schema.profile import Example, Profile
from insight.style.gallery import GAME_MOVES, Gallery, unit
from insight.style.habits import HABITS
from insight.style.tally import LEVELS, TALLY, Tally
from insight.style.traits import how_often, traits
from models.features.game_arrays import Array
from models.inference.predictor import EncodedMoves, Predictor
from models.inference.preference import MAX_MOVES, ObservedMoves, fit_preference

STRONGER_BY = 400
_EXAMPLES = 3
_FIRST_EXAMPLE_PLY = 8  # the same opening move three times over shows little


class ProfileResult(NamedTuple):
    profile: Profile
    vector: Array
    preference: Array


class _HabitExample(NamedTuple):
    """A move that showed a habit, or avoided it, against the model's expectation."""

    strength: float
    side: int
    ply: int
    p: float


class _Sums:
    """Accumulates what a profile needs from batches of moves, in bounded memory."""

    def __init__(self, size: int) -> None:
        self.vector, self.tally = np.zeros(size), np.zeros(TALLY)
        self.rates = np.zeros((len(LEVELS), len(HABITS)))
        self.examples: dict[tuple[int, bool], list[_HabitExample]] = defaultdict(list)
        self.observed: list[ObservedMoves] = []
        self.moves = 0

    def add(self, predictor: Predictor, encoded: EncodedMoves) -> None:
        rating_probs = RatingProbs.of(encoded.policy, encoded.context)
        probs, shows = rating_probs.odds[encoded.rows], rating_probs.shows[encoded.rows]
        rates = rating_probs.own_rates()
        self.vector += _game_weight(encoded.moves.counts) @ predictor.embed(encoded)
        self.tally += tallies(probs, shows, rates).sum(0)
        self.rates += rating_probs.level_rates().sum(0)
        if self.moves < MAX_MOVES:
            self.observed.append(encoded.observed())
        self.moves += len(probs)
        # A move that nobody would play is more often a slip than a habit.
        games, plies = encoded.moves.games, encoded.moves.plies
        gaps = (shows - rates) * ((probs[:, 0] > 0.03) & (plies >= _FIRST_EXAMPLE_PLY))[:, None]
        for often, strengths in ((True, gaps), (False, -gaps)):
            for habit, at in enumerate(strengths.argmax(0).tolist()):
                if (strength := float(strengths[at, habit])) > 0.2:
                    example = _HabitExample(strength, int(games[at]), int(plies[at]), float(probs[at, 0]))
                    self.examples[habit, often] = sorted([*self.examples[habit, often], example])[-_EXAMPLES:]


def _game_weight(moves: Array) -> Array:
    """Weigh games by their number of moves, since a short game says less about its player."""
    return np.minimum(moves / 20, 1)


def compute_profile(
    predictor: Predictor, player: str, sides: Sequence[Side], advance: Callable[[int], None] = lambda _games: None
) -> ProfileResult:
    """Return the profile, unit style vector and preference. Raises UserError if the player made no move."""
    sides = [side for side in sides if side.plies]
    if not sides:
        raise UserError(f"{player} made no move in these games")
    gallery, sums = Gallery.load(predictor.folder), _Sums(predictor.style_net.config.size)
    for encoded in predictor.encode(sides):
        sums.add(predictor, encoded)
        advance(len(encoded.moves.sides))
    counts = np.array([len(side.plies) for side in sides])
    mean, tally = (sums.vector / _game_weight(counts).sum()).astype(np.float32), Tally.of(sums.tally)
    ratings = [side.player.rating for side in sides if side.player.rating]
    found = traits(tally, rated=2 * len(ratings) > len(sides))
    for trait in found:
        examples = sums.examples.get(([habit.key for habit in HABITS].index(trait.key), trait.z > 0), [])
        trait.examples = [_example(sides[example.side], example) for example in reversed(examples)]
    masters, similarities = gallery.nearest(mean[None])
    level = gallery.header.level.level(tally.log_likelihoods, sums.moves)
    profile = Profile(
        player=player,
        games=len(sides),
        moves=sums.moves,
        style=gallery.match(masters[0], similarities[0], int(counts.clip(max=GAME_MOVES).sum())),
        level=level,
        traits=found,
        try_next=_try_next(tally, sums.rates, max(float(np.median(ratings or [0])), level.rating)),
        place=gallery.place(player, mean),
        weights=predictor.weights_id,
    )
    return ProfileResult(profile, unit(mean), fit_preference(sums.observed, predictor.move_net.taste_prior))


def _try_next(tally: Tally, rates: Array, rating: float) -> str | None:
    """Suggest the habit that changes with rating in which this player is furthest from stronger players."""
    stronger = min(100 * round((rating + STRONGER_BY) / 100), LEVELS[-1])
    if stronger < rating + STRONGER_BY / 2:
        return None
    now, then = (np.array([np.interp(level, LEVELS, column) for column in rates.T]) for level in (rating, stronger))
    trend = np.sign(then - now) * (abs(then - now) > 0.03 * now)
    gaps = trend * (then - tally.observed) / np.sqrt(tally.variance.clip(1)) * (tally.observed > 0)
    best = int(gaps.argmax())
    if gaps[best] < 2:
        return None
    change, theirs = "more" if trend[best] > 0 else "less", how_often(then[best], tally.observed[best])
    return f"Try {HABITS[best].doing} {change} often: in the same positions, players rated {stronger} do it {theirs}."


def _example(side: Side, example: _HabitExample) -> Example:
    game, board = side.game, chess.Board()
    for uci in game.moves[: example.ply]:
        board.push_uci(uci)
    uci, opponent = game.moves[example.ply], game.players[1 - side.colour].name
    san, p = board.san(chess.Move.from_uci(uci)), round(example.p, 4)
    return Example(fen=board.fen(), uci=uci, san=san, ply=example.ply, p=p, opponent=opponent, url=game.url)
