"""Progress and remarks go to standard error, so that standard output holds the result alone."""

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
    """Names come from files, so nothing printed is read as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    return movetext.printable(text, len(text))


def progress_bar(*, wanted: bool = True) -> Progress:
    errors = console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    shown = wanted and errors.is_terminal
    return Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=not shown)


def remark(progress: Progress, text: str) -> None:
    progress.console.print(printable(text), soft_wrap=True)


@contextmanager
def step(progress: Progress, description: str) -> Iterator[None]:
    task = progress.add_task(description, total=None)
    yield
    progress.remove_task(task)


@contextmanager
def open_seekable(path: Path) -> Iterator[BinaryIO]:
    """The file; or, of a pipe, a copy that has a size and can be read twice."""
    with path.open("rb") as stream:
        if stream.seekable():
            yield stream
            return
        with TemporaryFile() as copy:
            copyfileobj(stream, copy)
            yield copy


@contextmanager
def reading(progress: Progress, stream: BinaryIO, description: str) -> Iterator[BinaryIO]:
    """The stream from its start, moving a bar as it is read."""
    size = stream.seek(0, 2)
    stream.seek(0)
    task = progress.add_task(description, total=size)
    yield progress.wrap_file(stream, task_id=task)
    progress.remove_task(task)


def load_predictor(progress: Progress) -> "Predictor":
    with step(progress, "Loading the models"):
        import torch

        from models.inference.predictor import Predictor
        from worker.settings import spare_cores

        torch.set_num_threads(spare_cores())
        return Predictor.load()
