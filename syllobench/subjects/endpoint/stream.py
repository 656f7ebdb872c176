"""Puts a stream of server-sent events together into the body that an unstreamed request would have got."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from ..blame import BROKEN_REPLY, ENDLESS, LONGEST_STREAM, REPEATED, RequestFault
from .responses import Json, texts_of

_RESPONSES_ENDS = ("response.completed", "response.incomplete", "response.failed")
_KEPT = ("model", "provider", "service_tier", "system_fingerprint", "usage", "error")
# Parsing each event of a long reply costs several times as much as picking their pieces out together.
_PIECE = r'"delta": ?\{"%s": ?"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"\}'
_ENDING = re.compile(rb'"finish_reason": ?"')
# Ollama ends a stream without a word once a model has given one token about thirty times over.
_LOOPING = re.compile(r"(\s?\S{1,20})\1{24}$")


def is_stream(content: bytes) -> bool:
    return content.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"data:", b"event:", b"id:", b"retry:", b":"))


class _Text:
    """Some gateways send all the text so far in every piece, which only a whole stream of them shows."""

    def __init__(self) -> None:
        self.repeating = True
        self._joined, self._last = bytearray(), b""
        self._lengths: list[int] = []

    def add(self, text: str) -> None:
        piece = text.encode(errors="surrogatepass")
        if self.repeating and piece.startswith(self._last):
            self._last = piece
            self._lengths.append(len(piece))
            return
        if self.repeating:
            self.repeating = False
            self._joined += b"".join(self._last[:length] for length in self._lengths)
        self._joined += piece

    def __len__(self) -> int:
        return len(self._joined) or len(self._last) * self._copies()

    def __str__(self) -> str:
        return (self._joined or self._last * self._copies()).decode(errors="surrogatepass")

    def _copies(self) -> int:
        """Equal pieces are a model that repeats itself."""
        return len(self._lengths) if self._lengths[:1] == self._lengths[-1:] else 1


class Stream:
    """Of any API. Events are folded in as they come, since a long reply has tens of thousands."""

    def __init__(self) -> None:
        self.done = False
        """Nothing more will come, or nothing more is wanted."""
        self._rest, self._data = bytearray(), b""
        self._damaged = False
        self._body: Json = {}
        self._choice: Json = {}
        self._message: Json = {}
        self._texts: defaultdict[str, _Text] = defaultdict(_Text)
        self._items: list[Any] = []

    @property
    def size(self) -> int:
        return sum(map(len, self._texts.values()))

    @property
    def whole(self) -> bool:
        """A gateway may add usage and [DONE] to a broken stream, so only a stated ending counts."""
        ended = self._choice.get("finish_reason") or self._body.get("error") or "output" in self._body
        return bool(ended) and not self._damaged

    def feed(self, chunk: bytes) -> None:
        self._rest += chunk
        if b"\n" not in chunk and b"\r" not in chunk:
            return
        # A final CR may be half of a CRLF.
        end = max(self._rest.rfind(b"\n"), self._rest.rfind(b"\r", 0, -1)) + 1
        lines, self._rest = bytes(self._rest[:end]), self._rest[end:]
        if not self._take_pieces(lines):
            for line in lines.splitlines():
                self._take_line(line.strip().removeprefix(b"\xef\xbb\xbf"))
        self.done |= self.size > LONGEST_STREAM or "error" in self._body

    def body(self) -> Json:
        """Once the stream has ended. Raises the fault if it did not say that the reply was whole."""
        self.feed(b"\n")
        if not self.whole and self.size > LONGEST_STREAM:
            raise RequestFault(ENDLESS, "", self._body)
        if not self.whole and any(_LOOPING.search(str(text)[-1000:]) for text in self._texts.values()):
            raise RequestFault(REPEATED, "", self._body)
        if not self.whole:
            raise RequestFault(BROKEN_REPLY, "The stream broke off before the end of the reply.", self._body)
        message = self._message | {name: str(text) for name, text in self._texts.items()}
        return self._body | {"choices": [self._choice | {"message": message}]}

    def _take_pieces(self, lines: bytes) -> bool:
        """Takes these lines at one go, if each event in them is just more of one text."""
        if self._data or self.whole or _ENDING.search(lines):
            return False
        for name, text in self._texts.items():
            pieces = [] if text.repeating else re.findall((_PIECE % name).encode(), lines)
            if pieces and len(pieces) == lines.count(b"data:") and b'error"' not in lines:
                with suppress(ValueError):
                    text.add(json.loads('"' + b"".join(pieces).decode(errors="replace") + '"'))
                    return True
        return False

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

    def _take_event(self, event: Json) -> None:
        kind = event.get("type") or ""
        if kind in _RESPONSES_ENDS:
            response = {"status": kind.removeprefix("response."), **event["response"]}
            # Some servers' last event does not repeat the output.
            text = str(self._texts["response.output_text.delta"])
            loose = [{"type": "message", "content": [{"text": text}]}] if text else []
            self._body = response | {"output": response.get("output") or self._items or loose}
            self.done = True
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind.endswith(".delta"):
            self._texts[kind].add(event.get("delta") or "")
        elif kind == "error":
            self._body["error"] = event.get("error") or event
        else:
            self._take_chunk(event)

    def _take_chunk(self, chunk: Json) -> None:
        choice = (chunk.get("choices") or [{}])[0]
        for part in (chunk, chunk.get("x_groq") or {}, choice):
            self._body |= {name: part[name] for name in _KEPT if part.get(name)}
        self._choice |= {name: value for name, value in choice.items() if value and "finish_reason" in name}
        delta = choice.get("delta") or {"content": choice.get("text")}
        self._message |= {name: value for name, value in delta.items() if value}
        for name, text in texts_of(delta).items():
            self._texts[name].add(text)
        self.done |= self.whole and bool((chunk.get("usage") or {}).get("completion_tokens"))
