"""What --help and shell completion know: the groups of options, examples, and the values to offer."""

from collections.abc import Callable
from typing import Any

from typer.core import TyperCommand

from ..items.spec import ItemSpec
from ..items.surfaces import SURFACES
from ..options import settings_of
from ..study.settings import CheckOptions, DeliveryOptions
from ..subjects.endpoint_options import EndpointOptions
from ..subjects.sampling import Sampling
from ..suites import suite_names
from ..tasks import TASKS, task_options


def _names(*groups: type) -> list[str]:
    return [setting.name for group in groups for setting in settings_of(group)]


def _builtin_names() -> list[str]:
    from ..subjects.builtin import builtin_names

    return builtin_names()


# An option goes under the last heading that has it, and under the first if none does.
_GROUPS = {
    "Options": [],
    "Items": _names(ItemSpec),
    "Options of single tasks": [setting.name for setting in task_options()],
    "Your own data": ["dataset", "columns", "skip_unreadable", "words"],
    "How the model is asked": [*_names(Sampling), "prompt", "system", "shots", "samples", "explain"],
    "Endpoint": _names(EndpointOptions),
    "Money": ["price", "batch", "batch_tokens"],
    "Verdict": _names(CheckOptions),
    "Alerts": _names(DeliveryOptions),
}
_MAIN = ("models", "suite", "base_url", "out", "reasoning_effort", "max_tokens", "budget", "dry_run")
"""What most people need, which comes first."""

EXAMPLES = {
    "run": [
        "--model builtin/copy --suite quick",
        "--model qwen3:8b --base-url http://localhost:11434/v1 --limit 64",
    ],
    "horizon": ["--model builtin/random --out horizon"],
    "report": ["--by model,surface", "--output report.html"],
    "show": ["AAE-1.words"],
    "compare": ["reports --by surface"],
    "check": ["--model builtin/copy --out checks --min-explained 0.8"],
    "history": ["checks"],
    "items": ["--surface random --limit 4 > items.jsonl"],
    "score": ["replies.jsonl --surface random --limit 4"],
    "verify": ['"All cats are pets" "No pets are wild" "Some cats are wild"'],
}

CHOICES: dict[str, Callable[[], list[str]]] = {
    "models": _builtin_names,
    "suite": lambda: list(suite_names()),
    "task": lambda: list(TASKS),
    "surfaces": lambda: [*SURFACES, "all"],
}


class Helpful(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        heading_of = {name: heading for heading, names in _GROUPS.items() for name in names}
        heading_of |= dict.fromkeys(_MAIN, "Main options")
        sections: dict[str, list[tuple[str, str]]] = {
            heading: [] for heading in ("Arguments", "Main options", *_GROUPS)
        }
        parameters = self.get_params(ctx)
        many = any(one.name == "config" for one in parameters)
        for one in parameters:
            if record := one.get_help_record(ctx):
                heading = heading_of.get(one.name or "", "Options") if many else "Options"
                if one.param_type_name == "argument":  # Without its Python type.
                    heading, record = "Arguments", (record[0].partition(" <")[0], record[1])
                sections[heading].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
        if any(one.name == "models" for one in parameters):
            with formatter.section("Built-in subjects, which need no server"):
                formatter.write_text(", ".join(_builtin_names()))
        with formatter.section("Examples" if len(EXAMPLES[self.name or ""]) > 1 else "Example"):
            for example in EXAMPLES[self.name or ""]:
                formatter.write(f"  syllobench {self.name} {example}\n")
