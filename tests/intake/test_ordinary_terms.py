"""Terms that look special and are only names. Users' baselines pair by these ids."""

from pathlib import Path

import pytest

ROWS = {
    "a.own.0.c51f8d92de": "All non-smokers are runners.,All non-smokers are pilots.,Some pilots are runners.",
    "b.own.0.6c87b2b061": "All non-profit groups are charities.,Every club is a non-profit group.,"
    "Some clubs are charities.",
    "c.own.0.c4b5702059": "All cats are animals.,All animals are things.,All cats are things.",
    "d.own.0.52b6d5eb41": "All guinea pigs are rodents.,No pigs are rodents.,No pigs are guinea pigs.",
    "e.own.0.69fa06cd69": "All pandas are nearly extinct.,Some bears are pandas.,Some bears are nearly extinct.",
    "f.own.0.97b35d58ff": "All x are m'.,Some y are x.,Some y are m'.",
}
DATASET = "id,premise1,premise2,conclusion\n" + "".join(f"{name[0]},{row}\n" for name, row in ROWS.items())
WORDS = "non-smokers,smokers,die,dice,ice-creams,ice creams,things,cow,cattle,cat,cats,girls'"


def test_a_file_that_needs_no_compound_reading_keeps_its_ids(cli):
    Path("mine.csv").write_text(DATASET)
    assert [item["id"] for item in cli("items", "--dataset", "mine.csv").lines] == list(ROWS)


def test_one_row_that_sets_a_complement_against_its_term_makes_all_of_them_complements(cli):
    Path("mine.csv").write_text(DATASET + "g,Some k are p.,No p are t'.,Some k are t.\n")
    result = cli("items", "--dataset", "mine.csv", "--skip-unreadable")
    assert {item["explain"] for item in result.lines} == {"individuals"}
    assert "All x are non-m." in result.lines[-2]["statements"]
    assert "(id a): A complement may be empty" in result.said


def test_a_word_list_keeps_its_words_and_ids(cli):
    Path("words.txt").write_text(WORDS)
    items = cli("items", "--words", "words.txt", "--limit", 50).lines
    assert [item["id"] for item in items[:2]] == ["AAO-4.words.0.864adee2e6", "AEE-4.words.0.ea47ef1cc0"]


def test_a_word_that_reads_as_a_complement_is_refused_among_complements(cli):
    Path("words.txt").write_text(WORDS)
    result = cli("items", "--words", "words.txt", "--task", "sorites", "--terms", 6, "--surface", "words")
    assert result.code == 2 and '"non-smokers" would be read as a complement' in result.said


@pytest.mark.parametrize("row", [*ROWS.values(), "All m' are x'.,All m' are y.,Some y are x'."])
def test_verify_finds_them_valid(cli, row):
    assert "Valid:" in cli("verify", "--task", "validity", *row.split(",")).out


@pytest.mark.parametrize(
    ("sentences", "reason"),
    [
        ("All things are cats. Some pets are not cats.", "covers everything"),
        ("All co-ops are firms. No coops are co-ops.", "one term or two"),
        ("Some cats are not things. All cats are pets.", "covers everything"),
        ("Some young otters are not otters. All otters are swimmers.", "look like one term"),
        ("All birds are generally flyers. Some birds are not flyers.", "look like one term"),
        ("All Greeks are mortal men. Some Greeks are non-mortal.", "look like one term"),
    ],
)
def test_a_doubt_that_could_change_the_answer_is_refused(cli, sentences, reason):
    result = cli("verify", sentences)
    assert result.code == 2 and reason in result.said


def test_verify_says_when_the_answer_rests_on_an_empty_complement(cli):
    argument = ["verify", "--task", "validity", "No m' are x.", "All m' are y.", "Some x' are y."]
    assert 'add "Some non-m are non-m."' in cli(*argument).err
    result = cli(*argument[:3], "Some non-m are non-m.", *argument[3:])
    assert "Valid:" in result.out and not result.err


@pytest.mark.parametrize(
    "sentences",
    [
        "All owners of dogs are walkers. No dogs are cats.",
        "Every creature that is a cod is a fish. Some cod are fish.",
        "Some things that are cats and pets are tame. No pets are tame.",
    ],
)
def test_a_doubt_that_cannot_change_the_answer_is_no_reason_to_refuse(cli, sentences):
    assert cli("verify", sentences).code == 0
