"""Games to look at, and the parts of the panel."""

import chess
from playwright.async_api import expect

from games.classics import classic_games
from tests.standin.model import LiveGame

CLASSICS = {game.id: game for game in classic_games()}
CENTURY = list(CLASSICS["century"].moves)
OPERA = list(CLASSICS["opera"].moves)
TRAP = ["e2e4", "e7e5", "f1c4", "b8c6", "a2a3", "a7a6", "h2h3", "h7h6", "d1h5", "g8f6", "h5f7"]

PLAYERS, LAST_MOVE, ODDS, GRAPH = ".panel .player", ".panel .last-move", ".prospects .odds li", ".track"
SMALL_BOARD, MAIN_ARROWS = ".small-board", ".main-board #plyprint-arrows path"
# All that could help a player.
HELP = f"{LAST_MOVE}, {ODDS}, {GRAPH}, {SMALL_BOARD}, .arrows, .level, .sureness, .player .traits, .lens"
HELP += ", .chances, .moments, .accuracy, .comment"


def running(lichess, white="Ann", black="Bob", plies=24, **fields):
    return lichess.add_game(white, black, **fields).play(CENTURY[:plies])


def finished(lichess, white="Cat", black="Dan", moves=OPERA, **fields):
    return lichess.add_game(white, black, **fields).play(moves).finish()


def broadcast(lichess, *games):
    """The address of a round with these running games, each given by its moves."""
    event = lichess.add_event("round", "round001")
    event.games += [LiveGame(id=f"chapter{number}").play(moves) for number, moves in enumerate(games)]
    return f"/broadcast/open/round-1/{event.id}", event.games


def add_history(lichess, name, games=("immortal", "opera")):
    for game in games:
        finished(lichess, name, "Rival", list(CLASSICS[game].moves))


def board_after(moves):
    board = chess.Board()
    for move in moves:
        board.push_uci(move)
    return board


def move_name(moves):
    """The last of these moves, as in "12… Nxc3"."""
    board = board_after(moves[:-1])
    return f"{board.fullmove_number}{'.' if board.turn else '…'} {board.san(chess.Move.from_uci(moves[-1]))}"


async def shows(page, moves):
    """Waits until the panel is about the position after these moves."""
    await expect(page.locator(LAST_MOVE)).to_contain_text(f"After {move_name(moves)}")


async def held_back(page, reason, players):
    """Waits for the reason. The panel must then have no help, and these players' masters alone."""
    await expect(page.locator(".panel").get_by_text(reason)).to_be_visible()
    await expect(page.locator(f"{PLAYERS} h2")).to_have_text(players)
    assert await page.locator(HELP).count() == 0
