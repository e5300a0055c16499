from games.classics import classic_games
from tests.waiting import until

CLASSICS = classic_games()
SCRIPT = max((game.moves for game in CLASSICS), key=len)
HOUR = (3600, 0)


async def begin(api, **fields):
    """A game that the bot has accepted and is following."""
    game = api.challenge(**{"clock": HOUR} | fields)
    await until(lambda: game.readers)
    return game


async def reply(game, move):
    """Make the opponent's move, and wait for the bot's."""
    plies = len(game.move(move).written)
    await until(lambda: len(game.written) > plies)


async def play_to(game, plies):
    """Follow SCRIPT until the game is at least that long, and the opponent is to move."""
    while True:
        await until(lambda: not game.bots_turn)
        if len(game.written) >= plies:
            return game
        game.move(SCRIPT[len(game.written)])


async def hears(game, words, room="player"):
    """The bot's first line with these words."""
    return await until(lambda: next((line for line in game.lines_of_bot(room) if words in line), None))


def add_history(api, name="Ann"):
    for classic in CLASSICS[:3]:
        api.standin.add_game(name, "Rival").play(list(classic.moves)).finish()
