"""What every command does beyond the parser's own: help in sections with examples, and no option twice."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

_SECTIONS = ("Arguments", "Main options", "Options")
"""These come first. Any other follows where its first option is declared."""

_EXAMPLES = {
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


class Strict(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses an option that takes one value and is given two, where the parser would keep the last."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                ctx.fail(f"{option.opts[0]} takes one value, and is given {times} times.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _SECTIONS}
        for one in self.get_params(ctx):
            if record := one.get_help_record(ctx):
                heading = getattr(one, "rich_help_panel", None) or "Options"
                if one.param_type_name == "argument":  # Without its Python type.
                    heading, record = "Arguments", (record[0].partition(" <")[0], record[1])
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
        if any(one.name == "models" for one in self.params):
            from ..subjects.builtin import builtin_names  # The commands that ask no model start without it.

            with formatter.section("Built-in subjects, which need no server"):
                formatter.write_text(", ".join(builtin_names()))
        if examples := _EXAMPLES.get(self.name or ""):
            with formatter.section("Examples" if len(examples) > 1 else "Example"):
                formatter.write("".join(f"  syllobench {self.name} {example}\n" for example in examples))
