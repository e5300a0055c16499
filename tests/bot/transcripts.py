"""What the bot would say to real players, to be read: python -m tests.bot.transcripts GAMES.pgn"""

from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random

import typer

from games.engine.move_values import ValueEngine
from games.engine.stockfish import find_stockfish
from games.formats.reader import RawGame, check_moves, read_raw
from games.game import UNKNOWN, Game
from games.players import sides_of
from insight.access import EVERYTHING, Access
from insight.live.step import analyse
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.summary import checked_game, summarise_side
from insight.review.judge import review_plies
from insight.review.summary import summarise
from insight.style.profile import compute_profile
from models.inference.predictor import Predictor

HISTORIES = (39, 0, 39, 8, 39, 1, 20)


def main(file: Path, players: int = 20, seed: int = 1):
    predictor, raws = Predictor.load(), [raw for raw in read_raw(file) if isinstance(raw, RawGame)]
    counts = Counter(player.name for raw in raws for player in raw.game.players if player.name != UNKNOWN)
    names = Random(seed).sample([name for name, _ in counts.most_common(5 * players)], players)
    for name, history in zip(names, cycle(HISTORIES), strict=False):
        theirs = [raw for raw in raws if any(player.name == name for player in raw.game.players)][: history + 1]
        side, *earlier = sides_of([it for it in map(check_moves, theirs) if isinstance(it, Game)], name)
        game, colour = side
        past = compute_profile(predictor, name, earlier).profile if earlier else None
        speaker, own = Commentator(f"{seed}{name}", colour, name, past), Access("own", colour=colour)
        reading = summarise_side(side, analyse(predictor, [game])[0])
        with closing(ValueEngine(find_stockfish())) as engine:
            plies = review_plies(engine, predictor, game, range(len(game.moves) + 1))
        reading.findings.checked = checked_game(side, plies, summarise(game, plies))
        remarks = (speaker.remark(move, reading, own) for move in REMARK_MOVES if move in reading.checkpoints)
        print(f"\n{name}, rated {game.players[colour].rating}, {len(game.moves) // 2} moves")
        print(*(f"  {line}" for line in (speaker.greeting(own), *filter(None, remarks))), sep="\n")
        print(*(f"  = {line}" for line in speaker.summary(reading, EVERYTHING)), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
