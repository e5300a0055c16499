"""The UCI engine's options, and the style that they name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from games.errors import UserError
from games.formats.reader import read_games
from games.game import Game
from games.players import pick_player, sides_of
from insight.play.turn import STRONGEST, USUAL, WEAKEST, Preference, playable
from insight.style.gallery import Gallery
from models.inference.openings import openings

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

EMPTY = "<empty>"


class UciOptions(BaseModel):
    model_config = ConfigDict(validate_assignment=True)

    limit_strength: Annotated[bool, Field(title="UCI_LimitStrength")] = True
    elo: Annotated[int, Field(title="UCI_Elo", ge=WEAKEST, le=STRONGEST)] = USUAL
    opponent: Annotated[str, Field(title="UCI_Opponent")] = ""  # title, rating, kind and name
    match_opponent: Annotated[bool, Field(title="MatchOpponent")] = False
    style: Annotated[str, Field(title="Style")] = ""
    style_file: Annotated[str, Field(title="StyleFile")] = ""
    pauses: Annotated[bool, Field(title="Pauses")] = False
    overhead: Annotated[int, Field(title="Move Overhead", ge=0, le=10_000)] = 100
    seed: Annotated[int, Field(title="Seed", ge=0, le=2**31 - 1)] = 0
    # These change nothing. lichess-bot sets them by default, and will not start an engine that lacks one.
    threads: Annotated[int, Field(title="Threads", ge=1, le=1024)] = 1
    hash_megabytes: Annotated[int, Field(title="Hash", ge=1, le=2**25)] = 16
    syzygy_path: Annotated[str, Field(title="SyzygyPath")] = ""
    show_wdl: Annotated[bool, Field(title="UCI_ShowWDL")] = False

    @classmethod
    def declarations(cls) -> list[str]:
        lines = []
        for field in cls.model_json_schema()["properties"].values():
            kind = {"boolean": "check", "integer": "spin", "string": "string"}[field["type"]]
            limits = f" min {field['minimum']} max {field['maximum']}" if kind == "spin" else ""
            default = str(field["default"]).lower() or EMPTY
            lines.append(f"option name {field['title']} type {kind} default {default}{limits}")
        return lines

    def set(self, title: str, value: str) -> None:
        names = {str(field.title).lower(): name for name, field in UciOptions.model_fields.items()}
        if title.lower() not in names:
            raise UserError(f"there is no option {title}")
        try:
            setattr(self, names[title.lower()], "" if value == EMPTY else value)
        except ValidationError as error:
            raise UserError(f"{title}: {error.errors()[0]['msg']}") from None

    @property
    def rating(self) -> int:
        theirs = "".join(self.opponent.split()[1:2])
        if self.match_opponent and theirs.isdecimal():
            return playable(int(theirs))
        return self.elo if self.limit_strength else STRONGEST


@dataclass(frozen=True)
class UciStyle:
    name: str
    preference: str | Preference

    @classmethod
    def load(cls, predictor: "Predictor", name: str, file: str) -> "UciStyle":
        """Return the style of a master or, given a file of games, of a player in it."""
        if not file:
            master = Gallery.load(predictor.folder).find(name)
            return cls(master, master)
        games = [game for game in read_games(Path(file).expanduser()) if isinstance(game, Game)]
        player = pick_player(games, name or None)
        sides = sorted(sides_of(games, player), key=lambda side: side.game.date, reverse=True)
        if not sides:
            raise UserError(f"{player} made no move in {file}")
        values = predictor.fit_preference(sides).tolist()
        return cls(player, Preference(weights=predictor.weights_id, values=values, openings=openings(sides)))
