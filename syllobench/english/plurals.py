"""The singular and the plural of a term."""

import re
from functools import lru_cache

from ..logic import term_key

PREPOSITIONS = {"of", "in", "on", "at", "from", "with", "without", "for", "to", "by", "inside", "under"}
_AFTER_A_NOUN = {"general", "martial", "laureate", "elect", "public", "up"}

_PAIR = re.compile(r"(\w+)/(\w+)")
# Singular and plural. Endings apply to any word; whole words would mislead there ("die" in "birdie").
_COMMON_ENDINGS: list[tuple[str, str]] = _PAIR.findall(
    """man/men person/people child/children foot/feet tooth/teeth goose/geese mouse/mice
    louse/lice ox/oxen quiz/quizzes f/ves fe/ves y/ies us/i um/a ion/ia non/na sis/ses xis/xes
    ex/ices ix/ices a/ae eau/eaux"""
)
_ENDINGS = _COMMON_ENDINGS + _PAIR.findall("dron/dra nx/nges ma/mata ieu/ieux")
_WORDS: list[tuple[str, str]] = _PAIR.findall(
    """die/dice penny/pence cow/cattle brother/brethren genus/genera corpus/corpora opus/opera
    viscus/viscera cherub/cherubim seraph/seraphim kibbutz/kibbutzim automaton/automata octopus/octopodes
    testis/testes iris/irides foramen/foramina femur/femora tempo/tempi cello/celli virtuoso/virtuosi
    concerto/concerti libretto/libretti graffito/graffiti paparazzo/paparazzi mafioso/mafiosi
    madame/mesdames monsieur/messieurs bus/busses gas/gasses fez/fezzes whiz/whizzes money/monies"""
)
_USUAL: dict[str, str] = dict(
    _PAIR.findall(
        """man/men woman/women human/humans person/people child/children foot/feet tooth/teeth goose/geese
        mouse/mice ox/oxen wolf/wolves leaf/leaves knife/knives thief/thieves hero/heroes
        potato/potatoes tomato/tomatoes sheep/sheep deer/deer fish/fish cod/cod"""
    )
)
# These endings go both ways: "policeman" and "Roman", "calf" and "gulf", "datum" and "drum".
_DOUBTFUL = re.compile(r"(?:man|person|child|mouse|[alr]f|ife|um|[^s]s|z)$")
_ANY_ENDING = tuple(singular for singular, _ in _ENDINGS)
_IRREGULAR = dict(_WORDS)
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")


def words_of(term: str) -> list[str]:
    """A hyphen between letters is as good as a space. That of "B-" or "A-1" may tell two terms apart."""
    return (_HYPHEN.sub(" ", term) if "-" in term else term).casefold().split()


@lru_cache(maxsize=1 << 16)
def spelling_key(term: str) -> str:
    """The same for spellings that differ only in case, spaces, underscores and hyphens."""
    return term_key("".join(words_of(term)))


@lru_cache(maxsize=1 << 16)
def plural_keys(term: str, *, common: bool = False) -> tuple[str, ...]:
    """The keys that this term could have in the plural. Only a head noun changes: "friends of Taro".

    The `common` ones decide which words a list keeps, and so its item ids: they must never change.
    """
    words = term.casefold().split() if common else words_of(term)
    end = _end_of_noun(words)
    heads = [end - 1]
    if end > 1 and not common and words[end - 1] in _AFTER_A_NOUN:
        heads.append(end - 2)
    return tuple(
        term_key("".join([*words[:head], plural, *words[head + 1 :]]))
        for head in heads
        for plural in _plurals(words[head], alone=end == 1, common=common)
    )


@lru_cache(maxsize=1 << 16)
def plural_of(term: str) -> str | None:
    """None where it would take a guess, as at the noun of "animal living in water"."""
    words = words_of(term)
    end = _end_of_noun(words)
    noun = words[end - 1]
    if 1 < end < len(words) or (end > 1 and noun in _AFTER_A_NOUN) or is_symbol(noun):
        return None
    if noun in _USUAL:
        plural = _USUAL[noun]
    elif _DOUBTFUL.search(noun) or not noun.isalpha():
        return None
    elif re.search("[^aeiou]y$", noun):
        plural = f"{noun[:-1]}ies"
    else:
        plural = f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"
    # The noun is the first word or the last. The letters that stay keep their case.
    start = len(term) - len(noun) if end > 1 else 0
    kept = next(
        (index for index, letter in enumerate(noun) if plural[index : index + 1] != letter), len(noun)
    )
    return term[: start + kept] + plural[kept:] + term[start + len(noun) :]


def _end_of_noun(words: list[str]) -> int:
    return next((index for index, word in enumerate(words) if index and word in PREPOSITIONS), len(words))


def _plurals(word: str, alone: bool, common: bool) -> list[str]:
    plurals = [] if word.endswith("s") and len(word) > 1 else [f"{word}s"]
    if len(word) == 1:
        plurals.append(f"{word}'s")
    elif word.endswith(("s", "x", "z", "ch", "sh", "o")):
        plurals.append(f"{word}es")
    if word.endswith(_ANY_ENDING) and not (alone and is_symbol(word)):
        endings = _COMMON_ENDINGS if common else _ENDINGS
        plurals += [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]
    return [*plurals, _IRREGULAR[word]] if word in _IRREGULAR and not common else plurals


@lru_cache(maxsize=1 << 16)
def word_forms(term: str) -> list[set[str]]:
    """Each word that carries meaning, with its plurals: those of "Taro's friend" meet "friends of Taro"."""
    words = [word.removesuffix("'s").removesuffix("'") for word in words_of(term)]
    return [{spelling_key(word), *plural_keys(word)} for word in words if word not in ("", "of", "the")]


def is_symbol(term: str) -> bool:
    return (len(term) <= 2 and term.lower() != "ox") or term[-1].isdigit()
