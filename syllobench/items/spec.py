"""The settings that fix a set of items."""

from dataclasses import Field, asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..options import as_flags, checked, flag_of, option, require_choice, require_range, settings_of
from ..tasks import TASKS, Dataset, Recipe, Rules, Task, default_task, task_asked, task_named, task_options
from ..tasks.problem import LANGUAGES
from .surfaces import PAPER_SURFACES, SURFACES
from .variations import VARIATIONS, fitting

MAX_ITEMS = 1_000_000
MAX_SYSTEM_CHARACTERS = 100_000
_EXPLAIN = list(dict.fromkeys([*(kind for task in TASKS.values() for kind in task.offers.explains), "none"]))


@dataclass(frozen=True, kw_only=True)
class ItemSpec:
    """An empty `task`, `surfaces` or `explain` is filled in from the other settings."""

    task: str = option(
        "",
        f"{', '.join(TASKS)}. [default: {default_task(dataset=False)}; with --dataset, {default_task(dataset=True)}]",
        metavar="TASK",
    )
    surfaces: tuple[str, ...] = option(
        (),
        f"{', '.join(SURFACES)}, or all for the first four. Repeat for several. "
        "[default: the task's, usually all; with --dataset, own]",
        flag="--surface",
        metavar="SURFACE",
    )
    variations: tuple[str, ...] = option(
        (),
        f"Ask each problem again in this way: {', '.join(VARIATIONS)}, or all that fit. Repeat for several.",
        flag="--vary",
        metavar="KIND",
    )
    forms: tuple[str, ...] = option(
        (), "Ask only this problem, such as AAA-1. Repeat for several.", flag="--form", metavar="NAME"
    )
    seed: int = option(0, "Fixes the terms, the generated problems and the sample.")
    repeats: int = option(1, "Sets of terms for each form.")
    limit: int | None = option(None, "Take a seeded sample of this many items, before any --vary.")
    stratify: bool = option(
        False, "Let --limit take each kind of answer evenly, and both versions of a belief."
    )
    explain: str = option(
        "", f"{', '.join(_EXPLAIN)} (the decision alone). [default: the task's]", metavar="KIND"
    )
    empty_terms: bool = option(False, "Let terms be empty. Implies --explain individuals.")
    prompt: Path | None = option(None, "Your own prompt template.", metavar="FILE")
    system: str | None = option(None, "A system message.", metavar="TEXT")
    shots: int = option(0, "Worked examples to send before each item.")
    samples: int = option(1, "Times to ask each item, for pass@k and the majority's answer.")
    words: Path | None = option(None, "Your own nouns for words and double-words.", metavar="FILE")
    dataset: Path | None = option(
        None,
        "Your own syllogisms: CSV, TSV, JSON, JSONL, Parquet or Excel, also gzipped text.",
        metavar="FILE",
    )
    columns: tuple[str, ...] = option(
        (),
        "Map a dataset column, as conclusion=hypothesis. Repeat for several.",
        flag="--column",
        metavar="ROLE=NAME",
    )
    skip_unreadable: bool = option(
        False, "Name the dataset rows that cannot be read, and go on without them."
    )
    options: dict[str, Any] = field(default_factory=dict)
    """The task's own."""

    @staticmethod
    def further_settings() -> list[Field[Any]]:
        """Those that are gathered into `options`."""
        return task_options()

    def __post_init__(self) -> None:
        self._fill_in()
        task = task_named(self.task)
        require_range("--repeats", self.repeats, 1, 10_000)
        require_range("--limit", self.limit, 1, MAX_ITEMS)
        require_range("--shots", self.shots, 0, 64)
        require_range("--samples", self.samples, 1, 1000)
        require_range("The length of --system", len(self.system or ""), 0, MAX_SYSTEM_CHARACTERS)
        for broken, why in (
            (
                self.dataset and not task.offers.dataset,
                f"--task {self.task} makes its own statements, so it takes no --dataset.",
            ),
            (
                not self.dataset and (self.columns or self.skip_unreadable or "own" in self.surfaces),
                "--column, --skip-unreadable and --surface own need --dataset.",
            ),
            (
                self.dataset and not task.offers.renaming and self.surfaces != ("own",),
                f"--task {self.task} keeps each row's own words, so it takes no --surface.",
            ),
            (
                "meaningful" in self.surfaces and (self.dataset or not task.beliefs),
                "--surface meaningful is for syllogisms of three terms, not for longer problems or a dataset.",
            ),
            (
                self.words and not {"words", "double-words"} & set(self.surfaces),
                "--words needs --surface words or --surface double-words.",
            ),
            (self.stratify and not self.limit, "--stratify needs --limit."),
        ):
            if broken:
                raise UsageError(why)
        object.__setattr__(self, "options", asdict(self.own_options))

    def _fill_in(self) -> None:
        """Settings that mean the same are made equal, so that they resume and pair with each other."""
        task = task_asked(self.task, self.options, dataset=bool(self.dataset))
        asked = set(self.surfaces or (["own"] if self.dataset else task.offers.surfaces))
        for surface in sorted(asked):
            require_choice("--surface", surface, [*SURFACES, "all"])
        if "all" in asked:
            asked.update(PAPER_SURFACES)
        rules = rules_for(task, self.explain, self.empty_terms)
        surfaces = [surface for surface in SURFACES if surface in asked]
        wanted = set(task.offers.variations if "all" in self.variations else self.variations)
        if wanted.intersection(LANGUAGES) and not self.surfaces:
            surfaces = [surface for surface in surfaces if not SURFACES[surface].words] or surfaces
        variations = fitting(self.variations, task, rules, surfaces)
        if self.dataset and "all" in self.variations:  # What fits its rows shows only once they are read.
            variations = tuple(sorted(set(self.variations)))
        filled = {
            "task": task.name,
            # Another task's switch, turned off, asks for nothing.
            "options": {
                name: value
                for name, value in self.options.items()
                if value is not False or hasattr(task.Options, name)
            },
            "surfaces": tuple(surfaces),
            "variations": variations,
            "forms": tuple(sorted(set(self.forms))),
            "explain": rules.explain,
            "empty_terms": rules.empty_terms,
            "system": (self.system or "").strip() or None,
        }
        for name, value in filled.items():
            object.__setattr__(self, name, value)

    @cached_property
    def own_options(self) -> Any:
        """As the task's dataclass."""
        group = task_named(self.task).Options
        for name in self.options.keys() - {setting.name for setting in fields(group)}:
            for other in TASKS.values():
                flags = {setting.name: flag_of(setting) for setting in fields(other.Options)}
                if name in flags:
                    verb = "need" if len(flags) > 1 else "needs"
                    raise UsageError(f"{' and '.join(flags.values())} {verb} --task {other.name}.")
        return checked(group, self.options)

    def recipe(self, *, training: bool) -> Recipe:
        dataset = Dataset(self.dataset, self.columns, self.skip_unreadable) if self.dataset else None
        return Recipe(self.own_options, self.seed, training, self.empty_terms, dataset)

    def flags(self) -> list[str]:
        """The command-line words for what differs from the defaults."""
        return as_flags(self, ItemSpec()) + as_flags(self.own_options)

    def differing(self, other: "ItemSpec") -> list[str]:
        """The flags whose values differ."""
        ours, theirs = vars(self) | self.options, vars(other) | other.options
        return [flag_of(one) for one in settings_of(ItemSpec) if ours.get(one.name) != theirs.get(one.name)]


def rules_for(task: Task, explain: str, empty_terms: bool, compound: bool = False) -> Rules:
    """An empty `explain` is the task's first kind that fits."""
    if empty_terms and task.offers.empty_terms is False:
        raise UsageError(f"In --task {task.name} every term has a member, so it takes no --empty-terms.")
    empty_terms = empty_terms or bool(task.offers.empty_terms)
    if explain:
        require_choice("--explain", explain, [*task.offers.explains, "none"])
    if explain == "diagram" and empty_terms:
        raise UsageError("A diagram cannot show an empty term: use --empty-terms with --explain individuals.")
    # Compound statements show only once a dataset has been read, so there the next kind takes over.
    drawable = not (empty_terms or compound)
    fitting = [kind for kind in (explain, *task.offers.explains) if kind and (drawable or kind != "diagram")]
    return Rules([*fitting, "none"][0], empty_terms, compound)
