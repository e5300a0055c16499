import bz2
import gzip
import io
import json
import zipfile

import chess.pgn
import pytest

from games.classics import classic_games
from games.formats.containers import zstd
from games.formats.reader import Limits, ReadError, Skipped, read_games, read_raw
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


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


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
    "forum tags": lambda text: "Look at this: [pgn height=400]" + text.strip() + "[/pgn] Nice?",
    "forum tags on each game": lambda text: text.replace("[Event", "[PGN]\n[Event").replace("1-0\n", "1-0[/PGN]\n"),
    "line breaks as br": lambda text: text.replace("\n", "<br>"),
    "html": lambda text: "<p>" + text.replace("\n", "<br />\n").replace('"', "&quot;").replace("e4 ", "e4&nbsp;"),
    "quoted in a reply": lambda text: "> " + text.replace("\n", "\n> "),
    "markdown": lambda text: f"```pgn\n{text}```",
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "zip": lambda text: zipped({"readme.txt": "Hello", "games/a.pgn": text, "__MACOSX/._a.pgn": "\0\5"}),
    "zip of several": lambda text: zipped(
        {f"{n}.pgn": "[Event" + game for n, game in enumerate(text.split("[Event")[1:])}
    ),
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


def test_en_passant_by_black():
    assert with_tags("1. a3 e5 2. a4 e4 3. d4 exd3 e.p. 4. a5 1-0").moves[-2:] == ("e4d3", "a4a5")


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


def test_the_usual_position_as_a_fen_is_standard():
    assert with_tags(Variant="From Position", SetUp="1", FEN=chess.STARTING_FEN).moves == UCI


SPELT = {"cp1252": "Hübner, R", "cp1251": "Орлов, Иван", "utf-16": "Њего 上海", "utf-8-sig": "Dvořák", "utf-8": "王伟"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("copies", [1, 400])
def test_files_of_different_encodings_joined_end_to_end(order, copies):
    files = list(SPELT.items())[::order]
    games = read_raw(io.BytesIO(b"".join((GAME.replace("Ann", name) * copies).encode(kind) for kind, name in files)))
    assert [raw.game.white.name for raw in games] == [name for _, name in files for _ in range(copies)]


def test_a_draw_in_windows_1252():
    (game,) = read(GAME.replace("1-0", "½-½").encode("cp1252"))
    assert (game.moves, game.result) == (UCI, "1/2-1/2")


def test_quotes_in_tags():
    assert with_tags(White=r"A \"B\" \\ C").white.name == 'A "B" \\ C'
    assert with_tags(White='A "B" [C]').white.name == 'A "B" [C]'


def test_only_an_online_game_without_a_result_may_be_running():
    lichess = "https://lichess.org/Ab3dEf7hs3cr"
    running = with_tags(f"{MOVES} *", Site=lichess, Result="*")
    assert (running.finished, running.id, running.url) == (False, "Ab3dEf7h", "https://lichess.org/game/Ab3dEf7h")
    assert with_tags(f"{MOVES} *", Site=lichess, Result="*", Termination="Abandoned").finished
    assert with_tags(f"{MOVES} *", Site="Oslo", Result="*").finished


def test_a_link_is_kept_only_if_it_is_to_the_site():
    assert with_tags(Site="Chess.com", Link="https://www.chess.com/game/live/1").url.endswith("/live/1")
    assert with_tags(Site="Chess.com", Link="javascript:alert(1)").url == ""


def test_clocks_stay_with_their_moves():
    moves = "1. e4 { [%eval 0.2] [%clk 0:01:30] } e5 (1... c5 {[%clk 0:00:01]}) 2. Nf3 {x} {[%clk 0:01:28.5]} Nc6 1-0"
    game = with_tags(moves, Site="lichess", TimeControl="180+0")
    assert game.clocks == (90, None, 88.5, None)
    assert (game.white.berserk, game.black.berserk) == (True, False)


@pytest.mark.parametrize(("elo", "rating"), [("1850", 1850), ("1500?", 1500), ("?", None), ("0", None), ("-", None)])
def test_ratings(elo, rating):
    assert with_tags(WhiteElo=elo).white.rating == rating


def test_ndjson():
    (game,) = read("\ufeffMy export\n\n" + json.dumps(EXPORT) + ",\r\n\r\n```")
    assert game.moves == ("e2e4", "e7e5", "d1h5", "b8c6", "h5f7")
    assert game.clocks == (180.03, 180.03, 178.5, 177, 170.1)
    assert (game.white.name, game.white.title, game.white.rating, game.black.ai_level) == ("Ann", "FM", 2300, 3)
    assert (game.id, game.result, game.date, game.base) == ("Ab3dEf7h", "0-1", "2025-03-21T22:55:21Z", 180)


@pytest.mark.parametrize("indent", [None, 2])
def test_json_documents(indent):
    archive = {"games": [{"pgn": GAME, "rules": "chess"}, {"rules": "bughouse"}, {"rules": "chess"}] * 40}
    text = json.dumps(archive, indent=indent)
    games = read(text + text, limits=Limits(max_game_chars=1000))
    assert games[::3] == read(GAME) * 80
    assert list(map(str, games[-2:])) == ["game 239: it is bughouse, not standard chess", "game 240: it has no PGN"]
    assert "cut off" in read(text[:-40])[-1].reason
    assert read(json.dumps([EXPORT] * 2, indent=indent)) == read(json.dumps(EXPORT, indent=indent)) * 2
    assert read(json.dumps(archive["games"][0])) == read(GAME)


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
        (b"\0\0\x2c\0\x2e\1" * 20, "export a database as PGN"),
        (zipped({"notes.txt": "Enjoy"}), "no games found"),
        (zipped({"a.pgn": GAME, "b.zip": zipped({"b.pgn": GAME})}), "holds another one"),
        (zipped({"a.pgn": GAME}, zipfile.ZIP_BZIP2), "not packed with Deflate"),
        (zipped({"a.pgn": GAME}, zipfile.ZIP_STORED).replace(b"Nf3", b"Nh3"), "damaged or incomplete"),
        (b'{"games": []}', "no games found"),
        (b"PK\3\4\x14\0\0\0", ".zip"),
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
