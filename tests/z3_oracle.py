"""An independent judge: z3 on a finite universe, sharing no code with the kernel."""

import z3


def facts(side):
    return [(side, True)] if isinstance(side, str) else list(side)


def satisfiable(statements, empty_terms=False):
    """Each term is a set of individuals, as a bit vector, and so is the set of those who exist.

    A satisfiable set has a model with one individual for each "Some" statement and each term that needs one.
    """
    names = sorted({term for _, a, b in statements for term, _ in facts(a) + facts(b)})
    size = max(1, len(names) * (not empty_terms) + sum(mood in "IO" for mood, _, _ in statements))
    term = {name: f"t{index}" for index, name in enumerate(names)}
    script = [f"(declare-const {name} (_ BitVec {size}))" for name in ["exists", *term.values()]]
    nobody = f"(_ bv0 {size})"

    def sets(side):
        return " ".join(term[name] if member else f"(bvnot {term[name]})" for name, member in facts(side))

    for mood, a, b in statements:
        predicate = f"(bvor {nobody} {sets(b)})"
        found = f"(bvand exists {sets(a)} {f'(bvnot {predicate})' if mood in 'AO' else predicate})"
        script.append(f"(assert ({'=' if mood in 'AE' else 'distinct'} {found} {nobody}))")
    if not empty_terms:
        script += [f"(assert (distinct (bvand exists {name}) {nobody}))" for name in term.values()]
    solver = z3.SimpleSolver()
    solver.from_string("\n".join(script))
    verdict = solver.check()
    assert verdict != z3.unknown
    return verdict == z3.sat
