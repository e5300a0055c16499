"""The table from which a card is made: a row for each of the player's moves, beside what their peers do there."""

from collections.abc import Sequence
from functools import cache

import chess
import numpy as np

from games.engine.move_values import MoveValues
from games.engine.stockfish import winning_chances
from games.game import Side
from insight.card import level
from insight.review.judge import STRONGER
from insight.review.labels import SOUND, shallow_values
from insight.style.habits import BY_KEY, Features
from insight.style.tally import LEVELS
from models.features.game_arrays import SITES, Array
from models.features.move_codes import UCI
from models.features.move_features import NAMES
from models.inference.predictor import EncodedMoves, Predictor
from models.nets.move_net import PlayerContext

KEYS = list(BY_KEY)  # the habits' columns
FIRST_PLY = 8  # earlier moves are a choice of opening
OPENING_PLIES = 24
ENDGAME_MATERIAL = 26  # of both sides, without pawns: two rooks and a minor piece each
_COLUMN = {name: column for column, name in enumerate(NAMES)}
_HASH = np.random.default_rng(0).integers(2**63, size=12, dtype=np.uint64) * np.uint64(2) + np.uint64(1)

MOVE = np.dtype(
    [
        ("side", "i4"),
        ("ply", "i2"),
        ("position", "u8"),  # a hash
        ("endgame", "?"),
        ("in_check", "?"),
        ("threatened", "?"),
        ("time_left", "f4"),  # as a share of the starting time
        ("p", "f4"),
        ("attacks", "?"),
        ("attack_rate", "f4"),  # each rate is the peers' chance of such a move
        ("shows", "?", len(KEYS)),
        ("rates", "f4", len(KEYS)),
        ("instead", "u2", len(KEYS)),  # the likeliest sound move that differs from the one played in this habit
        ("instead_p", "f2", len(KEYS)),
        ("level", "f4", level.COLUMNS),
        # Without an engine, the rest goes by material alone.
        ("score", "f4"),  # the winning chances before the move
        ("best", "u2"),
        ("forcing", "?"),  # the best move is a check, a capture or a threat
        ("sound_moves", "u1"),
        ("loss", "f4"),
        ("peers", "f4"),  # their mean loss
        ("stronger", "f4"),
        ("found", "f4"),  # the peers' chance of a sound move
        ("found_stronger", "f4"),
    ]
)


def move_table(predictor: Predictor, encoded: EncodedMoves, values: Sequence[MoveValues] | None = None) -> Array:
    """Return a MOVE for each of these moves. `values` are the engine's, one for each position."""
    arrays, games, plies = encoded.arrays, encoded.moves.games, encoded.moves.plies
    policy, played, context = encoded.policy, encoded.rows, _contexts(encoded.context)
    positions, firsts, owner = policy.positions, policy.positions.offsets[:-1], policy.positions.owner

    def total(rows: Array) -> Array:
        return np.add.reduceat(rows, firsts)

    def most(rows: Array) -> Array:
        return np.maximum.reduceat(rows, firsts)

    column: Features = cache(lambda name: positions.features[:, _COLUMN[name]].copy())
    log_probs = network = policy.log_probs(context)
    if values is None:
        scores = 1 / (1 + np.exp(-1.5 * (column("lead") + column("settled"))))  # a pawn is worth about 9%
    else:
        log_probs = predictor.head.correct(policy, context, network, values)
        shallow = [shallow_values(found) for found in values]
        rows = zip(owner.tolist(), positions.codes.tolist(), strict=True)
        scores = np.array([winning_chances(shallow[position][UCI[code]]) for position, code in rows])
    probs, losses = np.exp(log_probs), most(scores)[owner] - scores
    judged = {"loss": losses, "safe_score": most(scores * (column("settled_loses") == 0))[owner]}
    feature: Features = lambda name: judged[name] if name in judged else column(name)  # noqa: E731
    shows = np.array([habit.counts(feature) for habit in BY_KEY.values()], bool).T
    attacks = shows[:, [KEYS.index(key) for key in ("checks", "threats", "king_attack")]].max(1)
    own, sound = probs[:, 0], losses < SOUND

    table = np.zeros(len(played), MOVE)
    table["side"], table["ply"], table["p"] = games, plies, own[played]
    boards = np.packbits(arrays.piece_planes(games, plies).reshape(len(plies), -1), 1)
    table["position"] = (boards.view(np.uint64) * _HASH).sum(1) + (plies % 2).astype(np.uint64)
    table["endgame"] = np.round(31 * column("pieces_left")[played]) <= ENDGAME_MATERIAL
    table["in_check"] = column("in_check")[played]
    table["threatened"] = most(column("in_check") + column("risk_before") + column("stops_mate")) > 0
    table["time_left"] = arrays.clock(games, plies) / arrays.info["base"][games, plies % 2].clip(1)
    table["attacks"], table["attack_rate"] = attacks[played], total(own * attacks)
    table["shows"], table["rates"] = shows[played], total(own[:, None] * shows)
    others = (shows != shows[played][owner]) & (losses < SOUND)[:, None]
    table["instead_p"], table["instead"] = _likeliest(own[:, None] * others, positions.codes[:, None], firsts)
    table["score"], table["loss"], table["sound_moves"] = most(scores), losses[played], total(sound.astype(int))
    table["best"] = _likeliest((1 + own) / 2 * (losses == 0), positions.codes, firsts)[1]
    forcing = column("check") + 1 - column("takes_nothing") + column("threatens") > 0
    table["forcing"] = forcing[positions.rows_of(table["best"])]
    trend = _trend_weights(encoded.context.rating)
    for peers, stronger, outcomes in (("peers", "stronger", losses), ("found", "found_stronger", sound)):
        means = total(probs * outcomes[:, None])
        table[peers], table[stronger] = means[:, 0], (means[:, 0] + (means[:, 1:] * trend).sum(1)).clip(0, 1)
    table["level"][:, : len(LEVELS)] = network[played, 1:]
    engine = level.engine_columns(log_probs[:, 1:], losses, played, firsts) if values else np.nan
    table["level"][:, len(LEVELS) :] = engine
    return table


