"""An independent judge: z3 on a finite universe, sharing no code with the kernel."""

import z3


def satisfiable(statements, empty_terms=False):
    """Each term is a set of individuals, as a bit vector.

    A satisfiable set has a model with one individual for each "Some" statement and each term.
    """
    names = sorted({term for _, a, b in statements for term in (a, b)})
    size = len(names) + sum(mood in "IO" for mood, _, _ in statements)
    term = {name: f"t{index}" for index, name in enumerate(names)}
    script = [f"(declare-const {name} (_ BitVec {size}))" for name in term.values()]
    nobody = f"(_ bv0 {size})"
    for mood, a, b in statements:
        other = f"(bvnot {term[b]})" if mood in "AO" else term[b]
        script.append(f"(assert ({'=' if mood in 'AE' else 'distinct'} (bvand {term[a]} {other}) {nobody}))")
    if not empty_terms:
        script += [f"(assert (distinct {name} {nobody}))" for name in term.values()]
    solver = z3.SimpleSolver()
    solver.from_string("\n".join(script))
    verdict = solver.check()
    assert verdict != z3.unknown
    return verdict == z3.sat
