"""What a run asked, of whom, and how: the contents of run.json."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from .. import __version__
from ..items.item import Item, Rules
from ..items.spec import ItemSpec
from ..items.tasks import TASKS
from ..options import as_flags, flag_of
from ..subjects.sampling import Sampling

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int
    syllobench: str
    created: datetime
    model: str
    base_url: str | None
    spec: ItemSpec
    sampling: Sampling
    template: str
    items: int
    digest: str
    """Of the item ids, and so of every prompt."""

    @classmethod
    def describe(
        cls, model: str, base_url: str | None, spec: ItemSpec, sampling: Sampling, items: Sequence[Item]
    ) -> "Manifest":
        # Run folders get published, so they name the user's files without saying where they live.
        files: dict[str, Any] = {
            name: Path(path.name) for name, path in vars(spec).items() if isinstance(path, Path)
        }
        return cls(
            format=FORMAT,
            syllobench=__version__,
            created=datetime.now(UTC),
            model=model,
            base_url=base_url,
            spec=replace(spec, **files),
            sampling=sampling.public(),
            template=items[0].rules.template,
            items=len(items),
            digest=digest_of(items),
        )

    @property
    def rules(self) -> Rules:
        return Rules(TASKS[self.spec.task], self.spec.explain, self.spec.empty_terms, self.template)

    @property
    def likeness(self) -> tuple[str, Sampling]:
        """Runs can be ranked together only when this is equal."""
        return self.digest, self.sampling

    @property
    def settings(self) -> str:
        """The options that differ from the defaults, as they would be typed."""
        return " ".join(as_flags(self.spec, ItemSpec()) + as_flags(self.sampling, Sampling()))

    def differences(self, other: "Manifest") -> list[str]:
        """What would make one run's replies unfit to stand among the other's, whoever gave them."""
        named = _differing(self.sampling, other.sampling)
        if self.digest != other.digest:
            named += _differing(self.spec, other.spec) or ["the wording of the items"]
        return named


def digest_of(items: Sequence[Item]) -> str:
    return sha256("\n".join([item.id for item in items]).encode(errors="surrogatepass")).hexdigest()[:16]


def _differing(one: Any, other: Any) -> list[str]:
    return [flag_of(field) for field in fields(one) if getattr(one, field.name) != getattr(other, field.name)]
