"""Arithmetic terms, from a typed formula or a measured identity. A formula is only parsed, never run."""

import ast
import re

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, DerivedColumn, SourceMap, Term
from seshat_engine.maps.types import Operator
from seshat_engine.profile.model import Identity

_OPERATORS: dict[type, Operator] = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_OPERATOR_AND_INVERSE: dict[str, tuple[Operator, Operator]] = {
    "sum": ("add", "subtract"),
    "product": ("multiply", "divide"),
    "rate": ("multiply", "divide"),
}
_MAX_LENGTH = 300
_HELP = "Write the formula with silver names, plain numbers, + - * / and brackets, such as quantity * unit_price."


def parse(formula: str, source_map: SourceMap) -> Term:
    if len(formula) > _MAX_LENGTH:
        raise InputError(f"A formula has at most {_MAX_LENGTH} characters.")
    # The prefix lets a column be called `return` or `class`.
    text = re.sub(r"\b(?=[a-z])", "_", " ".join(formula.lower().split()))
    try:
        tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError):
        raise InputError(_HELP) from None
    readable: list[Column | DerivedColumn] = [*source_map.kept, *source_map.readable_derivations]
    return _term(tree.body, text, {f"_{column.silver_name}": column.name_in_rules for column in readable})


def as_typed(term: Term, source_map: SourceMap) -> str:
    """Writes the formula with silver names, as people type it. It is stored with source names."""
    silver = {column.source_name: column.rename_to or "" for column in reversed(source_map.columns)}
    return rules.describe_term(term, rules.Style(name=lambda name: silver.get(name, name)))


def solve(identity: Identity, name: str) -> Term:
    """The identity, rearranged to give one of its columns."""
    *inputs, result = (Term(column=column) for column in identity.columns)
    if identity.kind == "rate":
        inputs.append(Term(value=f"{identity.rate:f}"))
    position = identity.columns.index(name)
    is_result = position == len(identity.columns) - 1
    if identity.kind == "net":
        first, less, more = inputs
        forms = [(result, more, less), (first, result, more), (result, first, less), (first, less, more)]
        start, taken, added = forms[position]
        return _apply("add", _apply("subtract", start, taken), added)
    operator, inverse = _OPERATOR_AND_INVERSE[identity.kind]
    return _apply(operator, *inputs) if is_result else _apply(inverse, result, inputs[1 - position])


def _apply(operator: Operator, *operands: Term) -> Term:
    return Term(operator=operator, operands=list(operands))


def _term(node: ast.expr, text: str, sources: dict[str, str]) -> Term:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _apply(_OPERATORS[type(node.op)], _term(node.left, text, sources), _term(node.right, text, sources))
    if isinstance(node, ast.Name):
        if node.id not in sources:
            raise InputError(f"No kept or derived column has the silver name {node.id.removeprefix('_')}.")
        return Term(column=sources[node.id])
    written = ast.get_source_segment(text, node) or ""
    if re.fullmatch("-?[0-9]*[.]?[0-9]+", written):
        return Term(value=written)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return _apply("subtract", Term(value="0"), _term(node.operand, text, sources))
    raise InputError(_HELP)
