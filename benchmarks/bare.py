"""The least that a harness on the SDK can do: python bare.py URL ITEMS.jsonl CONNECTIONS."""

import asyncio
import json
import sys
from pathlib import Path

import openai


async def main(url, items, connections):
    lines = iter(Path(items).read_text().splitlines())

    async def work():
        for line in lines:
            body = {"model": "m", "messages": json.loads(line)["messages"]}
            json.loads(await client.post("/chat/completions", cast_to=bytes, body=body))

    async with openai.AsyncOpenAI(
        base_url=url, api_key="none", http_client=openai.DefaultAioHttpClient()
    ) as client:
        await asyncio.gather(*(work() for _ in range(int(connections))))


asyncio.run(main(*sys.argv[1:]))
