"""Runs all the benchmark's measurements on the same cores."""

import asyncio
import gc
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import numpy as np
import psutil
import torch
from redis.asyncio import Redis
from rich.progress import Progress

from models.inference.self_check import checked
from plyprint.cli.terminal import load_predictor, step
from plyprint.evaluation.bench import load, model
from plyprint.evaluation.bench.pipeline import Driver
from plyprint.evaluation.bench.rig import Rig
from store.connection import connect

MB = 1e6
ROUNDS = 3

Figures = dict[str, float]


def measure(
    file: Path | None, board_count: int, watched: int, worker_count: int, seconds: float, progress: Progress
) -> dict[str, float | str]:
    replayed = load.file_games(file) if file else None
    all_threads = torch.get_num_threads()
    predictor = checked(load_predictor(progress))
    with step(progress, "Playing some games"):
        long_games = load.self_played(predictor)
    games = replayed or load.usual_lengths(long_games)
    gc.freeze()
    with step(progress, "Timing early and late moves"):
        late_over_early = model.late_over_early(predictor, long_games, board_count)
        few_boards = load.load_boards(games, min(board_count, 2 * predictor.device_config.batch))
        model_rates = model.ModelRates(predictor, few_boards, all_threads)
    with TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        boards = load.load_boards(games, board_count)
        figures = asyncio.run(_pipeline(rig, boards, model_rates, watched, worker_count, seconds, progress))
    figures |= {
        "model_moves_per_s": model_rates.step_rate,
        "baseline_moves_per_s": model_rates.baseline_rate,
        "late_over_early_cost": late_over_early,
        "pipeline_over_model": figures["pipeline_moves_per_s"] / model_rates.step_rate,
        "pipeline_over_baseline": figures["pipeline_moves_per_s"] / model_rates.baseline_rate,
    }
    return {
        **{name: round(value, 2) for name, value in figures.items()},
        "games": board_count,
        "watched": min(watched, board_count),
        "workers": worker_count,
        "device": str(predictor.device),
        "machine": f"{platform.machine()}, {psutil.cpu_count()} cores",
        "weights": predictor.weights_id,
    }


async def _pipeline(
    rig: Rig,
    boards: list[load.LoadBoard],
    model_rates: model.ModelRates,
    watched: int,
    worker_count: int,
    seconds: float,
    progress: Progress,
) -> Figures:
    rig.environment["PLYPRINT_SOCKETS_PER_CLIENT"] = str(2 * watched)
    unlimited = aiohttp.TCPConnector(limit=0)
    async with (
        connect(rig.redis.url) as redis,
        aiohttp.ClientSession(connector=unlimited) as session,
        asyncio.TaskGroup() as tasks,
    ):
        driver = Driver(rig, redis, boards)
        with step(progress, f"Starting the pipeline with {len(boards):,} games"):
            worker_processes = [psutil.Process(rig.start_worker().pid) for _ in range(worker_count)]
            api, url = await rig.start_api()
            await rig.until_sharing(redis, worker_count)
            watchers = [
                tasks.create_task(driver.watch(session, url, board))
                for board in boards[:: max(len(boards) // watched, 1)][:watched]
            ]
            await driver.fill()
        parts = {
            "worker": worker_processes,
            "api": [psutil.Process(api.pid)],
            "redis": [psutil.Process(rig.redis.process.pid)],
            "driver": [psutil.Process()],
        }
        with step(progress, "Timing the model step and the pipeline's top rate, in turn"):
            top = await _top_rates(rig, redis, driver, model_rates, parts, seconds)
        with step(progress, "Timing overlays at half of that rate"):
            rate = top["pipeline_moves_per_s"] / 2
            latencies, backlogs = await asyncio.gather(
                driver.latencies(rate, 2 * seconds), driver.backlogs(2 * seconds)
            )
        for watcher in watchers:
            watcher.cancel()
        return {
            **top,
            "p50_ms": float(np.percentile(latencies, 50)) * 1000,
            "p99_ms": float(np.percentile(latencies, 99)) * 1000,
            "latency_samples": len(latencies),
            "stored_mean_ms": float(np.mean(backlogs)) / rate * 1000,  # Little's law
            "worker_memory_mb": max(process.memory_info().rss for process in worker_processes) / MB,
            "redis_memory_mb": (await redis.info("memory"))["used_memory"] / MB,
        }


async def _top_rates(
    rig: Rig,
    redis: Redis,
    driver: Driver,
    model_rates: model.ModelRates,
    parts: dict[str, list[psutil.Process]],
    seconds: float,
) -> Figures:
    """Time the model step and the pipeline alternately, so that drift in the machine's speed cancels in their ratio."""

    async def redis_is_idle() -> bool:
        return not (await redis.info("persistence"))["aof_rewrite_in_progress"]

    pipeline, cpu = model.Rate(), dict.fromkeys(parts, 0.0)
    for _ in range(ROUNDS):
        await rig.until(redis_is_idle)
        model_rates.measure(seconds / ROUNDS)
        before = {name: _cpu_seconds(processes) for name, processes in parts.items()}
        pipeline.add(*await driver.top_rate(seconds / ROUNDS))
        for name, processes in parts.items():
            cpu[name] += _cpu_seconds(processes) - before[name]
    each = {f"{name}_cpu_us_per_move": spent / pipeline.moves * 1e6 for name, spent in cpu.items()}
    return {"pipeline_moves_per_s": pipeline.per_second, **each}


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))
