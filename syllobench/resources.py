"""Where the shipped prompts and word lists are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent

PROMPTS = _ROOT / "prompts"
DATASETS = _ROOT / "datasets"
