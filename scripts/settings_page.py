"""Prints docs/settings.md, from the settings' classes."""

from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings

from bot.settings import BotSettings
from extension_api.settings import ApiSettings
from fairplay.settings import ReviewSettings
from games.chesscom.settings import ChessComSettings
from games.lichess.settings import LichessSettings
from plyprint.settings import Settings
from worker.settings import WorkerSettings

HEAD = """# Settings

<!-- Made by `python scripts/settings_page.py > docs/settings.md`. Edit the settings' classes instead. -->

Every setting is an environment variable. An empty one counts as unset, and `plyprint doctor` checks their values."""
SECTIONS: dict[str, type[BaseSettings]] = {
    "Every process": Settings,
    "[Lichess](watching.md)": LichessSettings,
    "[chess.com](watching.md#chesscom)": ChessComSettings,
    "[The API](api.md)": ApiSettings,
    "[The bot](bot.md)": BotSettings,
    "[Workers](operating.md)": WorkerSettings,
    "[Reviews](fair-play.md)": ReviewSettings,
}
# The models and the engine are found without a settings class, as they sit below every service.
PROGRAMS = """## The models and the engine

| Variable | Default | Meaning |
|---|---|---|
| `PLYPRINT_DEVICE` |  | A PyTorch device. By default CUDA if it is there, else the CPU. |
| `PLYPRINT_WEIGHTS` |  | A folder of [your own weights](training.md), in place of the shipped ones. |
| `PLYPRINT_STOCKFISH` |  | The engine's path. By default `stockfish` on the PATH, or in `/usr/games`. |"""


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.default in (None, ""):
        return ""
    if isinstance(field.default, frozenset):
        return f"`{','.join(sorted(field.default))}`"
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"


def page() -> str:
    parts, listed = [HEAD], set()
    for title, settings in SECTIONS.items():
        lines = [f"## {title}", "", "| Variable | Default | Meaning |", "|---|---|---|"]
        for name, field in settings.model_fields.items():
            if (variable := settings.model_config["env_prefix"] + name.upper()) not in listed:
                assert field.description, f"{variable} has no description"
                lines.append(f"| `{variable}` | {_default(field)} | {field.description} |")
            listed.add(variable)
        parts.append("\n".join(lines))
    return "\n\n".join([*parts, PROGRAMS])


if __name__ == "__main__":
    print(page())