def positions_of(side: Side) -> list[str]:
    """Return the EPD before each of the side's moves."""
    board, positions = chess.Board(), []
    for ply, uci in enumerate(side.game.moves):
        if ply % 2 == side.colour:
            positions.append(board.epd())
        board.push(chess.Move.from_uci(uci))
    return positions


def each_position_once(table: Array) -> Array:
    """Keep the first row of each position from FIRST_PLY on, so that a move repeated game after game counts once."""
    table = table[table["ply"] >= FIRST_PLY]
    rows: Array = table[np.sort(np.unique(table["position"], return_index=True)[1])]
    return rows


def variance_of(table: Array, seen: Array, rates: Array) -> float:
    """Return the variance of a count of moves, from each row's outcome and the peers' chance of it.

    One game's moves go together, as a run of checks does, so the spread between games counts if it is larger.
    """
    gaps = np.bincount(np.unique(table["side"], return_inverse=True)[1], seen - rates)
    return max(float(rates @ (1 - rates)), float(gaps.var() * len(gaps)) if len(gaps) else 0)


def in_middlegame(table: Array) -> Array:
    mask: Array = (table["ply"] >= OPENING_PLIES) & ~table["endgame"]
    return mask


def _likeliest(probs: Array, codes: Array, firsts: Array) -> tuple[Array, Array]:
    """Return each position's highest probability, and the code of the move that has it."""
    packed = np.maximum.reduceat((probs * 2**20).astype(np.int64) << 16 | codes, firsts)
    return (packed >> 16) / 2**20, packed & 0xFFFF


def _trend_weights(ratings: Array) -> Array:
    """Return weights [positions, LEVELS] that give the change in a value from each rating to a STRONGER one.

    They fit a line through the levels nearby, since over a single step the network's noise hides the trend.
    """
    near = np.exp(-(((np.clip(ratings, LEVELS[0], LEVELS[-1])[:, None] + STRONGER / 2 - LEVELS) / 600) ** 2))
    gaps = LEVELS - (near @ LEVELS / near.sum(1))[:, None]
    weights: Array = STRONGER * near * gaps / (near * gaps**2).sum(1, keepdims=True)
    return weights


def _contexts(own: PlayerContext) -> PlayerContext:
    """Return the mover's own context, and one for each of LEVELS."""
    every = PlayerContext(*np.array(own, np.float32)[..., None].repeat(1 + len(LEVELS), 2))
    every.rating[:, 1:] = every.opponent[:, 1:] = LEVELS
    sites = level.scale_sites(own.site, own.duration)
    every.site[:, 1:] = sites[:, None]
    at_board = sites == SITES.index("otb")
    every.duration[at_board, 1:] = every.clock[at_board, 1:] = np.nan  # the level was fitted on games without clocks
    return every
