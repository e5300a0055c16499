"""Makes a calibration of release 0.3.0 again, since its models were for another MoveNet and another search.

Its file holds a sample of the user's games, as one player's positions with the move played and its context. The shipped
calibration is refitted to those.
"""

import json
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import chess
import numpy as np

from fairplay.calibration.calibration import Calibration, CalibrationParams, head_id
from fairplay.calibration.choices import BY_CONTEXT, fit_choice, fit_regan_models
from fairplay.stats.context import CENTRE, CHESS_COM, OTB, RATING, TIME, UNIT, seconds_at
from fairplay.stats.positions import concatenate
from fairplay.stats.segments import Floats
from fairplay.stats.turns import Turn, undecided
from games.engine.pool import EnginePool
from games.game import Game, Player, Side

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

log = logging.getLogger(__name__)

Stretch = tuple[list[str], list[str], Floats]  # of one game: the player's positions, both sides' moves, the context


def remade(calibration: Calibration, engines: EnginePool, predictor: "Predictor") -> CalibrationParams:
    with np.load(calibration.path) as file:
        old = json.loads(file["fitted"].tobytes())
        columns = file["position"].astype(str).tolist(), file["played"].astype(str).tolist(), file["context"]
    log.info(
        "Refitting %s for this release. The first time, that analyses %d positions.", calibration.path, len(columns[0])
    )
    parts = []
    for positions, moves, context in _stretches(*columns):
        turns = [Turn(0, 2 * number, position) for number, position in enumerate(positions)]
        # The first turn lacks the move that led to it, which MoveNet reads.
        parts.append(undecided([_side(moves, context)], turns[1:], engines, predictor, f"{positions[0]} 0 1"))
    params = calibration.params.model_dump()
    params |= {"moves_id": predictor.moves_id, "head_id": head_id(predictor.folder), "players": old["players"]}
    if old["weights_id"] == predictor.weights_id and old["identity"]:
        params |= {"weights_id": old["weights_id"], "identity": old["identity"]}
    if any(parts):
        shipped, sample = calibration.params, concatenate(parts)
        params["screening"]["choices"]["honest"] = fit_choice(sample, BY_CONTEXT, shipped.screening.choices.honest)
        [params["regan"]] = fit_regan_models(sample, shipped.regan)
    return CalibrationParams(**params)


def _stretches(positions: list[str], played: list[str], contexts: Floats) -> Iterator[Stretch]:
    """Join consecutive turns into stretches of a game, by finding the opponent's move between them."""
    first, moves = 0, []
    for number, (position, move) in enumerate(zip(positions, played, strict=True), 1):
        board = chess.Board(f"{position} 0 1")
        moves.append(board.push_uci(move).uci())
        if number < len(positions) and (reply := _move_to(board, chess.Board(f"{positions[number]} 0 1"))):
            moves.append(reply)
        else:
            yield positions[first:number], moves, contexts[first]
            first, moves = number, []


def _move_to(board: chess.Board, target: chess.Board) -> str | None:
    for move in board.generate_legal_moves(from_mask=~target.occupied & chess.BB_ALL):
        board.push(move)
        if board.epd() == target.epd():
            return move.uci()
        board.pop()
    return None


def _side(moves: list[str], context: Floats) -> Side:
    player = Player(rating=round(CENTRE + UNIT * context[RATING]))
    site = "otb" if context[OTB] else "chess.com" if context[CHESS_COM] else "lichess"
    return Side(Game(white=player, black=player, moves=moves, base=seconds_at(context[TIME]), site=site), 0)
