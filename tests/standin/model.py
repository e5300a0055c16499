"""The stand-in's games, and the shapes in which Lichess writes them. Nothing here uses the product's code."""

import asyncio
import itertools
from dataclasses import dataclass, field
from datetime import UTC, datetime

import chess

STATUS_IDS = {
    "created": 10, "started": 20, "aborted": 25, "mate": 30, "resign": 31, "stalemate": 32, "timeout": 33, "draw": 34,
    "outoftime": 35, "cheat": 36, "noStart": 37, "unknownFinish": 38, "insufficientMaterialClaim": 39, "variantEnd": 60,
}  # fmt: skip
DELAY = 3
_numbers = itertools.count(1)


def seat(name, rating=1500, **more):
    """A player as exports write one. Lichess's AI is {"aiLevel": 3}, and an anonymous player is {}."""
    return {"user": {"id": name.lower(), "name": name}, "rating": rating, **more}


@dataclass(eq=False)
class LiveGame:
    """Change it through `play`, `take_back` and `finish`, so that open streams hear of it."""

    id: str = field(default_factory=lambda: f"game{next(_numbers):04}")
    white: dict = field(default_factory=lambda: seat("Ann"))
    black: dict = field(default_factory=lambda: seat("Bob"))
    clock: tuple[int, int] | None = (180, 2)  # seconds; None is correspondence
    speed: str = "blitz"
    variant: str = "standard"
    initial_fen: str | None = None
    rated: bool = True
    created_at: int = field(default_factory=lambda: 1_750_000_000_000 + 60_000 * next(_numbers))
    status: str = "started"
    winner: str | None = None
    arena: str | None = None
    swiss: str | None = None
    keeps_clocks: bool = True  # old games have a time control but no record of the clocks
    king_takes_rook: bool = True  # how its streams spell castling

    def __post_init__(self):
        self.board = chess.Board(self.initial_fen or chess.STARTING_FEN)
        self.san = []
        self.centis = []  # the mover's, after each ply
        self.frames = []  # a move stream's line for each position
        self.listeners: set[asyncio.Queue] = set()  # each gets a frame for a move, and None at the end
        if self.clock is None:
            self.speed = "correspondence"
        self.frames.append(self._frame(None))

    @classmethod
    def from_export(cls, data, **changes):
        """The game of an NDJSON line, before its first move."""
        clock = data.get("clock")
        fields = {
            "id": data["id"],
            **data["players"],
            "clock": (clock["initial"], clock["increment"]) if clock else None,
            "speed": data["speed"],
            "variant": data["variant"],
            "initial_fen": data.get("initialFen"),
            "rated": data["rated"],
            "created_at": data["createdAt"],
            "keeps_clocks": "clocks" in data,
        }
        return cls(**fields | changes)

    @property
    def running(self):
        return STATUS_IDS[self.status] < 25

    @property
    def user_ids(self):
        return [player["user"]["id"] for player in (self.white, self.black) if "user" in player]

    def play(self, moves, centis=()):
        """Moves in SAN or UCI, with spaces between or as a list. Each takes 1.37 seconds unless `centis` says."""
        for text, left in itertools.zip_longest(moves.split() if isinstance(moves, str) else moves, centis):
            if text is None:
                break
            move = self.board.parse_san(text)
            uci = self.board.uci(move, chess960=self.king_takes_rook)
            self.centis.append(self._next_clock() if left is None else left)
            self.san.append(self.board.san_and_push(move))
            self.frames.append(self._frame(uci))
            self._tell(self.frames[-1])
        return self

    def take_back(self, plies):
        """Move streams get no word of it."""
        for _ in range(plies):
            for history in (self.board, self.san, self.centis, self.frames):
                history.pop()
        return self

    def finish(self, status="resign", winner="white"):
        self.status, self.winner = status, winner
        self._tell(None)
        return self

    def _tell(self, frame):
        for listener in self.listeners:
            listener.put_nowait(frame)

    def _start_clock(self, colour):
        return self.clock[0] * (50 if (self.white, self.black)[colour].get("berserk") else 100)

    def _next_clock(self):
        if self.clock is None:
            return None
        if len(self.centis) < 2:  # clocks start once both have moved
            return self._start_clock(len(self.centis))
        return max(self.centis[-2] - 137, 0) + self.clock[1] * 100

    def _frame(self, uci):
        frame = {"fen": self.board.fen()} | ({"lm": uci} if uci else {})
        if self.clock and self.keeps_clocks:
            for colour, name in enumerate(("wc", "bc")):
                frame[name] = round((self.centis[colour::2] or [self.clock[0] * 100])[-1] / 100)
        return frame

    def _players(self, berserk=False):
        seats = {"white": self.white, "black": self.black}
        return {colour: {k: v for k, v in it.items() if berserk or k != "berserk"} for colour, it in seats.items()}

    def _exported_plies(self):
        return max(len(self.san) - DELAY, 5) if self.running else len(self.san)

    def _common(self):
        return {
            "id": self.id,
            "rated": self.rated,
            "speed": self.speed,
            "perf": self.speed if self.variant in ("standard", "fromPosition") else self.variant,
            "createdAt": self.created_at,
            "source": "arena" if self.arena else "swiss" if self.swiss else "pool",
        } | ({"initialFen": self.initial_fen} if self.initial_fen else {})

    def description(self, final=False):
        """A move stream's first or last line."""
        variant = {"key": self.variant, "name": self.variant.capitalize()}
        line = self._common() | {"variant": variant, "players": self._players()}
        if final:
            status = {"id": STATUS_IDS[self.status], "name": self.status}
            line |= {"fen": self.board.fen(), "turns": len(self.san), "status": status}
            line |= {"winner": self.winner} if self.winner else {}
        return line

    def export(self, clocks=False, berserk=False):
        plies = self._exported_plies()
        data = self._common() | {
            "variant": self.variant,
            "lastMoveAt": self.created_at + 1000 * len(self.san),
            "status": self.status,
            "players": self._players(berserk),
            "moves": " ".join(self.san[:plies]),
        }
        if self.winner:
            data["winner"] = self.winner
        if self.arena:
            data["arenaTour"] = {"id": self.arena}
        if self.swiss:
            data["swissTour"] = {"id": self.swiss}
        if self.clock:
            base, increment = self.clock
            data["clock"] = {"initial": base, "increment": increment, "totalTime": base + 40 * increment}
            if clocks and self.keeps_clocks:
                extra = self.centis[-2:-1] if self.status in ("resign", "outoftime") else []
                data["clocks"] = self.centis[:plies] + extra
        return data

    def pgn(self, clocks=False, broadcast=None):
        """`broadcast` is a round's id: a broadcast has no delay."""
        result = {"white": "1-0", "black": "0-1"}.get(self.winner) or ("*" if self.running else "1/2-1/2")
        began = datetime.fromtimestamp(self.created_at / 1000, UTC)
        url = f"https://lichess.org/{f'broadcast/open/round-1/{broadcast}/' if broadcast else 'game/'}{self.id}"
        tags = {"Event": "Open" if broadcast else f"Rated {self.speed} game", "Site": url, "Result": result}
        for colour, player in (("White", self.white), ("Black", self.black)):
            tags |= {colour: player.get("user", {}).get("name", "Anonymous"), f"{colour}Elo": player.get("rating", "?")}
        tags |= {"UTCDate": f"{began:%Y.%m.%d}", "UTCTime": f"{began:%H:%M:%S}", "Variant": self.variant.capitalize()}
        tags["TimeControl"] = "{}+{}".format(*self.clock) if self.clock else "-"
        tags |= {"GameURL": url} if broadcast else {}
        tags |= {"FEN": self.initial_fen} if self.initial_fen else {}
        words = []
        for ply, san in enumerate(self.san[: None if broadcast else self._exported_plies()]):
            words.append(san if ply % 2 else f"{ply // 2 + 1}. {san}")
            if clocks and self.clock and self.keeps_clocks:
                left = round(self.centis[ply] / 100)
                words.append(f"{{ [%clk {left // 3600}:{left // 60 % 60:02}:{left % 60:02}] }}")
        head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
        return f"{head}\n{' '.join([*words, result])}\n\n\n"


@dataclass
class Event:
    """An arena, a Swiss or a broadcast round."""

    kind: str
    id: str
    games: list[LiveGame] = field(default_factory=list)
    finished: bool = False
    round: int = 1
    private: bool = False  # a broadcast that only a token with study:read may see
