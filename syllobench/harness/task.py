"""Asks the items of `syllobench items`, whose settings come from `--metadata '{"syllobench": {...}}'`."""

from collections.abc import Callable
from typing import Any

from lm_eval.api.task import ConfigurableTask

from datasets import Dataset  # type: ignore[attr-defined]  # mypy finds this repository's datasets/ first.

from ..api.judging import make_items
from ..errors import UsageError
from ..scoring.judge import judge
from ..subjects.endpoint.wire import STOP, completion_text


class Syllogisms(ConfigurableTask):  # type: ignore[misc]
    def __init__(self, config: dict[str, Any]) -> None:
        # The harness mixes the model's arguments into the metadata, so ours have a key of their own.
        settings = config["metadata"].get("syllobench", {})
        self._items = {item.id: item for item in make_items(**settings)}
        super().__init__(config={name: value for name, value in config.items() if name != "class"})

    def download(self, *_: object, **__: object) -> None:
        docs = [{"id": item.id, "form": item.form, "text": item.text} for item in self._items.values()]
        self.dataset = {"test": Dataset.from_list(docs)}

    def fewshot_context(
        self,
        doc: dict[str, str],
        num_fewshot: int,
        system_instruction: str | None = None,
        apply_chat_template: bool = False,
        chat_template: Callable[..., str] | None = None,
        **_: object,
    ) -> str:
        if num_fewshot or system_instruction:
            raise UsageError(
                "Worked examples and a system message are a part of the items. "
                """Give them as in --metadata '{"syllobench": {"shots": 4, "system": "..."}}'."""
            )
        messages = self._items[doc["id"]].messages
        return chat_template(messages) if apply_chat_template and chat_template else completion_text(messages)

    def construct_requests(self, doc: dict[str, str], ctx: str, **options: Any) -> Any:
        request = super().construct_requests(doc, ctx, **options)
        if not options["apply_chat_template"]:  # A base model would go on to make up another item.
            request.args[1]["until"] += STOP
        return request

    def process_results(self, doc: dict[str, str], results: list[str]) -> dict[str, int]:
        verdict = judge(self._items[doc["id"]], results[0])
        return {
            "simple_accuracy": int(verdict.decision_correct),
            "explained_accuracy": int(verdict.explained),
        }
