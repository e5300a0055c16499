from tests.extension_api.conftest import lichess, page, serve_api
from tests.fairplay.fixtures import analyser, calibration, engine_games, event_pgn, judge, review_dir, review_env

__all__ = [
    "analyser",
    "calibration",
    "engine_games",
    "event_pgn",
    "judge",
    "lichess",
    "page",
    "review_dir",
    "review_env",
    "serve_api",
]
