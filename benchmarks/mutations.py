"""The changes that mutants.py makes: to operators, constants, conditions and calls, but not to sentences."""

import ast
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

SWAPS = """Eq:NotEq NotEq:Eq Lt:LtE LtE:Lt Gt:GtE GtE:Gt In:NotIn NotIn:In Is:IsNot IsNot:Is And:Or Or:And
Add:Sub Sub:Add Mult:Add Div:Mult FloorDiv:Mult Pow:Mult BitAnd:BitOr BitOr:BitAnd Break:Continue Continue:Break"""
OTHER = {getattr(ast, a): getattr(ast, b) for a, b in (pair.split(":") for pair in SWAPS.split())}
OTHER_CALL = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "reversed": "list"}
NEEDLESS_METHODS = ("lower", "casefold", "strip", "rstrip", "lstrip", "replace", "negated")


@dataclass(frozen=True, eq=False)
class Unit:
    """A function, a method or a module's table."""

    path: Path
    file: str
    name: str
    node: ast.stmt
    owner: ast.ClassDef | None

    @property
    def module(self):
        return "syllobench." + self.file.removesuffix(".py").replace("/", ".")

    @property
    def is_function(self):
        return isinstance(self.node, ast.FunctionDef)

    def compiled(self):
        top = _but(self.owner, body=[self.node]) if self.owner else self.node
        return compile(ast.fix_missing_locations(ast.Module([top], [])), str(self.path), "exec")


@dataclass(frozen=True, eq=False)
class Mutant:
    unit: Unit
    place: str
    """What a test must reach: its statement or, for a table, anything in its file."""
    line: int
    key: str
    """The line with the change marked, which stays the same when other lines move."""
    old: ast.AST
    new: ast.AST

    def applied(self):
        # A copy takes whatever its memo gives for a node.
        return replace(self.unit, node=deepcopy(self.unit.node, {id(self.old): self.new}))


def _but(node, **fields):
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node):
    """Pairs of a node and what to put in its place."""
    match node:
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                yield node, _but(node, ops=[*ops[:place], OTHER[type(op)](), *ops[place + 1 :]])
        case ast.BoolOp(op=op, values=values):
            yield node, _but(node, op=OTHER[type(op)]())
            for value in values:
                rest = [other for other in values if other is not value]
                yield node, _but(node, values=rest) if rest[1:] else rest[0]
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OTHER:
            yield node, _but(node, op=OTHER[type(op)]())
        case ast.UnaryOp(operand=operand):
            yield node, operand
        case ast.Constant(value=bool(value)):
            yield node, ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from ((node, ast.Constant(value + step)) for step in (1, -1))
        case ast.Constant(value=str(value)) if value.isidentifier():
            yield node, ast.Constant(value + "_")
        case ast.If(test=test) | ast.IfExp(test=test) | ast.comprehension(ifs=[test]):
            yield from ((test, ast.Constant(value)) for value in (True, False))
        case ast.Break() | ast.Continue():
            yield node, OTHER[type(node)]()
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript()]):
            if "super()" not in ast.unparse(node):  # Code without it would not fit the method's closure.
                yield node, ast.Pass()
        case ast.Call(func=ast.Name(id=name)) if name in OTHER_CALL:
            yield node.func, _but(node.func, id=OTHER_CALL[name])
        case ast.Call(func=ast.Attribute(attr=name, value=value)) if name in NEEDLESS_METHODS:
            yield node, value


def _within(node, statement):
    """Each node that runs, with the line where its statement starts."""
    statement = node.lineno if isinstance(node, ast.stmt) else statement
    yield node, statement
    for field, value in ast.iter_fields(node):
        signature = isinstance(node, ast.FunctionDef) and field != "body"
        if not signature and field != "annotation":
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _within(child, statement)


@cache
def _parsed(package, file):
    text, units = (package / file).read_text(), []
    for top in ast.parse(text).body:
        owner = top if isinstance(top, ast.ClassDef) else None
        for node in top.body if owner else [top]:
            match node:
                case ast.FunctionDef(name=name):
                    units.append(Unit(package / file, file, name, node, owner))
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    if name.isupper() and not owner and not isinstance(node.value, ast.Call):
                        units.append(Unit(package / file, file, name, node, None))
    return text.splitlines(), units


def mutants_of(package, file, names):
    lines, units = _parsed(package, file)
    if absent := set(names) - {unit.name for unit in units}:
        raise SystemExit(f"{file} has no {', '.join(sorted(absent))}.")
    for unit in [unit for unit in units if unit.name in names or not names]:
        for node, statement in _within(unit.node, 0):
            place = f"{file}:{statement}" if unit.is_function else file
            for old, new in _changes(node):
                line = lines[old.lineno - 1]
                after = line[old.end_col_offset :] if old.end_lineno == old.lineno else ""
                marked = f"{line[: old.col_offset]}«{ast.unparse(old)} → {ast.unparse(new)}»{after}"
                yield Mutant(unit, place, old.lineno, f"{unit.name}: {marked.strip()}", old, new)


def next_table(unit):
    _, units = _parsed(unit.path.parents[unit.file.count("/")], unit.file)
    return next((one for one in units if not one.is_function and one.node.lineno > unit.node.lineno), None)


def with_probes(unit):
    """Each statement first tells its module's `_reach` where it is, which costs far less than tracing."""
    node = deepcopy(unit.node)
    for parent in list(ast.walk(node)):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(parent, field, None), list):
                probes = [ast.parse(f"_reach('{unit.file}:{one.lineno}')").body[0] for one in block]
                block[:] = [one for pair in zip(probes, block, strict=True) for one in pair]
    return replace(unit, node=node)
