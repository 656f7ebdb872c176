"""A loopback endpoint that gives one constant reply after a fixed delay: python server.py SECONDS.

It speaks just enough HTTP to cost almost nothing, since it shares the machine with what is being timed.
It prints its port, and at the end of its input the number of requests that it answered.
With STREAM_KILOBYTES set, the reply is streamed after that much reasoning, four characters an event.
"""

import asyncio
import json
import os
import re
import sys

LINKS = [{"a": a, "b": b, "relation": "overlaps"} for a, b in ("MP", "SM", "SP")]
MESSAGE = {
    "role": "assistant",
    "content": json.dumps({"diagram": LINKS, "trace": [], "decision": "satisfiable"}),
}
BODY = json.dumps(
    {
        "id": "constant",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "finish_reason": "stop", "message": MESSAGE}],
        "usage": {"prompt_tokens": 600, "completion_tokens": 60, "total_tokens": 660},
    }
)


def response(kind, body):
    return f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def event(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    chunk = {
        "id": "constant",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "m",
        "choices": [choice],
    }
    return f"data: {json.dumps(chunk)}\n\n"


RESPONSE = response("application/json", BODY)
if kilobytes := int(os.environ.get("STREAM_KILOBYTES", 0)):
    events = (event("Let ") + event("me, ")) * (125 * kilobytes) + event(MESSAGE["content"], "stop")
    RESPONSE = response("text/event-stream", events + "data: [DONE]\n\n")


class Endpoint(asyncio.Protocol):
    answered = 0

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        head, blank, body = self.buffer.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: *(\d+)", head)
        if blank and len(body) >= (int(length[1]) if length else 0):
            self.buffer = b""
            Endpoint.answered += 1
            asyncio.get_running_loop().call_later(
                float(sys.argv[1]), self.transport.write, memoryview(RESPONSE)
            )


async def main():
    server = await asyncio.get_running_loop().create_server(Endpoint, "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(Endpoint.answered)


asyncio.run(main())
