"""The `plyprint` command. Commands import what is heavy inside their functions, so that `--help` is instant."""

import importlib
import inspect
import pkgutil
import sys

import typer

import plyprint.commands

app = typer.Typer(
    help="Chess style matches, human move odds and fair-play review for Lichess.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    pass


for _info in pkgutil.iter_modules(plyprint.commands.__path__):
    _module = importlib.import_module(f"plyprint.commands.{_info.name}")
    if isinstance(getattr(_module, "app", None), typer.Typer):
        app.add_typer(_module.app, name=_info.name)
        continue
    for _name, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__ and not _name.startswith("_"):
            app.command(_name.removesuffix("_command").rstrip("_").replace("_", "-"))(_function)


def main() -> None:
    try:
        app()
    except (ValueError, OSError, ExceptionGroup) as error:
        if isinstance(error, ExceptionGroup) and error.split((ValueError, OSError))[1]:
            raise
        from plyprint.errors import one_line

        sys.exit(f"plyprint: {one_line(error)}")
