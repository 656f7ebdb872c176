"""Fills in the wording under `prompts/`, or checks the user's own."""

import re
from functools import cache
from pathlib import Path
from unicodedata import normalize

from ..errors import UsageError
from ..intake.text import read_text
from ..resources import PROMPTS
from ..tasks import Rules, Task

MAX_TEMPLATE_CHARACTERS = 100_000


def template_for(task: Task, rules: Rules, own: Path | None) -> str:
    """The prompt, with a placeholder where each item's statements go."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    wording = Environment(
        loader=FileSystemLoader(PROMPTS),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    instructions = (
        wording.from_string(task.prompt) if task.prompt else wording.get_template(f"{task.name}.txt")
    )
    template = _own_template(own) if own else _wording("item")
    return template.replace("{instructions}", instructions.render(task=task, rules=rules).strip())


def feedback_prompt(reason: str) -> str:
    return _wording("feedback").replace("{reason}", reason)


def suggestion_prompt(decision: str) -> str:
    return _wording("suggestion").replace("{decision}", decision.rstrip("."))


@cache
def _wording(name: str) -> str:
    return (PROMPTS / f"{name}.txt").read_text(encoding="utf-8").strip()


def _own_template(path: Path) -> str:
    # What an editor changes unseen must not change the items' ids.
    lines = normalize("NFC", read_text(path)).replace("\xa0", " ").strip().splitlines()
    template = "\n".join(line.rstrip() for line in lines)
    if len(template) > MAX_TEMPLATE_CHARACTERS:
        raise UsageError(f"{path} is over the limit of {MAX_TEMPLATE_CHARACTERS:,} characters for a prompt.")
    for placeholder in re.findall(r"\{+ *[A-Za-z_]+ *\}+", template):
        if placeholder not in ("{statements}", "{instructions}"):
            raise UsageError(
                f"{path} has {placeholder}; the placeholders are {{statements}} and {{instructions}}."
            )
    if template.count("{statements}") != 1:
        raise UsageError(f"{path} must have {{statements}} exactly once, where the numbered statements go.")
    if "{instructions}" not in template and "decision" not in template.lower():
        raise UsageError(
            f'{path} never asks for a "decision", so no reply could be read. '
            "Describe the JSON reply, or add {instructions} for the standard description."
        )
    return template
