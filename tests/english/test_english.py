import re
from random import Random

import pytest

from syllobench.english.sentences import read_statements, split_sentences
from syllobench.errors import UsageError
from syllobench.items.generate import Maker
from syllobench.items.spec import ItemSpec
from syllobench.logic import terms_of


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Every dog is an animal", ("A", "dog", "animal")),
        ("each dog is a pet.", ("A", "dog", "pet")),
        ("All dogs are a pet.", ("A", "dogs", "pet")),
        ("ALL DOGS ARE PETS.", ("A", "DOGS", "PETS")),
        ("All of the rings in this box are also gold rings.", ("A", "rings in this box", "gold rings")),
        ("12. No A is an A level", ("E", "A", "A level")),
        ("None of Taro\u2019s friends are St. Bernards.", ("E", "Taro's friends", "St. Bernards")),
        ("There is no cat that is a dog.", ("E", "cat", "dog")),
        ("Premise 2: Some B is A.", ("I", "B", "A")),
        ("Therefore, a certain\u00a0cat is a pet.", ("I", "cat", "pet")),
        ("At least one cafe\u0301 is a shop", ("I", "café", "shop")),
        ("\u201cOne of the cats is a pet.\u201d", ("I", "cats", "pet")),
        ("Some cats aren\u2019t pets", ("O", "cats", "pets")),
        ("Some cat isn't a pet", ("O", "cat", "pet")),
        ("Not all cats are pets.", ("O", "cats", "pets")),
        ("Not every cat is a pet.", ("O", "cat", "pet")),
        ("There is a cat that is not a pet.", ("O", "cat", "pet")),
        ("Some theories are notable.", ("I", "theories", "notable")),
        ("Every single otter is a swimmer.", ("A", "otter", "swimmer")),
        ("Each and every one of the otters is a swimmer.", ("A", "otters", "swimmer")),
        ("Not every single otter is a swimmer.", ("O", "otter", "swimmer")),
        ("Not a single otter is a fish.", ("E", "otter", "fish")),
        ("All single men are bachelors.", ("A", "single men", "bachelors")),
        ("Consequently, all cats are pets.", ("A", "cats", "pets")),
        ("It follows that no cats are dogs.", ("E", "cats", "dogs")),
        ("Therefore, we can conclude that some cats are pets!", ("I", "cats", "pets")),
        ("All cats are pets?", ("A", "cats", "pets")),
    ],
)
def test_ordinary_spellings(sentence, expected):
    assert read_statements([sentence]) == (expected,)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("All cats are not dogs.", 'can mean "No cats are dogs" or "Some cats are not dogs"'),
        ("Every cat isn't a dog.", "can mean"),
        ("A dog is a cat.", "every one or some one"),
        ("No cat is not a pet.", "negated twice"),
        ("If it rains, the street is wet.", "propositional"),
        ("All cats are pets and some dogs are pets.", "compound"),
        ("All cats are pets. Fido barks.", "more than one sentence"),
        ("All dogs are bigger than cats.", "relational"),
        ("Every boy is a friend of some girl.", "relational"),
        ("Some cats are never pets.", "negates"),
        ("All cats are usually pets.", "qualifies"),
        ("All machines break.", '"is" or "are"'),
        ("One hundred cats are pets.", "counts"),
        ("No one is an island.", "points at something"),
        ("Most cats are pets.", "a statement is"),
        ("Are all cats pets?", "a statement is"),
        ("All cats? are pets", 'cannot contain "\\?"'),
        ("No things are cats.", "covers everything"),
        ("All cats are pe\u200bts.", "u200b"),
        ("", "a statement is"),
        ("All " + "x" * 101 + " are y", "limit of 100"),
    ],
)
def test_refusals_give_the_reason(sentence, reason):
    with pytest.raises(UsageError, match=reason):
        read_statements([sentence])


@pytest.mark.parametrize(
    "pair",
    [
        "dog/Dogs",
        "fox/foxes",
        "lily/lilies",
        "wolf/wolves",
        "woman/women",
        "person/people",
        "ox/oxen",
        "cactus/cacti",
        "sheep/sheep",
        "human being/human beings",
        "friend of Taro/friends of Taro",
        "die/dice",
        "salesperson/salespeople",
        "cherub/cherubim",
        "stigma/stigmata",
        "mother-in-law/mothers-in-law",
        "attorney general/attorneys general",
        "sharp eyed bird/sharp-eyed birds",
        "A/As",
        "B/B's",
    ],
)
def test_a_term_is_named_by_its_plural(pair):
    singular, plural = pair.split("/")
    assert terms_of(read_statements([f"Every {singular} is a Q", f"Some Q are {plural}"])) == (plural, "Q")


@pytest.mark.parametrize("pair", ["princes/princess", "mortals/immortals", "T1/T11", "S/P", "B/B-"])
def test_different_terms_stay_apart(pair):
    a, b = pair.split("/")
    assert terms_of(read_statements([f"All {a} are {b}"])) == (a, b)


