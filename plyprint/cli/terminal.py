"""Helps commands to write to a terminal. Progress and remarks go to standard error, and only results to the output."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from games.formats import movetext

if TYPE_CHECKING:
    from models.inference.predictor import Predictor


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads nothing as markup, because names come from files."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """Return the text with anything that could drive a terminal made a space."""
    return movetext.printable(text, len(text))


def progress_bar(*, wanted: bool = True) -> Progress:
    """Return a progress display, which shows only if standard error is a terminal."""
    errors = console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    shown = wanted and errors.is_terminal
    return Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=not shown)


def remark(progress: Progress, text: str) -> None:
    """Print a line on standard error, above the progress display."""
    progress.console.print(printable(text), soft_wrap=True)


@contextmanager
def step(progress: Progress, description: str) -> Iterator[None]:
    """Show a spinner for work of unknown length."""
    task = progress.add_task(description, total=None)
    yield
    progress.remove_task(task)


@contextmanager
def open_seekable(path: Path) -> Iterator[BinaryIO]:
    """Open the file or, for a pipe, a temporary copy that has a size and can be read twice."""
    with path.open("rb") as stream:
        if stream.seekable():
            yield stream
            return
        with TemporaryFile() as copy:
            copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def reading(progress: Progress, stream: BinaryIO, description: str) -> Iterator[BinaryIO]:
    """Give the stream from its start, and move a bar as it is read."""
    size = stream.seek(0, 2)
    stream.seek(0)
    task = progress.add_task(description, total=size)
    yield progress.wrap_file(stream, task_id=task)
    progress.remove_task(task)


def load_predictor(progress: Progress) -> "Predictor":
    """Load the models behind a spinner, with one thread for each spare core."""
    with step(progress, "Loading the models"):
        import torch

        from models.inference.predictor import Predictor
        from worker.settings import spare_cores

        torch.set_num_threads(spare_cores())
        return Predictor.load()
