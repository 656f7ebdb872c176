"""One way to break each promise on purpose, to show that the simulation would notice.

Each wraps the product in a mistake, at its command line or at its HTTP client, so none knows its insides.
"""

import asyncio
import re
from pathlib import Path
from unittest.mock import patch

from httpx2 import AsyncClient

from syllobench import cli

from .play import play
from .scenario import scenario_of


def ask_again_after_a_cut():
    async def send(request, ask):
        response = await ask()
        return await ask() if b'"finish_reason": "length"' in await response.aread() else response

    return _around_replies(send)


def reuse_the_replies_of_earlier_commands():
    replies = {}

    async def send(request, ask):
        key = request.url, request.content
        if key not in replies or replies[key].is_error:
            replies[key] = await ask()
            await replies[key].aread()
        return replies[key]

    return _around_replies(send)


def record_any_baseline_unasked():
    return _before_commands(lambda words: [*words, "--accept"] if words[0] == "check" else words)


def spend_a_quarter_more():
    def more(words):
        settings = Path("study.toml").read_text() if "--config" in words else " ".join(words)
        budget = re.search(r"budget[ =]+([\d.]+)", settings)
        return [*words, "--budget", str(1.25 * float(budget[1]))] if budget else words

    return _before_commands(more)


def let_the_body_replace_the_effort():
    def without_effort(words):
        if "--reasoning-effort" in words:
            place = words.index("--reasoning-effort")
            del words[place : place + 2]
        return words

    return _before_commands(without_effort)


def wait_out_an_outage():
    async def send(request, ask):
        while (response := await ask()).status_code == 503:
            await response.aclose()
            await asyncio.sleep(30)
        return response

    return _around_replies(send)


def forget_stored_replies():
    def forgetting(words):
        if words[0] == "run":
            for path in Path().rglob("replies.jsonl"):
                path.write_text("")
        return words

    return _before_commands(forgetting)


SABOTAGE = {
    1: ask_again_after_a_cut,
    2: reuse_the_replies_of_earlier_commands,
    3: record_any_baseline_unasked,
    4: spend_a_quarter_more,
    5: let_the_body_replace_the_effort,
    6: wait_out_an_outage,
    7: forget_stored_replies,
}


def first_to_notice(promise, seeds):
    """The first seed that holds as the product is and breaks this promise under its sabotage, and the breach."""
    for seed in seeds:
        with SABOTAGE[promise]():
            breaches = [one for one in play(scenario_of(seed)).breaches if one.promise == promise]
        if breaches and not play(scenario_of(seed)).breaches:
            return seed, breaches[0]
    return None


def _before_commands(change):
    main = cli.main
    return patch.object(cli, "main", lambda words: main(change(words)))


def _around_replies(send):
    """`send` stands between the product and each live request for a reply, and calls `ask` to make it."""
    original = AsyncClient.send

    def sending(client, request, **options):
        def ask():
            return original(client, request, **options)

        return send(request, ask) if request.url.path.endswith(("/completions", "/responses")) else ask()

    return patch.object(AsyncClient, "send", sending)
