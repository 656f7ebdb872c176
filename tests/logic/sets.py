"""The logic again from plain sets, by brute force, to check the kernel against."""

from itertools import combinations, product

from syllobench.logic import MOODS, Statement

TERMS = ("S", "M", "P")
PAIRS = (("M", "P"), ("S", "M"), ("S", "P"))
CELLS = [cell for size in (1, 2, 3) for cell in combinations(TERMS, size)]
# Every world of three terms, up to duplicate individuals: which of the seven cells have someone in them.
WORLDS = [
    tuple(cell for cell, used in zip(CELLS, uses, strict=True) if used) for uses in product((0, 1), repeat=7)
]


def members(world, term):
    return {number for number, individual in enumerate(world) if term in individual}


def inhabited(world):
    return all(members(world, term) for term in TERMS)


def true_of(world, statement):
    mood, a, b = statement[0], members(world, statement[1]), members(world, statement[2])
    return {"A": a <= b, "E": not a & b, "I": bool(a & b), "O": not a <= b}[mood]


def relation(world, a, b):
    a, b = members(world, a), members(world, b)
    return {
        (True, False, False): "equal",
        (True, False, True): "inside",
        (True, True, False): "contains",
        (True, True, True): "overlaps",
        (False, True, True): "disjoint",
    }[bool(a & b), bool(a - b), bool(b - a)]


def random_statements(random, most_terms=12):
    terms = [f"t{number}" for number in range(random.randint(1, most_terms))]
    weights = random.choice([(1, 1, 1, 1), (6, 1, 1, 1), (8, 1, 0, 0)])
    return [
        Statement(random.choices(MOODS, weights)[0], random.choice(terms), random.choice(terms))
        for _ in range(random.randint(1, len(terms) + 3))
    ]
