import bz2
import gzip
import io
import json

import chess.pgn
import pytest

from games.classics import classic_games
from games.formats.reader import ReadError, Skipped, read_games, read_raw
from games.formats.text import zstd
from games.game import Game

TAGS = '[Event "Club"]\n[Site "Oslo NOR"]\n[Date "2020.05.??"]\n[White "Ann"]\n[Black "Bob"]\n[Result "1-0"]\n'
MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6"
UCI = ("e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5", "e1g1", "g8f6")
GAME = f"{TAGS}\n{MOVES} 1-0\n\n"
EXPORT = {
    "id": "Ab3dEf7h",
    "variant": "standard",
    "speed": "blitz",
    "createdAt": 1742597721123,
    "status": "resign",
    "winner": "black",
    "players": {"white": {"user": {"name": "Ann", "title": "FM"}, "rating": 2300}, "black": {"aiLevel": 3}},
    "moves": "e4 e5 Qh5 Nc6 Qxf7+",
    "clock": {"initial": 180, "increment": 2},
    "clocks": [18003, 18003, 17850, 17700, 17010, 17600],
    "somethingNew": [1],
}


def read(data, **options):
    return list(read_games(io.BytesIO(data.encode() if isinstance(data, str) else data), **options))


def with_tags(moves=f"{MOVES} 1-0", **tags):
    (game,) = read("".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n")
    return game


def test_a_plain_game():
    (game,) = read(GAME)
    assert (game.moves, game.white.name, game.black.name, game.result) == (UCI, "Ann", "Bob", "1-0")
    assert (game.site, game.date, game.event, game.finished, game.clocks) == ("otb", "2020-05", "Club", True, ())


SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "bom in each joined file": lambda text: text.replace("[Event", "\ufeff[Event"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "text above": lambda text: "My games {2020, (mostly)\n1. The best ones\n[draft]\n\n" + text,
    "text between and below": lambda text: text.replace("1-0\n\n", "1-0\n\n--- that was that ---\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "blank lines everywhere": lambda text: text.replace("\n", "\n \n\n"),
    "joined without a line break": lambda text: text.replace("1-0\n\n", "1-0"),
    "one line a game": lambda text: text.replace("]\n\n", "] ").replace("]\n", "] "),
    "one line in all": lambda text: text.replace("\n", " "),
    "indented": lambda text: "  " + text.replace("\n", "\n\t"),
    "escape lines": lambda text: text.replace("1. e4", "% d4 {\n1. e4"),
    "dos end mark": lambda text: text + "\x1a",
    "curly quotes": lambda text: text.replace(' "', " “").replace('"]', "”]"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "pzstd": lambda text: b"".join(
        b"\x50\x2a\x4d\x18\4\0\0\0\0\0\0\0" + zstd.compress(part.encode()) for part in (text[:50], text[50:])
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_however_the_file_was_saved(save):
    assert read(save(GAME * 3)) == read(GAME) * 3


@pytest.mark.parametrize(
    "moves",
    [
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.0-0 Nf6 1-0",
        "e4 e5 Nf3 Nc6 Bc4 Bc5 0-0 Nf6 1-0",
        "1 e4 e5 2 Nf3 Nc6 3 Bc4 Bc5 4 0-0 Nf6 1 - 0",
        "1. e4 1... e5 2. Nf3 2. ... Nc6 3. Bc4 3… Bc5\n4.\no-o\xa0Nf6 1–0",
        "1. e2-e4 e7e5 2. Ng1-f3 Nb8c6 3. Bf1c4 Bc5 4. e1g1 Nf6 1-0",
        "1. e4 e5 2. ♘f3 ♞c6 3. ♗c4 ♝c5 4. O–O ♞f6 1-0",
        "1. e4! e5?! $6 2. Nf3!! Nc6 N 3. Bc4 += Bc5 ± 4. O-O +/- Nf6 (=) -+ 1-0",
        "{Before} 1. e4 {a ( b ; 0-1} e5 ; c { d4\n2. Nf3 Nc6 {two\n[%cal Ge2e4]\n\nlines} 3. Bc4 Bc5 4. O-O Nf6 1-0",
        '1. e4 e5 {see\n[White "Tal"]\n} 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0 {White won}',
        "1. e4 (1. d4 d5 (1... -- {)} 2. Qh8) 2. c4 0-1) e5 2. Nf3(2.f4)Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0",
    ],
)
def test_however_the_moves_were_typed(moves):
    assert read(f"{TAGS}\n{moves}\n" * 2) == read(GAME) * 2


def test_en_passant_and_promotions():
    for promotion in ("cxb8=Q", "cxb8Q", "cxb8=q", "c:b8Q", "cxb8(Q)", "cxb8/Q"):
        (game,) = read(f"1. e4 a6 2. e5 d5 3. exd6 e.p. a5 4. dxc7 a4 5. {promotion} *")
        assert (game.moves[4], game.moves[-1]) == ("e5d6", "c7b8q")


def test_games_without_tags():
    games = read("1. e4 e5 1-0\n\n1. d4 d5 0-1 1. Nf3 1/2-1/2\n" + GAME + "1. c4 c5")
    assert [(game.moves[0], game.result, game.white.name) for game in games] == [
        ("e2e4", "1-0", "?"),
        ("d2d4", "0-1", "?"),
        ("g1f3", "1/2-1/2", "?"),
        ("e2e4", "1-0", "Ann"),
        ("c2c4", "*", "?"),
    ]


def test_a_game_without_moves_or_result_does_not_take_in_the_next():
    assert [len(game.moves) for game in read(TAGS + "\n" + TAGS + "\n1. e4\n" + GAME)] == [0, 1, 8]


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("1. e4 e5 2. Ke3 Nc6 1-0", "illegal move 2. Ke3"),
        ("1. e4 e5 2. Nc3 Nc6 3. Ne2 1-0", "ambiguous move 3. Ne2"),
        ("1. e4 e5 2. Nf3 Sc6 3. d4 1-0", "2... Sc6 is not a move"),
        ("1. e4 e5 2. Nf9 Nc6 1-0", "2. Nf9 is not a move"),
        ("1. e4 -- 2. d4 1-0", "1... -- is not a move"),
        ("1. e4 Z0 2. d4 1-0", "1... Z0 is not a move"),
        ("1. e4 e5 2. \x1b[2J 1-0", "2.  [2J is not a move"),
        ("1. e4 e5 {oops 2. Nf3 1-0", "comment opened at move 2 is never closed"),
        ("1. e4 e5 (1... c5 2. Nf3 1-0", "variation opened at move 1 is never closed"),
        ("1. e4 e5 ) 2. Nf3 1-0", "2. ) is not a move"),
        ("1. e4 e5 1-0 2. Nf3 Nc6", "moves go on after the result"),
        ("1. e4 e5 3. Nf3 Nc6 1-0", "3. Nf3 comes where move 2 should"),
        ("Nf3 Nf6 Ng1 Ng8 " * 301 + "1-0", "more than 1200 plies"),
        ('[Round "3\n1. e4 1-0', "is not closed"),
        ('[Variant "Crazyhouse"]\n1. e4 d5 2. exd5 Qxd5 3. P@e4 1-0', "it is Crazyhouse, not standard chess"),
        ('[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]\n1. e4 1-0', "set-up position"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_game_is_left_out_with_its_number_and_the_others_go_on(moves, reason):
    before, skipped, after = read(f"{GAME}{TAGS}{moves}\n\n{GAME}")
    assert before == after == read(GAME)[0]
    assert skipped.number == 2 and reason in skipped.reason
    assert str(skipped).startswith("game 2: ")


def test_a_file_that_stops_in_a_game_does_not_shorten_it():
    whole, cut = read(GAME + GAME[: GAME.index(" 3.")])
    assert whole.moves == UCI
    assert "stops after 4 plies" in cut.reason


def test_the_usual_position_as_a_fen_is_standard():
    assert with_tags(Variant="From Position", SetUp="1", FEN=chess.STARTING_FEN).moves == UCI


def test_a_name_that_is_not_utf8_keeps_its_other_letters():
    (game,) = read(GAME.replace("Ann", "Hübner, R").encode("cp1252"))
    assert (game.white.name, game.moves) == ("H\ufffdbner, R", UCI)


def test_quotes_in_tags():
    assert with_tags(White=r"A \"B\" \\ C").white.name == 'A "B" \\ C'
    assert with_tags(White='A "B" [C]').white.name == 'A "B" [C]'


@pytest.mark.parametrize(
    ("place", "site"),
    [
        ("https://lichess.org/Ab3dEf7h", "lichess"),
        ("lichess", "lichess"),
        ("Chess.com", "chess.com"),
        ("otb", "otb"),
        ("St. Louis USA", "otb"),
        ("Chessington ENG", "otb"),
        ("?", "unknown"),
        ("chess24.com INT", "unknown"),
        ("FICS freechess.org", "unknown"),
        ("https://lichess.org/study/Ab3dEf7h/Ab3dEf7h", "unknown"),
    ],
)
def test_sites(place, site):
    assert with_tags(Site=place).site == site


def test_only_an_online_game_without_a_result_may_be_running():
    lichess = "https://lichess.org/Ab3dEf7hs3cr"
    running = with_tags(f"{MOVES} *", Site=lichess, Result="*")
    assert (running.finished, running.id, running.url) == (False, "Ab3dEf7h", "https://lichess.org/Ab3dEf7h")
    assert with_tags(f"{MOVES} *", Site=lichess, Result="*", Termination="Abandoned").finished
    assert with_tags(f"{MOVES} *", Site="Oslo", Result="*").finished


def test_a_link_is_kept_only_if_it_is_to_the_site():
    assert with_tags(Site="Chess.com", Link="https://www.chess.com/game/live/1").url.endswith("/live/1")
    assert with_tags(Site="Chess.com", Link="javascript:alert(1)").url == ""


@pytest.mark.parametrize(
    ("site", "control", "expected"),
    [
        ("lichess", "180+2", (180, 2, "blitz")),
        ("lichess", "-", (None, 0, "correspondence")),
        ("Chess.com", "600", (600, 0, "rapid")),
        ("Chess.com", "1/259200", (None, 0, "correspondence")),
        ("Oslo", "40/5400+30:1800+30", (5400, 30, "classical")),
        ("Oslo", "90+30", (5400, 30, "classical")),
        ("Oslo", "ninety minutes", (None, 0, None)),
    ],
)
def test_time_controls(site, control, expected):
    game = with_tags("1. e4 {[%clk 1:30:30]} 1-0", Site=site, TimeControl=control)
    assert (game.base, game.increment, game.speed) == expected


def test_clocks_stay_with_their_moves():
    moves = "1. e4 { [%eval 0.2] [%clk 0:01:30] } e5 (1... c5 {[%clk 0:00:01]}) 2. Nf3 {x} {[%clk 0:01:28.5]} Nc6 1-0"
    game = with_tags(moves, Site="lichess", TimeControl="180+0")
    assert game.clocks == (90, None, 88.5, None)
    assert (game.white.berserk, game.black.berserk) == (True, False)


@pytest.mark.parametrize(("elo", "rating"), [("1850", 1850), ("1500?", 1500), ("?", None), ("0", None), ("-", None)])
def test_ratings(elo, rating):
    assert with_tags(WhiteElo=elo).white.rating == rating


def test_ndjson():
    (game,) = read("\ufeffMy export\n\n" + json.dumps(EXPORT) + "\r\n\r\n")
    assert game.moves == ("e2e4", "e7e5", "d1h5", "b8c6", "h5f7")
    assert game.clocks == (180.03, 180.03, 178.5, 177, 170.1)
    assert (game.white.name, game.white.title, game.white.rating, game.black.ai_level) == ("Ann", "FM", 2300, 3)
    assert (game.id, game.result, game.date, game.base) == ("Ab3dEf7h", "0-1", "2025-03-21T22:55:21Z", 180)


@pytest.mark.parametrize(
    ("status", "finished", "result"), [("started", False, "*"), ("aborted", True, "*"), ("outoftime", True, "1/2-1/2")]
)
def test_ndjson_without_a_winner(status, finished, result):
    (game,) = read(json.dumps(EXPORT | {"status": status, "winner": None}))
    assert (game.finished, game.result) == (finished, result)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (json.dumps(EXPORT | {"moves": "e4 e5 Ke3"}), "illegal move 2. Ke3"),
        (json.dumps(EXPORT | {"moves": "e4 --"}), "illegal move 1... --"),
        (json.dumps(EXPORT | {"moves": None}), "without its moves"),
        (json.dumps(EXPORT | {"variant": "chess960"}), "chess960"),
        (json.dumps(EXPORT | {"players": 3}), "players"),
        (json.dumps(EXPORT)[:90], "Invalid JSON"),
        ("[" * 5000, "Invalid JSON"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_line_of_ndjson(line, reason):
    first, skipped, last = read(f"{json.dumps(EXPORT)}\n{line}\n{json.dumps(EXPORT)}")
    assert isinstance(first, Game) and first == last
    assert skipped.number == 2 and reason in skipped.reason


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"name,rating\nAnn,1500\n", "no games found"),
        (GAME.encode("utf-16"), "UTF-16"),
        (b"PK\3\4\x14\0\0\0", ".zip"),
        (json.dumps([EXPORT]), "one game on each line"),
        (json.dumps(EXPORT, indent=2), "one game on each line"),
        *((SAVED[kind](GAME * 50)[:-9], "damaged or incomplete") for kind in ("gzip", "bzip2", "zstd")),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_files_that_cannot_be_read(data, message):
    with pytest.raises(ReadError, match=message):
        read(data)


def test_a_pipe_is_read_as_it_comes_and_left_open():
    class Endless(io.RawIOBase):
        def read(self, size):
            return GAME.encode()

    pipe = Endless()
    games = read_raw(pipe)
    assert [next(games).san[6] for _ in range(3)] == ["O-O"] * 3
    games.close()
    assert not pipe.closed


def test_the_classics_are_legal_and_distinct():
    games = classic_games()
    assert len({game.id for game in games}) == len(games) >= 5
    assert all(game.finished and len(game.moves) > 30 for game in games)


@pytest.mark.parametrize("name", ["lichess-user.pgn", "chesscom-user.pgn", "master-windows.pgn"])
def test_the_samples_read_as_python_chess_reads_them(shared, name):
    path = shared / "samples" / name
    with path.open(encoding="utf-8", errors="replace") as text:
        expected = list(iter(lambda: chess.pgn.read_game(text), None))
    games = list(read_games(path))
    assert len(games) > 20 and not any(isinstance(game, Skipped) for game in games)
    for game, theirs in zip(games, expected, strict=True):
        assert game.moves == tuple(move.uci() for move in theirs.mainline_moves())
        assert list(game.clocks or [None] * len(game.moves)) == pytest.approx([it.clock() for it in theirs.mainline()])
        assert (game.white.name, game.result) == (theirs.headers["White"], theirs.headers["Result"])
