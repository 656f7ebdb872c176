"""Notices when a server has silently dropped part of a prompt, as Ollama does when its context is full."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from math import log2
from typing import Any
from urllib.parse import urljoin

from ..blame import PROMPT_CUT, REPLY_CUT, RequestFault
from ..protocol import Question, Reply
from .connection import Connection

# No server's context is this small by default. A lower count is a placeholder, or leaves out a cached start.
_SMALLEST_CONTEXT = 1020
_USUAL_CONTEXT = 2040
_FEWEST_CHARACTERS_A_TOKEN, _MOST_CHARACTERS_A_TOKEN = 1.5, 4.5


class ContextWatch:
    def __init__(self, model: str, is_hosted: Callable[[], bool]) -> None:
        self._model = model
        self._is_hosted = is_hosted
        self._asking = asyncio.Lock()
        self._asked = False
        self._length: int | None = None
        self._earlier: dict[str, int] = {}
        self._counts: set[int] = set()
        self._believable: set[int] = set()
        self._ever_followed = False

    async def check(
        self, question: Question, reply: Reply, body: Any, connection: Connection
    ) -> RequestFault | None:
        ollama = isinstance(body, dict) and body.get("system_fingerprint") == "fp_ollama"
        total = (reply.input_tokens or 0) + (reply.output_tokens or 0)
        if not self._asked and (ollama or total >= _USUAL_CONTEXT) and not self._is_hosted():
            await self._ask_length(connection)
        return self.find_cut(question, reply, ollama=ollama)

    def find_cut(self, question: Question, reply: Reply, *, ollama: bool) -> RequestFault | None:
        if not (read := reply.input_tokens):
            return None
        text = _text_of(messages := question.messages)
        if self._length and read >= self._length - 1:
            said = f"The server cut the prompt to fit its context of {self._length:,} tokens."
        elif self._length and _may_lack_turns(messages, self._length - read):
            said = f"The server may have cut earlier turns to fit its context of {self._length:,} tokens."
        elif self._length and read + (reply.output_tokens or 0) > self._length:
            # Ollama makes room by forgetting the start of the prompt. Shorter replies may still fit.
            return RequestFault(
                REPLY_CUT, f"The reply outgrew the server's context of {self._length:,} tokens."
            )
        elif self._too_few(question, reply, text, ollama=ollama):
            said = f"The server cut the prompt to fit its context: it read only {read:,} tokens."
        else:
            return None
        return RequestFault(PROMPT_CUT, said)

    async def _ask_length(self, connection: Connection) -> None:
        """Ollama lists the context of each loaded model. Other servers have no such page."""
        async with self._asking:
            if self._asked:
                return
            with suppress(LookupError, TypeError, ValueError, AttributeError):
                for loaded in (await connection.look_up(urljoin(connection.url, "api/ps")))["models"]:
                    if loaded["name"].lower() in (self._model.lower(), f"{self._model.lower()}:latest"):
                        self._length = int(loaded["context_length"])
            self._asked = True

    def _too_few(self, question: Question, reply: Reply, text: str, *, ollama: bool) -> bool:
        read = (reply.input_tokens or 0) + (reply.cached_tokens or 0)
        enough = read >= 0.9 * len(text.split())  # Hardly any token spans two words.
        earlier, self._earlier[question.item.id] = self._earlier.get(question.item.id, 0), read * enough
        if question.round and read < 0.9 * earlier:  # A later round holds all of the one before.
            return True
        if enough:
            self._believable.add(read)
        self._counts.add(read)
        # The reply's format is given at the start of the prompt, which is what a cut removes.
        followed = "decision" in reply.text.lower()
        self._ever_followed |= followed

        if read > 250 and abs(read - 2 ** round(log2(read))) <= 2:
            if read < _SMALLEST_CONTEXT or self._length or self._is_hosted():
                return not enough
            lost = ollama or (not followed and len(text) > _FEWEST_CHARACTERS_A_TOKEN * read)
            return (lost and read >= _USUAL_CONTEXT) or len(text) > _MOST_CHARACTERS_A_TOKEN * read
        if enough or ollama:
            return not enough
        if len(self._counts) == 1 and read % 50 == 0 and self._ever_followed:
            return False  # A placeholder.
        # The counts of shorter prompts were true, and this one has hit a ceiling.
        return read >= _SMALLEST_CONTEXT or (len(self._believable) > 1 and read == max(self._counts))


def _text_of(messages: list[dict[str, str]]) -> str:
    """Chat templates leave out the thinking of earlier turns, which ends in a tag."""
    return " ".join(
        turn["content"].rpartition(">")[2] if turn["role"] == "assistant" else turn["content"]
        for turn in messages
    )


def _may_lack_turns(messages: list[dict[str, str]], room: int) -> bool:
    """Whole turns are dropped until the rest fits, so the only sign is that they would not fit back in."""
    asked = [turn["content"] for turn in messages if turn["role"] == "user"]
    return len(asked) > 1 and room < max(map(len, asked[:-1])) / 3
