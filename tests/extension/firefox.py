"""Firefox with the extension's zip, driven by WebDriver BiDi. Playwright cannot load an extension into it."""

import asyncio
import itertools
import json
import os
import shutil
from contextlib import asynccontextmanager

from aiohttp import ClientSession

from extension_api import add_on
from tests.extension.rig import DEFAULT_PORT
from tests.waiting import until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()

    async def send(self, method, **params):
        number = next(self._numbers)
        await self._socket.send_json({"id": number, "method": method, "params": params})
        while (answer := await self._socket.receive_json(timeout=180)).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    async def open(self, url):
        tab = (await self.send("browsingContext.create", type="tab"))["context"]
        await self.go(tab, url)
        return tab

    async def go(self, tab, url):
        await self.send("browsingContext.navigate", context=tab, url=url, wait="complete")

    async def evaluate(self, tab, script):
        answer = await self.send("script.evaluate", expression=script, target={"context": tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    async def panel_text(self, tab):
        script = "document.querySelector('#plyprint')?.shadowRoot.querySelector('.content')?.innerText ?? ''"
        return " ".join((await self.evaluate(tab, script)).split())

    async def says(self, tab, text):
        seen = ""
        try:
            async with asyncio.timeout(90):
                while text not in (seen := await self.panel_text(tab)):  # noqa: ASYNC110
                    await asyncio.sleep(0.2)
        except TimeoutError:
            raise AssertionError(f"{text!r} is not in {seen!r}") from None


@asynccontextmanager
async def running_firefox(profile, pages_port, service_port, **more):
    preferences = {
        # Every name leads to the stand-in's pages, and the extension's default address to the service.
        "network.dns.forceResolve": "127.0.0.1",
        "network.socket.forcePort": f"443={pages_port};80={pages_port};{DEFAULT_PORT}={service_port}",
        "network.proxy.type": 0,
        "network.trr.mode": 5,
        "network.dns.native_https_query": False,
        "network.stricttransportsecurity.preloadlist": False,
        "dom.ipc.processPrelaunch.enabled": False,
    } | more
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    process = await asyncio.create_subprocess_exec(
        *(FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"),
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.DEVNULL,
        env=os.environ | {"HOME": str(profile)},
    )
    try:
        announced = profile / "WebDriverBiDiServer.json"
        address = json.loads(await until(lambda: announced.exists() and announced.read_text(), 180))
        url = f"ws://127.0.0.1:{address['ws_port']}/session"
        async with ClientSession() as http, http.ws_connect(url, max_msg_size=0) as socket:
            firefox = Firefox(socket)
            await firefox.send("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
            archive = profile / "plyprint.zip"
            archive.write_bytes(add_on.zipped("firefox"))
            await firefox.send("webExtension.install", extensionData={"type": "archivePath", "path": str(archive)})
            yield firefox
    finally:
        process.terminate()
        await process.wait()
