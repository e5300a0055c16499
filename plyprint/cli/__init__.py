"""The `plyprint` command. Commands import what is heavy inside their functions, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys

import typer

from plyprint.cli import extension
from plyprint.cli.files import identify, moves, review, style, uci
from plyprint.cli.research import bench, calibrate, measure, train
from plyprint.cli.services import api, bot, doctor, keys, up, watch, worker

app = typer.Typer(
    help="Chess style matches, human move odds and fair-play review for Lichess.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_LIVE, _FILES, _MODELS = "Live", "On files, with no server", "Training and measuring"

app.command(rich_help_panel=_LIVE)(up.up)
app.command(rich_help_panel=_LIVE)(worker.worker)
app.command(rich_help_panel=_LIVE)(api.api)
app.command(rich_help_panel=_LIVE)(watch.watch)
app.command(rich_help_panel=_LIVE)(extension.extension)
app.command(rich_help_panel=_LIVE)(doctor.doctor)
app.add_typer(bot.app, name="bot", rich_help_panel=_LIVE)
app.add_typer(keys.app, name="keys", rich_help_panel=_LIVE)

app.command(rich_help_panel=_FILES)(style.style)
app.command(rich_help_panel=_FILES)(moves.moves)
app.command(rich_help_panel=_FILES)(review.review)
app.command(rich_help_panel=_FILES)(identify.identify)
app.command(rich_help_panel=_FILES)(uci.uci)

app.add_typer(train.app, name="train", rich_help_panel=_MODELS)
app.command("eval", rich_help_panel=_MODELS)(measure.eval_command)
app.command(rich_help_panel=_MODELS)(measure.rebuild)
app.command(rich_help_panel=_MODELS)(calibrate.calibrate)
app.command(rich_help_panel=_MODELS)(calibrate.fair_play_figures)
app.command(rich_help_panel=_MODELS)(bench.bench)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products are small, and its idle threads spin
    # PyTorch brings millions of objects. Walking them while it loads, and again at the exit, takes about a second.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # players' names come in every script, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except Exception as error:
        from plyprint.cli.errors import is_users, one_line

        if not is_users(error):
            raise
        sys.exit(f"plyprint: {one_line(error)}")
