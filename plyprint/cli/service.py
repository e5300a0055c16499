"""What every long-running command does: logs, metrics, and a clean stop on a signal."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from prometheus_client import start_http_server
from pythonjsonlogger.json import JsonFormatter

from plyprint.settings import Settings

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SWITCH_SECONDS = 0.0001  # beside a busy thread, every socket read and tensor operation waits this long for the GIL


def run(service: Coroutine[Any, Any, object], *, own_metrics: bool = False) -> None:
    """Run a service until it ends or a signal cancels it. With `own_metrics`, it serves /metrics itself."""
    settings = Settings()
    start_logging(settings)
    if settings.metrics_port and not own_metrics:
        start_http_server(settings.metrics_port, settings.metrics_host)
    # A full collection walks every object of every library, and holds up all overlays meanwhile.
    gc.freeze()
    gc.set_threshold(50_000)  # or each batch of moves would be walked several times before it is dropped
    sys.setswitchinterval(SWITCH_SECONDS)
    asyncio.run(_until_signal(service))


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    if settings.log_format == "json":
        names = {"levelname": "level", "name": "logger"}
        handler.setFormatter(JsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp=True))
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(level=settings.log_level, handlers=[handler], force=True)
    for chatty in ("numba", "urllib3", "berserk", "aiohttp.access"):  # the last would log sign-in codes
        logging.getLogger(chatty).setLevel(logging.WARNING)


async def _until_signal(service: Coroutine[Any, Any, object]) -> None:
    task = asyncio.create_task(service)

    def stop() -> None:
        if not task.cancelling():  # a second signal must not cut the clean-up short
            task.cancel()

    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await task
