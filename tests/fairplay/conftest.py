from tests.extension_api.conftest import lichess, page, serve_api
from tests.fairplay.fixtures import calibration, engine_games, engines, event_pgn, judge, review_dir, review_env

__all__ = [
    "calibration",
    "engine_games",
    "engines",
    "event_pgn",
    "judge",
    "lichess",
    "page",
    "review_dir",
    "review_env",
    "serve_api",
]
