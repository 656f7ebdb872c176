"""Replies of SmolLM3-3B from the published study. Each has its thinking in the text."""

from pathlib import Path

import pytest

import syllobench

STUDY = Path(__file__).parents[2] / "reports" / "study" / "thinking"


@pytest.fixture(scope="module")
def rows():
    return syllobench.report(STUDY, items=True).fillna({"fault": ""}).set_index(["condition", "form"])


@pytest.mark.parametrize(
    ("condition", "form", "outcome", "fault"),
    [
        pytest.param("thinking", "OAI-2", "right_explained", "", id="a null trace beside a right diagram"),
        pytest.param("thinking", "EAO-1", "right_unexplained", "missing_pair", id="a fuller draft is ignored"),
        pytest.param("thinking", "IAE-3", "right_unexplained", "no_explanation", id="a proof only in thought"),
        pytest.param("thinking", "IIE-1", "right_unexplained", "malformed", id="no closing brace"),
        pytest.param("thinking", "EAA-3", "right_unexplained", "unsound_step", id="comments in the JSON"),
        pytest.param("thinking", "AIA-4", "right_unexplained", "impossible_diagram", id="a blank for a trace"),
        pytest.param("no-thinking", "AAE-3", "right_unexplained", "unsound_step", id="a brace too many"),
        pytest.param("no-thinking", "EAA-3", "right_unexplained", "no_explanation", id="decided after the JSON"),
        pytest.param("no-thinking", "AEI-2", "right_unexplained", "unsound_step", id="decided again in prose"),
        pytest.param("no-thinking", "EAO-1", "wrong_unexplained", "unsound_step", id="wrong, with a trace"),
    ],
)  # fmt: skip
def test_the_verdict_on_a_real_reply(rows, condition, form, outcome, fault):
    row = rows.loc[condition, form]
    assert (row.outcome, row.fault) == (outcome, fault)
