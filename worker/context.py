"""What a worker lends to its call handlers and background jobs."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

from pydantic import BaseModel
from redis.asyncio import Redis

from games.move_values import ValueEngine
from store.calls.client import Reply, Request, WorkerCall
from worker.engines import Engines

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class WorkerContext:
    redis: Redis
    predictor: "Predictor"
    executor: Executor | None = None
    engines: Engines = field(default_factory=Engines)

    async def compute(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        """Run the function in a thread, so that the event loop keeps the worker's leases meanwhile."""
        return await asyncio.get_running_loop().run_in_executor(self.executor, function, *args)

    async def search(self, function: Callable[[ValueEngine, *Arguments], Result], *args: *Arguments) -> Result:
        """Run `function(engine, *args)` as `compute` does. Keep each piece short, so that others get their turn."""
        return await self.compute(lambda: self.engines.run(function, *args))


Handler = Callable[[WorkerContext, bytes], Awaitable[BaseModel]]


def handler(
    call: WorkerCall[Request, Reply], answer: Callable[[WorkerContext, Request], Awaitable[Reply]]
) -> dict[str, Handler]:
    """Return the entry of the handlers' table by which `answer` serves this kind of call."""
    return {call.kind: lambda context, payload: answer(context, call.request.model_validate_json(payload))}
