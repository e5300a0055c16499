"""The command, run as its user would."""

import asyncio
import re
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import psutil

from tests.waiting import until

COMMAND = (sys.executable, "-m", "plyprint")


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


class Up:
    def __init__(self, process, log):
        self.process, self._log = process, log

    def output(self):
        return self._log.read_text()

    async def says(self, pattern):
        def found():
            assert self.process.returncode is None, self.output()
            return re.search(pattern, self.output())

        return await until(found, 300)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@asynccontextmanager
async def up(folder, *arguments):
    log = folder / "up.log"
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *COMMAND, "up", "--port", "0", *map(str, arguments), stdout=output, stderr=output
        )
    try:
        running = Up(process, log)
        running.url = (await running.says(r"up at (http\S+)"))[1]
        yield running
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
