from contextlib import suppress
from random import Random

import pytest

from syllobench.english.sentences import read_statements, split_sentences
from syllobench.errors import UsageError
from syllobench.logic import MOODS, Statement, side_of


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("No p are t'.", ("E", "p", (("t", False),))),
        ("All non-cats are dogs", ("A", (("cats", False),), "dogs")),
        ("Some A that are B and non-C are not D", ("O", (("A", True), ("B", True), ("C", False)), "D")),
        ("All A are B or C\u2032", ("A", "A", (("B", True), ("C", False)))),
        ("Some A are neither B nor C", ("O", "A", (("B", True), ("C", True)))),
    ],
)
def test_the_parts_of_a_compound_statement(sentence, expected):
    assert read_statements([sentence]) == (expected,)


@pytest.mark.parametrize(
    ("sentence", "usual"),
    [
        ("All A are neither B nor C", "No A are B or C."),
        ("Not all A are B or C", "Some A are neither B nor C."),
        ("All A are B, C, or not D", "All A are B or C or non-D."),
        ("Every cat that is a pet is an idler or a hunter", "All cat that are pet are idler or hunter."),
        ("No A who aren't B are C", "No A that are non-B are C."),
        ("All A which are both B and C are D", "All A that are B and C are D."),
        ("All A that are B but not C are D", "All A that are B and non-C are D."),
        ("All A that are neither B nor C are D", "All A that are non-B and non-C are D."),
        ("All things that are A and B are also C", "All A that are B are C."),
        ("Nothing that is A is B", "No A are B."),
        ("All non-t' are not-p", "All t are non-p."),
        ("Some A are non-(red apples)", "Some A are non-(red apples)."),
        ("No guinea pigs are non-guinea pigs", "No guinea pigs are non-(guinea pigs)."),
    ],
)
def test_other_spellings(sentence, usual):
    assert [str(statement) for statement in read_statements([sentence])] == [usual]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Some A are not B or C", "one term or all"),
        ("All A that are not B and C are D", "one term or all"),
        ("All A are B or not C or D", "one term or all"),
        ("All A are either B or C", "rule out both"),
        ("All A are B and C or D", "compound"),
        ("All A or B are C", "in a subject"),
        ("All A and B are C", "compound"),
        ("All A that are B or C are D", "in a subject"),
        ("No A are neither B nor C", "negated twice"),
        ("All A, which are B, are C", 'cannot contain ","'),
        ("All A are B that are C", "second clause"),
        ("All A are B or all C are D", "relational"),
        ("All A are B, C", 'cannot contain ","'),
        ("All non-red apples are sweet", "may or may not mean everything but"),
        ("Some toys are girls'", "may or may not mean everything but"),
    ],
)
def test_ambiguous_english_is_refused(sentence, reason):
    with pytest.raises(UsageError, match=reason):
        read_statements([sentence])


def test_a_complement_shares_its_term_whatever_the_number():
    said = read_statements(["Every cat is a pet", "No non-cats are pets"])
    assert said[1] == ("E", (("cats", False),), "pets") and said[0].subject == "cats"


def test_every_statement_reads_back_alone_and_in_a_paragraph():
    random = Random(0)
    terms = [
        "A",
        "b",
        "T12",
        "cats",
        "sea lions",
        "Anvils_Badgers",
        "T-shirts",
        "St. Bernards",
        "nuns",
        "Xq3RtZ",
    ]

    def side():
        return side_of(*[(random.choice(terms), random.random() < 0.6) for _ in range(random.randint(1, 4))])

    statements = tuple(Statement(random.choice(MOODS), side(), side()) for _ in range(1000))
    for statement in statements:
        assert read_statements([str(statement)]) == (statement,)
    assert read_statements(split_sentences(" ".join(map(str, statements)))) == statements


def test_damaged_sentences_are_refused_or_read_as_something_that_reads_back():
    random = Random(0)
    seeds = [
        "All A that are B and non-C are D or E'",
        "Some cats who aren't pets are neither A nor non-(x y)",
    ]
    junk = [
        *" ".join(seeds).split(),
        *[
            "not",
            "non-",
            "'",
            "(",
            ")",
            ",",
            ".",
            "both",
            "either",
            "but",
            "a",
            "the",
            "also",
            "is",
            "things",
            "single",
        ],
        "",
    ]
    read = 0
    for _ in range(15_000):
        words = random.choice(seeds).split()
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(words))
            words[at : at + random.randint(0, 1)] = [
                random.choice(junk) + random.choice(["", "", *junk[-20:]])
            ]
        statements = ()
        with suppress(UsageError):
            statements = read_statements(split_sentences(" ".join(words)))
        read += bool(statements)
        assert read_statements(list(map(str, statements)), exact=True) == statements, words
    assert read > 300