@pytest.mark.parametrize(
    ("sentences", "reason"),
    [
        (["All A are B", "No As are B"], "one term or two"),
        (["Every base is a basis", "No bases are Q"], "plural of"),
        (["Every little otter is a Q", "Some otters are not Q"], "part and its whole"),
        (["All otters are Q", "Some very young otters are not Q"], "part and its whole"),
        (["All sharp-eyed birds are Q", "Some birds are not Q"], "part and its whole"),
        (["All Q are punctual", "No punctual people are Q"], "part and its whole"),
        (["Some young otters are not otters"], "part and its whole"),
        (["All Q are a kind of swimmer", "No Q are swimmers"], "part and its whole"),
        (["All people who are bakers are Q", "Some bakers are not Q"], "cover every other term"),
        (["All Taro's friends are Q", "Some friends of Taro are not Q"], "look like one term"),
        (["All co-ops are firms", "Some coops are co-ops"], "one term or two"),
        (["Some cooks are single parents", "Every single parent is a Q"], "a part of the term"),
        (["All A are B"] * 1001, "limit is 1,000"),
    ],
)
def test_doubtful_sets_are_refused(sentences, reason):
    with pytest.raises(UsageError, match=reason):
        read_statements(sentences)


@pytest.mark.parametrize(
    "text",
    [
        "All St. Bernards are Group 1. No Group 1 are C.",
        "1. All St. Bernards are Group 1. 2. No Group 1 are C.",
        "P1: All St. Bernards are Group 1; P2: No Group 1 are C",
        "- All St. Bernards are Group 1\n- No Group 1 are C\n",
        "All St. Bernards are Group 1. Therefore, no Group 1 are C.",
    ],
)
def test_splitting(text):
    assert read_statements(split_sentences(text)) == (("A", "St. Bernards", "Group 1"), ("E", "Group 1", "C"))


@pytest.mark.parametrize(
    "sentences",
    [
        ["All young otters are otters", "Some young otters are not Q"],
        ["All guinea_pigs are Q", "No pigs are Q"],
        ["No mortals are immortals", "All Q are immortals"],
    ],
)
def test_related_terms_can_be_told_apart(sentences):
    assert len(terms_of(read_statements(sentences))) == 3


def test_our_own_statements_read_back():
    items = Maker(ItemSpec(surfaces=("all", "meaningful", "training"))).items()
    items += Maker(ItemSpec(task="chain", options={"lengths": (100,), "distractors": 100}, limit=24)).items()
    for item in items:
        assert read_statements([str(statement) for statement in item.statements]) == item.statements


def test_word_salad_is_refused_or_read_as_something_that_reads_back():
    random = Random(0)
    openers = ["All", "No", "Some", "Not all", "Every", "There is a", "1.", "A", ""]
    words = re.split(
        " ", "cat cats A As a the of not is are that also 's . , - ( \" \x00 \ud800 é \u0130 \u2028 non-cat 7"
    )
    read = 0
    for _ in range(20_000):
        left, right = (random.choices(words, k=random.randint(1, 2)) for _ in range(2))
        text = " ".join([random.choice(openers), *left, random.choice(["is", "are", "are not"]), *right])
        try:
            statements = read_statements(split_sentences(text))
        except UsageError as error:
            assert str(error).isprintable()
        else:
            read += 1
            assert read_statements([str(statement) for statement in statements]) == statements, text
    assert read > 100


@pytest.mark.parametrize("unit", ["All ", "All a are ", " ", ". ", "1. ", "so, ", "\u0301", "\x00\xff("])
def test_a_megabyte_of_junk_is_refused(unit):
    junk = unit * (1_000_000 // len(unit))
    with pytest.raises(UsageError, match="limit"):
        read_statements([junk])
    assert sum(map(len, split_sentences(junk))) <= len(junk)


@pytest.mark.parametrize(
    ("task", "sentences", "expected"),
    [
        (
            "satisfiability",
            ["Every single otter is a swimmer.", "Some otters are not swimmers."],
            "Unsatisfiable:",
        ),
        ("validity", ["All dice are toys.", "Every toy is a gift.", "So every die is a gift."], "Valid:"),
        ("validity", ["Some k are p. No p are t'. So some k are t."], "Valid:"),
        (
            "validity",
            ["All cars are toys", "All toys are gifts", "All autos are gifts"],
            '"autos" occur only once',
        ),
    ],
)
def test_verify_answers_the_question_that_was_written(cli, task, sentences, expected):
    assert expected in cli("verify", "--task", task, *sentences).said


def test_long_words_and_numbered_symbols_are_still_matched():
    for one, many in (("salesperson", "salespeople"), ("t12", "T12")):
        said = read_statements([f"Every {one} is a bookkeeper1", f"Some {many} are not bookkeeper1"] * 2)
        assert terms_of(said) == (many, "bookkeeper1")
