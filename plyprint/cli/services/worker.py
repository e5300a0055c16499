import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from typing import Annotated

import typer

log = logging.getLogger(__name__)


def worker(
    follow_stdin: Annotated[bool, typer.Option(hidden=True, help="Stop when standard input closes.")] = False,
) -> None:
    """Run the models for live games, profiles, the bot and reviews. Start several to share the load."""
    from plyprint.cli import service
    from plyprint.settings import Settings

    if follow_stdin:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    service.run(_work(Settings().find_redis()))


async def _work(redis_url: str) -> None:
    log.info("Loading the models")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for large tensors; PyTorch reads it once
    import torch

    from games.classics import classic_games
    from insight.live.step import BRIEF_BATCHES, analyse
    from models.inference.kernels import build_kernels
    from models.inference.predictor import Predictor
    from models.inference.self_check import checked, for_embeddings, in_graphs
    from store.connection import connect
    from worker.service import serve
    from worker.settings import WorkerSettings

    settings = WorkerSettings()
    torch.set_num_threads(settings.threads)
    predictor = checked(Predictor.load())
    analyse(predictor, classic_games()[:1])  # warm up before we hold shards and calls wait on us
    in_graphs(predictor)
    in_graphs(for_embeddings(predictor))
    gc.freeze()  # again, now that PyTorch is loaded
    log.info("The worker is ready, on %s", predictor.device, extra={"weights": predictor.weights_id})
    async with connect(redis_url) as redis, asyncio.TaskGroup() as tasks:
        if predictor.device.type == "cpu":
            tasks.create_task(
                asyncio.to_thread(build_kernels, predictor, BRIEF_BATCHES * predictor.device_config.batch)
            )
        await serve(redis, predictor, settings)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
