"""Builds a player's profile from many finished games: first with the networks alone, then with the engine."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from games.engine.move_values import ValueEngine
from games.errors import UserError
from games.game import Side
from games.scheduling import checkpoint
from insight.card.examples import habits_of, opening_errors, with_deep_sacrifices, with_examples
from insight.card.leaks import losses_of
from insight.card.level import FIDE, LevelModel, Scale, before_reform, features_of, scale_of
from insight.card.puzzles import as_pgn, puzzles_of
from insight.card.sketch import sketch_of
from insight.card.table import each_position_once, move_table, positions_of
from insight.masters.match import player_match
from insight.masters.space import unit
from insight.repertoire.build import repertoire
from insight.schema.profile import Profile, RatingScale
from insight.style.habits import ENGINE_HABITS, HABITS
from insight.style.traits import clearest, peers_name
from models.features.game_arrays import Array
from models.inference.predictor import Predictor
from models.inference.preference import MAX_MOVES, fit_preference

TABLE_GAMES = 500  # the latest; only the match uses more, so that memory stays bounded
CHECKED_GAMES = 100  # the latest, which the engine sees
LEVEL_GAMES = 5  # a level from fewer is not worth showing
BEYOND_ENGINE = 2400  # a FIDE rating, from which players see further than the shallow searches
GROSS_LOSS = 0.2  # what a move of theirs must lose to be a puzzle


class ProfileResult(NamedTuple):
    profile: Profile
    vector: Array
    preference: Array
    match_prior: list[float]


def latest_first(sides: Sequence[Side]) -> list[Side]:
    """Return the sides that have a move, in the order that the tables' `side` counts in."""
    return sorted((side for side in sides if side.plies), key=lambda side: side.game.date, reverse=True)


def compute_profile(predictor: Predictor, player: str, sides: Sequence[Side]) -> ProfileResult:
    """Return the profile as the networks alone make it. Raises UserError if the player made no move."""
    if not (sides := latest_first(sides)):
        raise UserError(f"{player} made no move in these games")
    vectors, tables, observed, moves = [], [], [], 0
    for encoded in predictor.encode(sides):
        checkpoint()
        vectors.append(predictor.embed(encoded))
        if encoded.moves.sides[0] < TABLE_GAMES:
            tables.append(move_table(predictor, encoded))
        if moves < MAX_MOVES:
            observed.append(encoded.observed())
        moves += len(encoded.rows)
    table, vector, rated = np.concatenate(tables), np.concatenate(vectors), _is_rated(sides)
    match, model = player_match(player, sides, vector, predictor.folder), LevelModel.load(predictor.folder)
    scales = _scales(model, sides, table)
    profile = Profile(
        player=player,
        games=len(sides),
        moves=moves,
        style=match.style,
        level=scales[0].level,
        scales=_shown(scales),
        sketch=sketch_of(sides, table, peers_name(rated), checked=False),
        traits=[with_examples(trait, table, sides) for trait in habits_of(table, HABITS, rated)],
        repertoire=repertoire(sides[:TABLE_GAMES]),
        place=match.place,
        weights=predictor.weights_id,
    )
    weights = np.minimum([len(side.plies) / 20 for side in sides], 1)  # a short game says less about its player
    preference = fit_preference(observed, predictor.move_net.taste_prior)
    return ProfileResult(profile, unit(weights @ vector).astype(np.float32), preference, match.prior)


def sides_to_check(profile: Profile, sides: Sequence[Side]) -> list[Side]:
    """Return the sides for `check_side`, with the ratings that the player is compared at.

    Where a game gives none, that is the player's usual one on its scale, or else their level.
    """
    usual = {it.name: it.rating or (it.level or profile.level).rating for it in profile.scales}
    found = []
    for side in latest_first(sides)[:CHECKED_GAMES]:
        game = side.game
        own = side.player.rating or round(usual.get(scale_of(game).name, profile.level.rating), -2)
        white, black = (it.model_copy(update={"rating": before_reform(game, it.rating or own)}) for it in game.players)
        found.append(Side(game.model_copy(update={"white": white, "black": black}), side.colour))
    return found


