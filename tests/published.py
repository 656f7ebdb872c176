"""Published datasets, which are not in the repository. SYLLOBENCH_TEST_DATA names the folder that holds them."""

import os
from pathlib import Path

import pytest

_FOLDER = os.environ.get("SYLLOBENCH_TEST_DATA", "")

PUBLISHED = Path(_FOLDER).resolve()
needs_published = pytest.mark.skipif(
    not _FOLDER,
    reason="no published data: SYLLOBENCH_TEST_DATA must name a folder that holds NeuBAROCO_NLI.tsv, "
    "Ragni2016.csv and syllogisms_believable.jsonl",
)
