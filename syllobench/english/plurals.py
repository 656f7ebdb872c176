"""The plurals that a term could have. They are only ever matched against what the user wrote."""

import re
import unicodedata
from functools import lru_cache

from ..logic import term_key

PREPOSITIONS = {"of", "in", "on", "at", "from", "with", "without", "for", "to", "by", "inside", "under"}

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
_ANY_ENDING = tuple(singular for singular, _ in _ENDINGS)
_IRREGULAR = dict(_WORDS)
_SINGULAR = {plural: singular for singular, plural in _WORDS}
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
    end = next((index for index, word in enumerate(words) if index and word in PREPOSITIONS), len(words))
    if (
        end > 1
        and not common
        and words[end - 1] in ("general", "martial", "laureate", "elect", "public", "up")
    ):
        heads = [end - 1, end - 2]
    else:
        heads = [end - 1]
    return tuple(
        term_key("".join([*words[:head], plural, *words[head + 1 :]]))
        for head in heads
        for plural in _plurals(words[head], alone=end == 1, common=common)
    )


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


def stem(word: str) -> str:
    """Rough, and the same for the singular and the plurals of most words. Fit only for raising a doubt."""
    if is_symbol(word) and word != "ox":
        return word
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    if len(word) > 5:  # British and American spellings.
        word = word.replace("our", "or").replace("iz", "is")
    word = _SINGULAR.get(word, word).removesuffix("'s").removesuffix("'")
    if not word.endswith("s"):
        for singular, plural in _ENDINGS:
            if word.endswith(plural) and (len(plural) > 1 or len(word) > 4):
                word = word.removesuffix(plural) + singular
                break
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    word = word.removesuffix("es") if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")) else word
    return word if word.endswith("ss") else word.removesuffix("s")


def is_symbol(term: str) -> bool:
    return (len(term) <= 2 and term.lower() != "ox") or term[-1].isdigit()
