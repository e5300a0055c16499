from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer(help="Train the networks on your own games.", no_args_is_help=True)

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="PGN or NDJSON, of any size.")
]
Out = Annotated[Path, typer.Option(file_okay=False, help="The folder for the weights.")]
Work = Annotated[
    Path | None,
    typer.Option(file_okay=False, help="The folder for prepared games and checkpoints.", show_default="OUT/work"),
]
Steps = Annotated[int, typer.Option(min=1, help="In all, counting those of a checkpoint.")]
Seed = Annotated[int, typer.Option(min=0)]
Half = Annotated[
    bool | None, typer.Option("--half/--no-half", help="Compute in bfloat16.", show_default="on CUDA only")
]


@app.command()
def moves(
    files: Files,
    out: Out,
    work: Work = None,
    steps: Steps = 20_000,
    batch: Annotated[int, typer.Option(min=8, help="Positions a step, in each process.")] = 512,
    size: Annotated[Literal["tiny", "default", "large"], typer.Option(help="large is for GPUs.")] = "default",
    start: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Go on from these weights, in their size.")
    ] = None,
    snapshot: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Keep a small copy of the run here, to go on from on any machine."),
    ] = None,
    seed: Seed = 0,
    half: Half = None,
) -> None:
    """Train MoveNet, which gives the odds of each move."""
    from plyprint.cli.research.train_run import run_moves, training_run

    with training_run(work or out / "work", steps, seed, half, snapshot) as run:
        run_moves(run, files, out, size, batch, start)


@app.command()
def head(
    files: Files,
    out: Out,
    work: Work = None,
    steps: Steps = 6000,
    positions: Annotated[int, typer.Option(min=1000, help="Each takes Stockfish about 10 ms, once.")] = 150_000,
    engine: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="A Stockfish; name several.", show_default="the one in use"),
    ] = None,
    seed: Seed = 0,
    half: Half = None,
) -> None:
    """Train the head that corrects the odds from Stockfish's values, on the MoveNet in OUT (else the one in use)."""
    from plyprint.cli.research.train_run import run_head, training_run

    with training_run(work or out / "work", steps, seed, half) as run:
        run_head(run, files, out, positions, engine)


@app.command()
def style(
    files: Files,
    out: Out,
    work: Work = None,
    steps: Steps = 1400,
    model: Annotated[
        Literal["default", "large", "paper", "paper-small"],
        typer.Option(help="StyleNet on the MoveNet in OUT (else the one in use), or the stylometry paper's model."),
    ] = "default",
    players: Annotated[int | None, typer.Option(min=2, help="In a batch.", show_default="192; the paper's 40")] = None,
    games: Annotated[int | None, typer.Option(min=2, help="Of each.", show_default="8; the paper's 20")] = None,
    most_games: Annotated[int, typer.Option(min=20, help="The most that one player contributes.")] = 100,
    seed: Seed = 0,
    half: Half = None,
) -> None:
    """Train the network that turns a player's moves into a style vector."""
    from plyprint.cli.research.train_run import run_style, training_run

    with training_run(work or out / "work", steps, seed, half) as run:
        run_style(run, files, out, model, players, games, most_games)
