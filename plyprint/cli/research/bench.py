import json
import signal
from pathlib import Path
from typing import Annotated

import typer

_REPORT = """\
{games:,} games at once, {watched} of them watched; workers: {workers} ({device}); {machine}

Pipeline        {pipeline_moves_per_s:>9,.0f} moves/s
Model step      {model_moves_per_s:>9,.0f} moves/s   the pipeline reaches {pipeline_over_model:.2f} of it
From scratch    {baseline_moves_per_s:>9,.0f} moves/s   the pipeline is {pipeline_over_baseline:.0f} times as fast
Move to overlay {p99_ms:>9,.1f} ms        p99 at half of the top rate; median {p50_ms:.1f} ms
Move to storage {stored_mean_ms:>9,.1f} ms        the mean of all games; those that nobody watches wait longer
Move 60 over 10 {late_over_early_cost:>9.2f}
Memory          {worker_memory_mb:>9,.0f} MB        a worker's; Redis holds {redis_memory_mb:,.0f} MB"""


def bench(
    file: Annotated[Path | None, typer.Argument(help="Games to replay.", show_default="self-played games")] = None,
    games: Annotated[int, typer.Option(min=1, help="Games running at once.")] = 1000,
    watched: Annotated[int, typer.Option(min=1, help="How many of them have a WebSocket open.")] = 40,
    workers: Annotated[int, typer.Option(min=1, max=16, help="Worker processes.")] = 1,
    seconds: Annotated[float, typer.Option(min=0.1, max=3600, help="The length of each measurement.")] = 6,
    shares: Annotated[
        str | None,
        typer.Option(metavar="LOADS", help="Instead, time one client under another's loads: `all`, or a list of them."),
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="Instead, time commands and requests at two sizes: `all`, or a list of them."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Measure the speed of a real Redis, worker and WebSockets on this machine."""
    from plyprint.cli.terminal import progress_bar, step

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its processes are stopped too
    if shares:
        from plyprint.evaluation.bench.shares import run

        return run(shares, seconds, as_json=as_json)
    if features:
        from plyprint.evaluation.bench.features import print_figures

        return print_figures(features, as_json=as_json)
    with progress_bar() as progress:
        with step(progress, "Loading the models"):
            from plyprint.evaluation.bench.run import measure
        figures = measure(file, games, watched, workers, seconds, progress)
    print(json.dumps(figures) if as_json else _REPORT.format(**figures))
