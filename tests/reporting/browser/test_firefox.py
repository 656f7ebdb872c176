"""The page in the system's Firefox, which Playwright cannot drive, over WebDriver BiDi."""

import asyncio
import json
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

from tests.reporting.browser.traces import ON_SCREEN, SORITES, late_fault

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="This test needs firefox on PATH.")
OFFLINE = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "messaging-system.rsexperimentloader.enabled": False,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self.socket, self.context, self.logged = socket, None, []

    async def call(self, method, **params):
        await self.socket.send_json({"id": 1, "method": method, "params": params})
        while (message := await self.socket.receive_json(timeout=60))["type"] == "event":
            self.logged.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    async def do(self, action, **params):
        return await self.call(f"browsingContext.{action}", context=self.context, **params)

    async def evaluate(self, expression):
        target = {"context": self.context}
        found = await self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return found.get("result", {}).get("value")

    async def comes_true(self, expression):
        for _ in range(200):
            if await self.evaluate(expression):
                return True
            await asyncio.sleep(0.05)
        return False


@asynccontextmanager
async def firefox(profile):
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in OFFLINE.items())
    )
    command = [FIREFOX, "--headless", "--offline", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
            async with aiohttp.ClientSession() as client, client.ws_connect(f"{address}/session") as socket:
                tab = Tab(socket)
                await tab.call("session.new", capabilities={})
                await tab.call("session.subscribe", events=["log.entryAdded"])
                tab.context = (await tab.call("browsingContext.create", type="tab"))["context"]
                yield tab
        finally:
            process.terminate()


def test_an_item_opens_at_its_fault_and_the_address_keeps_it(cli, imported, tmp_path):
    imported("reports/a", lambda _: "?", "--limit", 4)
    imported("reports/b", late_fault, *SORITES)
    cli("report", "--output", "report.html")
    at_fault = f'({ON_SCREEN})(document.querySelector("dialog[open] .faulty"))'
    listed = '!document.querySelector("dialog[open]") && run.value + fault.value + count.textContent'
    chosen = f'({listed}) === "1unsound_step2 of 2 items"'

    async def browse():
        async with firefox(tmp_path / "profile") as tab:
            address = Path("report.html").resolve().as_uri() + "#run=b&fault=unsound_step"
            await tab.do("navigate", url=address, wait="complete")
            assert await tab.comes_true(chosen)
            await tab.evaluate('document.querySelector("#items button").click()')
            assert await tab.comes_true(at_fault)
            await tab.do("reload", wait="complete")
            assert await tab.comes_true(at_fault)
            await tab.evaluate("history.back()")
            assert await tab.comes_true(chosen)
            await tab.do("navigate", url="about:blank", wait="complete")
            await tab.do("traverseHistory", delta=-1)
            assert await tab.comes_true(chosen)
            assert not tab.logged

    asyncio.run(browse())
