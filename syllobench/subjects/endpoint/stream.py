"""Puts a stream of server-sent events together into the body that an unstreamed request would have got."""

import json
from collections import defaultdict
from typing import Any

from ..blame import BROKEN_REPLY, REPEATED, RequestFault

_CHAT_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_RESPONSES_ENDS = ("response.completed", "response.incomplete", "response.failed")
# Ollama ends a stream without a word once a model has given one token about thirty times over.
_MOST_REPEATS = 25


def is_stream(content: bytes) -> bool:
    return content.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"data:", b"event:", b"id:", b"retry:", b":"))


class Stream:
    """Of either API. Events are folded in as they come, since a long reply has tens of thousands."""

    def __init__(self) -> None:
        self.characters = 0
        self.done = False
        """The server has said that nothing more will come."""
        self._line = bytearray()
        self._data = b""
        self._damaged = False
        self._body: dict[str, Any] = {}
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._items: list[Any] = []
        self._finish: str | None = None
        self._native: str | None = None
        self._last, self._repeats = "", 0
        self._usage_last = False

    def feed(self, chunk: bytes) -> None:
        self._line += chunk
        if b"\n" in chunk or b"\r" in chunk:
            lines = bytes(self._line).splitlines(keepends=True)
            # A final CR may be half of a CRLF.
            self._line = bytearray(b"" if lines[-1].endswith(b"\n") else lines.pop())
            for line in lines:
                self._take_line(line.strip().removeprefix(b"\xef\xbb\xbf"))

    @property
    def whole(self) -> bool:
        # Some servers give no finish reason. A gateway may add [DONE] to a broken stream, but not the usage.
        closed = self.done and self._usage_last and "content" in self._texts
        return not self._damaged and bool(
            self._finish or closed or self._body.get("error") or "output" in self._body
        )

    def body(self) -> dict[str, Any]:
        """Once the stream has ended. Raises the fault if it did not say that the reply was whole."""
        self.feed(b"\n")
        if not self.whole:
            if self._repeats >= _MOST_REPEATS and not (self._damaged or self._data):
                raise RequestFault(REPEATED, "", self._body)
            raise RequestFault(BROKEN_REPLY, "The stream broke off before the end of the reply.", self._body)
        if "output" in self._body:
            return self._body
        message = {name: "".join(pieces) for name, pieces in self._texts.items()}
        choice = {"message": message, "finish_reason": self._finish, "native_finish_reason": self._native}
        return self._body | {"choices": [choice]}

    def _take_line(self, line: bytes) -> None:
        field, _, value = line.partition(b":")
        if not line and self._data:
            self._damaged, self._data = True, b""
        elif field == b"data" and value.strip() == b"[DONE]":
            self.done = True
        elif field in (b"data", b"error") or line.startswith(b'{"error"'):
            # Some servers leave out the blank line, so an event is taken as soon as it is whole.
            self._data += line if line.startswith(b"{") else value.strip()
            try:
                event = json.loads(self._data.decode(errors="replace"))
            except (ValueError, RecursionError):
                return
            self._data = b""
            try:
                self._take_event({"error": event} if field == b"error" else event)
            except (LookupError, TypeError, AttributeError):
                self._damaged = True

    def _take_event(self, event: dict[str, Any]) -> None:
        kind = event.get("type") or ""
        if kind in _RESPONSES_ENDS:
            response = {"status": kind.removeprefix("response."), **event["response"]}
            self._body = response | {"output": response.get("output") or self._items or self._loose_text()}
            self.done = True
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind.endswith(".delta"):
            self._count(event.get("delta") or "")
            if kind == "response.output_text.delta":
                self._texts["output_text"].append(event["delta"])
        elif kind == "error":
            self._body["error"] = event.get("error") or event
        else:
            self._take_chat_chunk(event)

    def _loose_text(self) -> list[dict[str, Any]]:
        """For a server whose last event does not repeat the output."""
        text = "".join(self._texts["output_text"])
        return [{"type": "message", "content": [{"text": text}]}] if text else []

    def _take_chat_chunk(self, chunk: dict[str, Any]) -> None:
        self._usage_last = bool(chunk.get("usage"))
        for name in ("model", "provider", "service_tier", "system_fingerprint", "usage", "error"):
            if value := chunk.get(name) or (chunk.get("x_groq") or {}).get(name):
                self._body[name] = value
        for choice in (chunk.get("choices") or [])[:1]:
            self._finish = choice.get("finish_reason") or self._finish
            self._native = choice.get("native_finish_reason") or self._native
            self._body |= {name: choice[name] for name in ("error", "usage") if choice.get(name)}
            delta = choice.get("delta") or {}
            for name in _CHAT_TEXTS:
                piece = delta.get(name)
                for field, text in split_content(piece) if isinstance(piece, list) else [(name, piece)]:
                    if text:
                        self._count(text)
                        self._texts[field].append(text)

    def _count(self, text: str) -> None:
        self.characters += len(text)
        self._usage_last = False
        self._repeats = self._repeats + 1 if text.strip() == self._last else 0
        self._last = text.strip()


def split_content(parts: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Mistral sends content as a list of parts, with the thinking among them."""
    return [
        ("content", text_of(part))
        if part.get("type") in ("text", "output_text")
        else ("reasoning", text_of(part.get("thinking") or ""))
        for part in parts
    ]


def text_of(content: Any) -> str:
    """Servers send a string, a part that holds one, or a list of either."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(text_of, content))
    return text_of(content.get("text") or content.get("refusal") or "")
