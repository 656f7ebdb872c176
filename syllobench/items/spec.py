"""The settings that fix a set of items."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError
from ..options import option, require_choice, require_range
from .draw import Draw
from .surfaces import PAPER_SURFACES, SURFACES
from .tasks import TASKS

MAX_ITEMS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class ItemSpec:
    """An empty `task`, `surfaces` or `explain` is filled in from the other settings."""

    task: str = option(
        "", f"{', '.join(TASKS)}. [default: satisfiability; with --dataset, validity]", metavar="TASK"
    )
    surfaces: tuple[str, ...] = option(
        (),
        f"{', '.join(SURFACES)}, or all for the first four. Repeat for several. "
        "[default: all; with --dataset, own]",
        flag="--surface",
        metavar="SURFACE",
    )
    seed: int = option(0, "Fixes the terms, the chains and the sample.")
    repeats: int = option(1, "Sets of terms for each form.")
    limit: int | None = option(None, "Take a seeded sample of this many items.")
    explain: str = option("", "diagram or individuals. [default: diagram]", metavar="KIND")
    empty_terms: bool = option(False, "Let terms be empty. Implies --explain individuals.")
    lengths: tuple[int, ...] = option(
        (), "Statements in a chain, 3 to 100. Repeat for several.", flag="--length"
    )
    distractors: int = option(0, "Needless statements added to each chain.")
    prompt: Path | None = option(None, "Your own prompt template.", metavar="FILE")
    words: Path | None = option(None, "Your own nouns for words and double-words.", metavar="FILE")
    dataset: Path | None = option(None, "Your own syllogisms: CSV, TSV, JSON or JSONL.", metavar="FILE")
    columns: tuple[str, ...] = option(
        (),
        "Map a dataset column, as conclusion=hypothesis. Repeat for several.",
        flag="--column",
        metavar="ROLE=NAME",
    )
    skip_unreadable: bool = option(
        False, "Name the dataset rows that cannot be read, and go on without them."
    )

    def __post_init__(self) -> None:
        self._fill_in()
        require_choice("--task", self.task, TASKS)
        require_choice("--explain", self.explain, ("diagram", "individuals"))
        require_range("--repeats", self.repeats, 1, 10_000)
        require_range("--limit", self.limit, 1, MAX_ITEMS)
        require_range("--distractors", self.distractors, 0, 100)
        for length in self.lengths:
            require_range("--length", length, 3, 100)
        chain = self.task == "chain"
        for broken, why in (
            (chain and not self.lengths, "--task chain needs --length N, from 3 to 100."),
            (
                not chain and (self.lengths or self.distractors),
                "--length and --distractors need --task chain.",
            ),
            (chain and self.dataset, "--task chain makes its own statements, so it takes no --dataset."),
            (
                self.empty_terms and self.explain == "diagram",
                "A diagram cannot show an empty term: use --empty-terms with --explain individuals.",
            ),
            (
                not self.dataset and (self.columns or self.skip_unreadable or "own" in self.surfaces),
                "--column, --skip-unreadable and --surface own need --dataset.",
            ),
            (
                "meaningful" in self.surfaces and (chain or self.dataset),
                "--surface meaningful is for the 256 forms, not for chains or a dataset.",
            ),
            (
                self.words and not {"words", "double-words"} & set(self.surfaces),
                "--words needs --surface words or --surface double-words.",
            ),
        ):
            if broken:
                raise UsageError(why)

    def _fill_in(self) -> None:
        """Settings that mean the same are made equal, so that they resume and pair with each other."""
        asked = set(self.surfaces or (["own"] if self.dataset else ["all"]))
        for surface in sorted(asked):
            require_choice("--surface", surface, [*SURFACES, "all"])
        if "all" in asked:
            asked.update(PAPER_SURFACES)
        filled = {
            "task": self.task or ("validity" if self.dataset else "satisfiability"),
            "surfaces": tuple(surface for surface in SURFACES if surface in asked),
            "explain": self.explain or ("individuals" if self.empty_terms else "diagram"),
            "lengths": tuple(sorted(set(self.lengths))),
        }
        for name, value in filled.items():
            object.__setattr__(self, name, value)

    def draw(self, *key: object) -> Draw:
        """A random source for one purpose. Training items have sources of their own."""
        return Draw(self.seed, "training" in self.surfaces, *key)
