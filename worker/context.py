"""What a worker lends to its call handlers and background jobs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

from pydantic import BaseModel
from redis.asyncio import Redis

from games.engine.engines import Engines
from games.engine.move_values import ValueEngine
from games.scheduling import Scheduler
from store.calls.client import Reply, Request, WorkerCall
from store.calls.jobs import WorkerJob

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class WorkerContext:
    redis: Redis
    predictor: "Predictor"
    scheduler: Scheduler = field(default_factory=Scheduler)
    engines: Engines = field(default_factory=Engines)
    on_report: Callable[[float, str], Awaitable[None]] | None = None

    async def compute(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        """Run the function in a thread, within the share of the client who asked."""
        return await self.scheduler.run(function, *args)

    async def search(self, function: Callable[[ValueEngine, *Arguments], Result], *args: *Arguments) -> Result:
        """Run `function(engine, *args)` as `compute` does. Each search is a checkpoint."""
        return await self.compute(lambda: self.engines.run(function, *args))

    async def report(self, progress: float, partial: BaseModel | None = None) -> None:
        """Tell those who wait for a job how far it has come, from 0 to 1, and perhaps its result so far."""
        if self.on_report:
            await self.on_report(progress, partial.model_dump_json() if partial else "")


Handler = Callable[[WorkerContext, bytes], Awaitable[BaseModel]]


def handler(
    call: WorkerCall[Request, Reply] | WorkerJob[Request, Reply],
    answer: Callable[[WorkerContext, Request], Awaitable[Reply]],
) -> dict[str, Handler]:
    """Return the entry of the handlers' table by which `answer` serves this kind of call."""
    return {call.kind: lambda context, payload: answer(context, call.request.model_validate_json(payload))}
