import json

import pytest

from syllobench.errors import UsageError
from syllobench.intake.words import read_words

WORDS = ["Cafés", "sea lions", "Dogs"]


def read(tmp_path, text):
    (tmp_path / "words.txt").write_bytes(text.encode())
    return read_words(tmp_path / "words.txt")


@pytest.mark.parametrize(
    "text",
    [
        "Cafés\nsea lions\nDogs",
        "\ufeff# Mine\r\nCafe\u0301s \r\n\r\n sea\u00a0lions\r\nDogs\r\n",
        "Cafés, sea lions, Dogs\n",
        '1. Cafés,\n2. "sea lions",\n3. Dogs.\n',
        "Noun\nCafés\nsea lions\nDogs\n",
        "My list\n\nword\nCafés\nsea lions\nDogs\n",
        "My list\ncount;word\n1;Cafés\n2;sea lions\n3;Dogs\n",
        "word,count\nCafés,1\nsea lions,1\nDogs,1\nTotal,3\n",
        json.dumps(WORDS, indent=1),
        json.dumps([{"word": word} for word in WORDS], indent=1),
    ],
)
def test_lists_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == WORDS


def test_repeats_are_left_out_and_named(tmp_path, caplog):
    assert read(tmp_path, "dog\nCafés\nsea lions\nSea_Lions\nDogs\n") == WORDS
    assert "dog, Sea_Lions" in caplog.text


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "at least 3"),
        ("dogs\nDOGS\ncats\n", "has 2"),
        ("dogs\nnot cats\nowls\n", 'line 2: "not cats" cannot be a term'),
        ("dogs,3\ncats,4\nowls,5\n", "line 1: .*one word a line"),
        ("My animal list\n\ndogs\ncats\nowls\n", "line 1: .*may be a title"),
        ('["dogs", null, "owls"]', "entry 2"),
        ("dogs\ncats\n" + "x" * 41, "limit of 40"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, reason):
    with pytest.raises(UsageError, match=reason):
        read(tmp_path, text)


def test_items_use_the_words(cli, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")
    result = cli("items", "--words", str(tmp_path / "words.txt"), "--surface", "words", "--limit", "1")
    statements = " ".join(json.loads(result.out)["statements"])
    assert [statements.count(word) for word in WORDS] == [2, 2, 2]
