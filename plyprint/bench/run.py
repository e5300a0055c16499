"""One run of every measurement, on the same cores."""

import asyncio
import gc
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import numpy as np
import psutil
import torch
from rich.progress import Progress

from insight.live import LiveEngine
from models.predictor import Predictor
from plyprint.bench import load, model
from plyprint.bench.pipeline import Driver
from plyprint.bench.rig import Rig
from plyprint.offline.terminal import load_predictor, step
from store.connection import connect
from worker.settings import WorkerSettings

MB = 1e6

Figures = dict[str, float]


def measure(
    file: Path | None, boards: int, watched: int, worker_count: int, seconds: float, progress: Progress
) -> dict[str, float | str]:
    replayed = load.file_games(file) if file else None
    all_threads = torch.get_num_threads()
    predictor = load_predictor(progress)
    with step(progress, "Playing some games"):
        long_games = load.self_played(predictor)
    games = replayed or load.usual_lengths(long_games)
    gc.freeze()
    with step(progress, "Timing the model step"):
        batch = load.tables(games, min(boards, 2 * predictor.runner.batch))
        alone = _model_alone(predictor, batch, all_threads, seconds)
        alone["late_over_early_cost"] = model.late_over_early(predictor, long_games, boards)
    with TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        whole = asyncio.run(_pipeline(rig, load.tables(games, boards), watched, worker_count, seconds, progress))
    figures = {
        **whole,
        **alone,
        "pipeline_over_model": whole["pipeline_moves_per_s"] / alone["model_moves_per_s"],
        "pipeline_over_baseline": whole["pipeline_moves_per_s"] / alone["baseline_moves_per_s"],
    }
    return {
        **{name: round(value, 2) for name, value in figures.items()},
        "games": boards,
        "watched": min(watched, boards),
        "workers": worker_count,
        "device": str(predictor.device),
        "machine": f"{platform.machine()}, {psutil.cpu_count()} cores",
        "weights": predictor.weights_id,
    }


def _model_alone(predictor: Predictor, tables: list[load.Table], all_threads: int, seconds: float) -> Figures:
    """Each on all the cores or on the worker's, whichever is faster, so that the pipeline is not flattered."""
    engine = LiveEngine(predictor)
    engine.step([table.now() for table in tables])
    steps, baselines = [], []
    for threads in dict.fromkeys((all_threads, WorkerSettings().threads)):
        torch.set_num_threads(threads)
        steps.append(model.step_rate(engine, tables, seconds / 3))
        baselines.append(model.baseline_rate(predictor, tables, seconds / 5))
    return {"model_moves_per_s": max(steps), "baseline_moves_per_s": max(baselines)}


async def _pipeline(
    rig: Rig, tables: list[load.Table], watched: int, worker_count: int, seconds: float, progress: Progress
) -> Figures:
    rig.environment["PLYPRINT_SOCKETS_PER_CLIENT"] = str(2 * watched)
    unlimited = aiohttp.TCPConnector(limit=0)
    async with (
        connect(rig.redis.url) as redis,
        aiohttp.ClientSession(connector=unlimited) as session,
        asyncio.TaskGroup() as tasks,
    ):
        driver = Driver(rig, redis, tables)
        with step(progress, f"Starting the pipeline with {len(tables):,} games"):
            worker_processes = [psutil.Process(rig.start_worker().pid) for _ in range(worker_count)]
            api, url = await rig.start_api()
            await rig.until_sharing(redis, worker_count)
            watchers = [
                tasks.create_task(driver.watch(session, url, table))
                for table in tables[:: max(len(tables) // watched, 1)][:watched]
            ]
            await driver.fill()
        parts = {
            "worker": worker_processes,
            "api": [psutil.Process(api.pid)],
            "redis": [psutil.Process(rig.redis.process.pid)],
            "driver": [psutil.Process()],
        }
        with step(progress, "Finding the top rate"):
            before = {name: _cpu_seconds(processes) for name, processes in parts.items()}
            rate, moves = await driver.top_rate(seconds)
            cpu = {
                f"{name}_cpu_us_per_move": (_cpu_seconds(parts[name]) - before[name]) / moves * 1e6 for name in parts
            }
        with step(progress, "Timing overlays at half of it"):
            latencies = await driver.latencies(rate / 2, seconds)
        for watcher in watchers:
            watcher.cancel()
        return {
            "pipeline_moves_per_s": rate,
            "p50_ms": float(np.percentile(latencies, 50)) * 1000,
            "p99_ms": float(np.percentile(latencies, 99)) * 1000,
            "latency_samples": len(latencies),
            "worker_memory_mb": max(process.memory_info().rss for process in worker_processes) / MB,
            "redis_memory_mb": (await redis.info("memory"))["used_memory"] / MB,
            **cpu,
        }


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))
