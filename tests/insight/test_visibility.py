import chess
import pytest

from games.classics import classic_games
from games.game import Game, Player, Side
from insight.access import Activity, Line, ProfileOwner, Viewer, access, master_names
from insight.live.overlay import describe
from insight.live.step import analyse
from store.live.messages import GameUpdate

ID = "AnnVsBob"
HERE, ELSEWHERE = frozenset({ID}), frozenset({"Another1"})
OFFLINE = Activity(doubt="No connection.", out_of_reach=True)
AI = {"black": Player(ai_level=3)}
POSTAL = {"base": None, "speed": "correspondence"}


def update(source="lichess", **fields):
    running = {"id": ID, "white": Player(name="Ann"), "black": Player(name="Bob"), "base": 180, "finished": False}
    return GameUpdate(game=Game(**running | fields), source=source)


@pytest.mark.parametrize(
    ("viewer", "subject", "level", "colour"),
    [
        (Viewer("ann"), update(), "own", 0),
        (Viewer("BOB", activity=Activity(HERE)), update("bot"), "own", 1),
        (Viewer("Ann", owner=True), update("tv"), "own", 0),
        (Viewer("Carl", aliases=frozenset({"bob"})), update(), "own", 1),
        (Viewer("Ann", aliases=frozenset({"Bob"})), update(), "own", 0),
        (Viewer("Carl", seats=HERE), update(), "nothing", None),
        (Viewer(seats=HERE), update(black=Player()), "own", 1),
        (Viewer(seats=HERE), update(white=Player(), black=Player()), "nothing", None),
        (Viewer("Carl"), update(), "everything", None),
        (Viewer("Carl", activity=Activity(ELSEWHERE)), update(), "nothing", None),
        (Viewer(), update(), "masters", None),
        (Viewer(), update("tv"), "masters", None),
        (Viewer(owner=True), update(), "masters", None),
        (Viewer(owner=True), update("bot"), "masters", None),
        (Viewer(owner=True), update("tv"), "masters", None),
        (Viewer(owner=True, no_account=True), update("tv"), "everything", None),
        (Viewer(owner=True, no_account=True), update(black=Player()), "masters", None),
        (Viewer(owner=True), Line(), "nothing", None),
        (Viewer(owner=True), Line(from_file=True), "everything", None),
        (Viewer("Carl", activity=OFFLINE), Line(from_file=True), "nothing", None),
        (Viewer("Carl", activity=OFFLINE, owner=True), Line(from_file=True), "everything", None),
        (Viewer("Ann", activity=OFFLINE, owner=True), update(**AI), "own", 0),
        (Viewer(owner=True), update("broadcast", base=None), "everything", None),
        (Viewer("Carl"), update(**POSTAL), "masters", None),
        (Viewer("Ann"), update(**POSTAL), "own", 0),
        (Viewer("Carl"), update(base=None), "masters", None),
        (Viewer("Carl"), update(base=None, speed="blitz"), "everything", None),
        (Viewer("Ann"), update(**AI), "everything", None),
        (Viewer("Ann"), update(**AI, **POSTAL), "everything", None),
        (Viewer("Carl"), update(**AI, **POSTAL), "masters", None),
        (Viewer(), update(**AI), "masters", None),
        (Viewer("Ann", activity=Activity(ELSEWHERE)), update(**AI), "own", 0),
        (Viewer(), update(finished=True), "everything", None),
        (Viewer("Ann", seats=HERE, activity=Activity(HERE)), update(finished=True), "everything", None),
        (Viewer("Ann"), update("replay"), "everything", None),
        (Viewer("Ann", activity=Activity(ELSEWHERE)), update(finished=True), "own", 0),
        (Viewer("Carl", activity=Activity(ELSEWHERE)), update("replay"), "nothing", None),
        (Viewer("Ann"), update("upload", **AI), "nothing", None),
        (Viewer("Ann", activity=Activity(ELSEWHERE)), update("upload", finished=True), "nothing", None),
        (Viewer(), update("upload", finished=True), "everything", None),
        (Viewer("Ann", activity=Activity(HERE)), Line(), "nothing", None),
        (Viewer(), Line(), "everything", None),
        (Viewer("Ann", activity=Activity(HERE)), ProfileOwner("ann"), "own", None),
        (Viewer("Ann", aliases=frozenset({"Bob"}), activity=Activity(HERE)), ProfileOwner("Bob"), "nothing", None),
        (Viewer(), ProfileOwner("Bob", playing=True), "masters", None),
        (Viewer("Carl"), ProfileOwner("Bob", playing=True), "everything", None),
        (Viewer(), ProfileOwner("Bob"), "everything", None),
    ],
)
def test_who_may_see_what(viewer, subject, level, colour):
    granted = access(viewer, subject)
    assert (granted.level, granted.colour) == (level, colour)
    assert (granted.reason is None) == (level == "everything")


@pytest.mark.parametrize(("plies", "level"), [(20, "nothing"), (40, "everything")])
def test_a_reports_positions_are_compared_with_running_games(plies, level):
    moves, board = classic_games()[4].moves, chess.Board()
    for move in moves[:plies]:
        board.push_uci(move)
    assert access(Viewer("Carl"), Line(running=[moves[:17]], fens=(board.fen(),))).level == level


def test_masters_names_move_only_at_every_fifth_move(predictor):
    (records,) = analyse(predictor, [game := classic_games()[0]])
    movers = [each.mover for each in describe(game, records)]
    for colour in (0, 1):
        expected = []
        for ply, side in enumerate(movers):
            if ply % 2 != colour and side and side.moves % 5 == 0:
                expected = [master.name for master in side.style.masters]
            first = max(ply - 10, 0)
            assert master_names(Side(game, colour), records[: ply + 1]) == expected
            assert master_names(Side(game, colour), records[first : ply + 1], first) == expected
        assert len(expected) == 3
