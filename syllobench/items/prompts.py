"""Fills in the wording under `prompts/`, or checks the user's own."""

import re
from functools import cache
from pathlib import Path
from unicodedata import normalize

from jinja2 import StrictUndefined, Template

from ..errors import UsageError
from ..intake.files import read_text
from ..resources import PROMPTS
from .item import Rules
from .spec import ItemSpec
from .tasks import TASKS

MAX_TEMPLATE_CHARACTERS = 100_000


def rules_for(spec: ItemSpec) -> Rules:
    task = TASKS[spec.task]
    instructions = Template(_wording("instructions"), trim_blocks=True, undefined=StrictUndefined).render(
        task=task, explain=spec.explain, empty_terms=spec.empty_terms
    )
    template = _own_template(spec.prompt) if spec.prompt else _wording("item")
    return Rules(task, spec.explain, spec.empty_terms, template.replace("{instructions}", instructions))


def feedback_prompt(reason: str) -> str:
    return _wording("feedback").replace("{reason}", reason)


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
