"""What a run asked, of whom, and how: the contents of run.json."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..items.item import Briefing, Item, Message
from ..items.spec import ItemSpec
from ..options import as_flags, flag_of
from ..subjects.sampling import Sampling
from ..tasks import Rules, Task, default_task, task_named
from ..version import __version__
from .migrations import FORMAT

LABELS = ("name", "condition", "position", "suite", "part", "study", "grows_to")
"""What a stored run takes from the command that continues it."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int
    syllobench: str
    created: datetime
    model: str
    name: str | None = None
    """What reports call the model, if not that."""
    condition: str | None = None
    position: int | None = None
    """Of its condition among those of the study's file, from 0."""
    suite: str | None = None
    """With its version, as in standard-1."""
    part: str | None = None
    """Of the suite."""
    study: str | None = None
    """The name of the file that it was given in."""
    command: str | None = None
    """What began it: "check", or "run" for any other command. Earlier releases did not record it."""
    base_url: str | None
    spec: ItemSpec
    sampling: Sampling
    rules: Rules
    template: str
    opening: tuple[Message, ...] = ()
    items: int
    digest: str
    """Of the item ids, and so of every prompt."""
    grows_to: int | None = None
    """The most items of a horizon run. Its `items` and `digest` are of those that it began with."""

    @classmethod
    def describe(
        cls, model: str, base_url: str | None, spec: ItemSpec, sampling: Sampling, items: Sequence[Item]
    ) -> "Manifest":
        if sampling.feedback and not items[0].rules.explained:
            raise UsageError(
                "--feedback is scored by explanations, and these items ask for none (--explain none)."
            )
        # Run folders get published, so they name the user's files without saying where they live.
        files: dict[str, Any] = {
            name: Path(path.name) for name, path in vars(spec).items() if isinstance(path, Path)
        }
        return cls(
            format=FORMAT,
            syllobench=__version__,
            created=datetime.now(UTC),
            model=model,
            command="run",
            base_url=base_url,
            spec=replace(spec, **files),
            sampling=sampling.public(),
            rules=items[0].rules,
            template=items[0].briefing.template,
            opening=items[0].briefing.opening,
            items=len(items),
            digest=digest_of(items),
        )

    @property
    def label(self) -> str:
        return self.name or self.model

    @property
    def title(self) -> str:
        return titled(self.label, self.condition, self.part)

    @property
    def task(self) -> Task:
        return task_named(self.spec.task)

    @property
    def briefing(self) -> Briefing:
        return Briefing(self.task, self.rules, self.template, self.opening)

    @property
    def likeness(self) -> tuple[str, Sampling, int | None]:
        """Runs can be ranked together only when this is equal."""
        return self.digest, self.sampling, self.grows_to

    @property
    def item_flags(self) -> list[str]:
        """Without what the task implies. A horizon run chooses its sizes, so its task's options say nothing."""
        spec = self.spec
        if spec.dataset or spec.task == default_task(dataset=False):
            return spec.flags()
        own = [] if self.grows_to else as_flags(spec.own_options)
        return ["--task", spec.task, *as_flags(spec, ItemSpec(task=spec.task, options=spec.options)), *own]

    @property
    def settings(self) -> str:
        """The options that differ from the defaults, as they would be typed."""
        return " ".join(self.item_flags + as_flags(self.sampling, Sampling()))

    def differences(self, other: "Manifest") -> list[str]:
        """What would make one run's replies unfit to stand among the other's, whoever gave them."""
        ours, theirs = vars(self.sampling), vars(other.sampling)
        named = [flag_of(field) for field in fields(Sampling) if ours[field.name] != theirs[field.name]]
        if bool(self.grows_to) != bool(other.grows_to):
            return [*named, "being a horizon run"]
        named += ["--limit"] * (self.grows_to != other.grows_to)
        if self.digest != other.digest:
            named += self.spec.differing(other.spec) or ["the wording of the items, or their labels"]
        return named

    def mismatch(self, wanted: "Manifest") -> list[str]:
        """What keeps this stored run from being continued as the wanted one."""
        who = {"--model": self.model != wanted.model, "--base-url": self.base_url != wanted.base_url}
        from_files = any(isinstance(value, Path) for value in vars(self.spec).values())
        if self.syllobench != wanted.syllobench and self.spec == wanted.spec and not from_files:
            # An earlier release may have made other items from these settings. Its run goes on with its own.
            wanted = replace(wanted, digest=self.digest)
        if self.grows_to and wanted.grows_to and self.grows_to < wanted.grows_to:
            wanted = replace(wanted, grows_to=self.grows_to)
        return [flag for flag, differs in who.items() if differs] + self.differences(wanted)

    def can_become(self, wanted: "Manifest") -> bool:
        return self.model == wanted.model and not self.mismatch(wanted)

    def labelled_as(self, wanted: object) -> "Manifest":
        return replace(self, **{name: getattr(wanted, name) for name in LABELS})


def digest_of(items: Sequence[Item]) -> str:
    stamped = [item.id + item.task.stamp(item.problem) for item in items]
    return sha256("\n".join(stamped).encode(errors="surrogatepass")).hexdigest()[:16]


def titled(*names: str | None) -> str:
    return ", ".join(filter(None, names))
