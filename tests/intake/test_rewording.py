"""What a model is shown of a dataset's English, and what the user is told of that."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def items(cli):
    def items(*rows):
        Path("mine.json").write_text(json.dumps(rows))
        return cli("items", "--dataset", "mine.json")

    return items


def test_a_singular_is_shown_in_the_plural_and_the_notice_says_so(items):
    result = items({"statements": "Every poodle is a dog. Not all pets are dogs. Some pets are not poodles."})
    assert result.lines[0]["statements"][:2] == ["All poodles are dogs.", "Some pets are not dogs."]
    assert 'Rows reworded: 1, as in "Every poodle is a dog" to "All poodles are dogs."' in result.said


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("poodle", "poodles"),
        ("Fox", "Foxes"),
        ("lily", "lilies"),
        ("monkey", "monkeys"),
        ("Woman", "Women"),
        ("sheep", "sheep"),
        ("sea lion", "sea lions"),
        ("friend of Taro", "friends of Taro"),
        ("mother-in-law", "mothers-in-law"),
        ("T4", "T4"),
    ],
)
def test_a_noun_that_is_only_ever_singular_gets_its_plural_and_an_adjective_does_not(items, one, many):
    (item,) = items({"statements": f"Every {one} is grey. Some {one} is grey."}).lines
    assert item["statements"] == [f"All {many} are grey.", f"Some {many} are grey."]


def test_a_noun_that_is_already_plural_stays(items):
    (item,) = items({"statements": "One of the salmon is grey. Every salmon is grey."}).lines
    assert item["statements"] == ["Some salmon are grey.", "All salmon are grey."]


@pytest.mark.parametrize("noun", ["Roman", "calf", "species", "animal living in water", "attorney general"])
def test_a_plural_that_would_take_a_guess_is_refused(items, noun):
    result = items({"statements": f"Every {noun} is grey. Some {noun} is grey."})
    assert result.code == 2 and f'the plural of "{noun}"' in result.said and "--as-written" in result.said


@pytest.mark.parametrize("noun", ["creature", "gadget"])
def test_a_noun_that_may_stand_for_anything_is_not_made_a_term(cli, items, noun):
    argument = f"Every {noun} that is a cod is a fish. Some pets are cod. Therefore, some pets are fish."
    for result in items({"statements": argument}), cli("verify", "--task", "validity", argument):
        assert result.code == 2 and f'"{noun}" may or may not cover every other term' in result.said
    assert "Valid:" in cli("verify", "--task", "validity", argument.replace(noun, "thing")).out


def test_one_notice_gives_the_columns_the_labels_and_the_wording(items):
    row = {"Premises": "All A are B.", "conclusion": "Some A are B", "source": "x"}
    result = items(row | {"label": 0}, row | {"label": 1})
    assert (
        'mine.json: the argument is in "Premises", "conclusion". Not asked: "source". '
        'Labels in "label" are read so: "0" as invalid, "1" as valid. No statement is reworded.'
    ) in result.said


@pytest.mark.parametrize("label", ["¬valid", "!valid", "-1"])
def test_a_label_with_a_sign_is_not_read_as_its_opposite(items, label):
    result = items({"premises": "All A are B.", "conclusion": "No A are B.", "label": label})
    assert f'the label "{label}" is not one such as' in result.said and "file says" not in result.said