def check_side(engine: ValueEngine, predictor: Predictor, side: Side) -> Array:
    """Return the move table of one side, with the engine's values. It takes about a third of a second."""
    (encoded,) = predictor.encode([side])
    table = move_table(predictor, encoded, [engine.move_values(position) for position in positions_of(side)])
    return with_deep_sacrifices(engine, table, side)


def check_profile(
    engine: ValueEngine, predictor: Predictor, profile: Profile, sides: Sequence[Side], tables: Sequence[Array]
) -> Profile:
    """Return the profile with all that needs the engine. `tables` are `check_side`'s, of `sides_to_check`."""
    sides, checked, table = latest_first(sides), sides_to_check(profile, sides), np.concatenate(tables)
    table["side"] = np.repeat(np.arange(len(tables)), [len(rows) for rows in tables])
    found = {scale.name: scale for scale in _scales(LevelModel.load(predictor.folder), sides, table)}
    scales = [
        it.model_copy(update={"level": new.level}) if (new := found.get(it.name)) and new.games >= LEVEL_GAMES else it
        for it in profile.scales
    ] or list(found.values())
    level, rated = scales[0].level or profile.level, _is_rated(sides)
    beyond_engine = level.scale == FIDE and (scales[0].rating or level.high) >= BEYOND_ENGINE
    peers = "players of this rating" if rated else "players of this level"
    new_traits = habits_of(table, ENGINE_HABITS[: 1 if beyond_engine else None], rated)
    traits = clearest([*(trait for trait in profile.traits if trait.key in {it.key for it in HABITS}), *new_traits])
    losses, puzzles = (
        losses_of(each_position_once(table), peers, beyond_engine),
        puzzles_of(engine, predictor, table, checked),
    )
    puzzles = [puzzle for puzzle in puzzles if not beyond_engine or puzzle.loss >= GROSS_LOSS]
    return profile.model_copy(
        update={
            "engine": "done",
            "level": level,
            "scales": _shown(scales),
            "sketch": sketch_of(sides, table, peers, checked=True, judged=not beyond_engine),
            "traits": [with_examples(trait, table, sides, engine) for trait in traits],
            "repertoire": repertoire(sides[:TABLE_GAMES], opening_errors(engine, table, checked)),
            "losses": losses,
            "try_next": losses.leaks[0].text if losses and losses.leaks else None,
            "puzzles": puzzles,
            "puzzles_pgn": as_pgn(profile.player, puzzles),
        }
    )


def _is_rated(sides: Sequence[Side]) -> bool:
    return 2 * sum(bool(side.player.rating) for side in sides) > len(sides)


def _scales(model: LevelModel, sides: Sequence[Side], table: Array) -> list[RatingScale]:
    """Return each scale that the table has games on, from the one with most."""
    numbers: dict[Scale, list[int]] = defaultdict(list)
    for number in np.unique(table["side"]).tolist():
        numbers[scale_of(sides[number].game)].append(number)
    scales = []
    for scale, each in sorted(numbers.items(), key=lambda item: -len(item[1])):
        rows, date = table[np.isin(table["side"], each)], sides[each[len(each) // 2]].game.date
        ratings = [rating for number in each if (rating := sides[number].player.rating)]
        level = model.level(features_of(rows), len(rows), scale.fitted, date)
        rating = round(median(ratings)) if ratings else None
        scales.append(RatingScale(name=scale.name, games=len(each), rating=rating, level=level))
    return scales


def _shown(scales: Sequence[RatingScale]) -> list[RatingScale]:
    """Leave out a level from too few games, and a master's: among masters, the moves do not tell the rating."""

    def is_master(scale: RatingScale) -> bool:
        return bool(scale.level and scale.level.scale == FIDE) and (scale.rating or 0) >= BEYOND_ENGINE

    return [it.model_copy(update={"level": None}) if it.games < LEVEL_GAMES or is_master(it) else it for it in scales]
