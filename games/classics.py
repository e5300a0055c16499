"""A few famous games, for a replay that needs neither a file nor Lichess."""

from games.formats.reader import RawGame, check_moves
from games.game import Game, Player, Result

# id, White, Black, event, year, result, moves
_CLASSICS: tuple[tuple[str, str, str, str, int, Result, str], ...] = (
    (
        "immortal", "Adolf Anderssen", "Lionel Kieseritzky", "The Immortal Game, London", 1851, "1-0",
        """e4 e5 f4 exf4 Bc4 Qh4 Kf1 b5 Bxb5 Nf6 Nf3 Qh6 d3 Nh5 Nh4 Qg5 Nf5 c6 g4 Nf6 Rg1 cxb5 h4 Qg6 h5 Qg5 Qf3 Ng8
        Bxf4 Qf6 Nc3 Bc5 Nd5 Qxb2 Bd6 Bxg1 e5 Qxa1 Ke2 Na6 Nxg7 Kd8 Qf6 Nxf6 Be7""",
    ),
    (
        "opera", "Paul Morphy", "Duke Karl and Count Isouard", "The Opera Game, Paris", 1858, "1-0",
        """e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5 Nbd7 O-O-O Rd8
        Rxd7 Rxd7 Rd1 Qe6 Bxd7 Nxd7 Qb8 Nxb8 Rd8""",
    ),
    (
        "lodz1907", "Gersz Rotlewi", "Akiba Rubinstein", "Łódź", 1907, "0-1",
        """d4 d5 Nf3 e6 e3 c5 c4 Nc6 Nc3 Nf6 dxc5 Bxc5 a3 a6 b4 Bd6 Bb2 O-O Qd2 Qe7 Bd3 dxc4 Bxc4 b5 Bd3 Rd8 Qe2 Bb7
        O-O Ne5 Nxe5 Bxe5 f4 Bc7 e4 Rac8 e5 Bb6 Kh1 Ng4 Be4 Qh4 g3 Rxc3 gxh4 Rd2 Qxd2 Bxe4 Qg2 Rh3""",
    ),
    (
        "avro1938", "Mikhail Botvinnik", "José Raúl Capablanca", "AVRO, Rotterdam", 1938, "1-0",
        """d4 Nf6 c4 e6 Nc3 Bb4 e3 d5 a3 Bxc3 bxc3 c5 cxd5 exd5 Bd3 O-O Ne2 b6 O-O Ba6 Bxa6 Nxa6 Bb2 Qd7 a4 Rfe8
        Qd3 c4 Qc2 Nb8 Rae1 Nc6 Ng3 Na5 f3 Nb3 e4 Qxa4 e5 Nd7 Qf2 g6 f4 f5 exf6 Nxf6 f5 Rxe1 Rxe1 Re8 Re6 Rxe6
        fxe6 Kg7 Qf4 Qe8 Qe5 Qe7 Ba3 Qxa3 Nh5 gxh5 Qg5 Kf8 Qxf6 Kg8 e7 Qc1 Kf2 Qc2 Kg3 Qd3 Kh4 Qe4 Kxh5 Qe2
        Kh4 Qe4 g4 Qe1 Kh5""",
    ),
    (
        "century", "Donald Byrne", "Bobby Fischer", "The Game of the Century, New York", 1956, "0-1",
        """Nf3 Nf6 c4 g6 Nc3 Bg7 d4 O-O Bf4 d5 Qb3 dxc4 Qxc4 c6 e4 Nbd7 Rd1 Nb6 Qc5 Bg4 Bg5 Na4 Qa3 Nxc3 bxc3 Nxe4
        Bxe7 Qb6 Bc4 Nxc3 Bc5 Rfe8 Kf1 Be6 Bxb6 Bxc4 Kg1 Ne2 Kf1 Nxd4 Kg1 Ne2 Kf1 Nc3 Kg1 axb6 Qb4 Ra4 Qxb6 Nxd1
        h3 Rxa2 Kh2 Nxf2 Re1 Rxe1 Qd8 Bf8 Nxe1 Bd5 Nf3 Ne4 Qb8 b5 h4 h5 Ne5 Kg7 Kg1 Bc5 Kf1 Ng3 Ke1 Bb4 Kd1 Bb3
        Kc1 Ne2 Kb1 Nc3 Kc1 Rc2""",
    ),
    (
        "wijk1999", "Garry Kasparov", "Veselin Topalov", "Wijk aan Zee", 1999, "1-0",
        """e4 d6 d4 Nf6 Nc3 g6 Be3 Bg7 Qd2 c6 f3 b5 Nge2 Nbd7 Bh6 Bxh6 Qxh6 Bb7 a3 e5 O-O-O Qe7 Kb1 a6 Nc1 O-O-O
        Nb3 exd4 Rxd4 c5 Rd1 Nb6 g3 Kb8 Na5 Ba8 Bh3 d5 Qf4 Ka7 Rhe1 d4 Nd5 Nbxd5 exd5 Qd6 Rxd4 cxd4 Re7 Kb6
        Qxd4 Kxa5 b4 Ka4 Qc3 Qxd5 Ra7 Bb7 Rxb7 Qc4 Qxf6 Kxa3 Qxa6 Kxb4 c3 Kxc3 Qa1 Kd2 Qb2 Kd1 Bf1 Rd2 Rd7 Rxd7
        Bxc4 bxc4 Qxh8 Rd3 Qa8 c3 Qa4 Ke1 f4 f5 Kc1 Rd2 Qa7""",
    ),
)  # fmt: skip


def classic_games() -> list[Game]:
    games = []
    for number, (game_id, white, black, event, year, result, moves) in enumerate(_CLASSICS, 1):
        players = {"white": Player(name=white), "black": Player(name=black)}
        game = Game(id=game_id, event=event, date=str(year), result=result, site="otb", speed="classical")
        checked = check_moves(RawGame(number, game.model_copy(update=players), moves.split()))
        assert isinstance(checked, Game), checked
        games.append(checked)
    return games
