"""Translates Python's expressions."""

import ast
from collections.abc import Callable, Sequence

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.gaps import builtin, gap_in, with_markers
from sigil_hook_cli.guard.languages.library.tree import (
    ANYTHING,
    Expression,
    Home,
    Literal,
    Operation,
)
from sigil_hook_cli.guard.languages.library.values import NOTHING, Constant, Loose, Value, number
from sigil_hook_cli.guard.model.text import UNKNOWN

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Div: "/", ast.Mod: "%", ast.Mult: "*"}
_COMPARISONS = {
    ast.Eq: "==",
    ast.Is: "==",
    ast.In: "in",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_NEGATED = {ast.NotEq: "==", ast.IsNot: "==", ast.NotIn: "in"}


class PythonTerms:
    """Translates the expressions of one function, or of the module."""

    def __init__(self) -> None:
        self.homes: dict[str, Home] = {}  # of the names that are declared global or nonlocal
        self.yields = False

    def name(self, name: str) -> tree.Identifier:
        return tree.Identifier(name, self.homes.get(name, Home.FUNCTION))

    def term(self, node: ast.AST | None) -> Expression:
        match node:
            case ast.Name(id=name):
                return gap_in(name) or self.name(name)
            case ast.Constant(value=value):
                return Literal(_constant(value))
            case ast.Call():
                return self._call(node)
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name):
                return tree.Inherited(name)
            case ast.Attribute(value=owner, attr=name):
                return tree.attribute(self.term(owner), name)
            case ast.Subscript(value=owner, slice=ast.Slice() as part, ctx=ast.Load()):
                return builtin("<slice>", *self.terms([owner, part.lower, part.upper, part.step]))
            case ast.Subscript(value=owner, slice=key):
                return tree.Member(self.term(owner), self.term(key), is_item=True)
            case ast.JoinedStr(values=parts):
                return Operation("text", self.terms(parts))
            case ast.FormattedValue(value=inner, conversion=conversion, format_spec=form):
                shown = Operation("repr" if conversion == ord("r") else "text", [self.term(inner)])
                return Operation("text", [shown, Literal(Loose())]) if form else shown
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return tree.ListOf(self.terms(items), isinstance(node, ast.Tuple))
            case ast.Set(elts=items):
                return builtin("set", tree.ListOf(self.terms(items)))
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                return tree.RecordOf(
                    [(self.term(k) if k else None, self.term(x)) for k, x in pairs]
                )
            case ast.Starred(value=inner):
                return tree.Spread(self.term(inner))
            case None:
                return Literal(NOTHING)
        return self._compound(node)

    def terms(self, nodes: Sequence[ast.AST | None]) -> list[Expression]:
        return [self.term(node) for node in nodes]

    def operation(self, left: Expression, operator: ast.operator, right: Expression) -> Expression:
        if isinstance(operator, ast.BitOr):
            return builtin("<merge>", left, right)
        name = _OPERATORS.get(type(operator))
        if name == "+" and isinstance(left, Operation) and left.operator == "+":
            return Operation(name, [*left.operands, right])
        return Operation(name or "arithmetic", [left, right])

    def parameters(self, node: ast.arguments) -> tree.Parameters:
        positional = [each.arg for each in (*node.posonlyargs, *node.args)]
        named = [each.arg for each in node.kwonlyargs]
        last = positional[len(positional) - len(node.defaults) :]
        pairs = zip((*last, *named), (*node.defaults, *node.kw_defaults), strict=True)
        defaults = [(name, self.term(value)) for name, value in pairs if value]
        rest, others = (each.arg if each else None for each in (node.vararg, node.kwarg))
        return tree.Parameters(positional, named, rest, others, defaults)

    def _compound(self, node: ast.AST) -> Expression:
        match node:
            case ast.BinOp(left=left, op=operator, right=right):
                return self.operation(self.term(left), operator, self.term(right))
            case ast.UnaryOp(op=ast.Not() | ast.USub() as sign, operand=operand):
                return Operation(
                    "not" if isinstance(sign, ast.Not) else "negate", [self.term(operand)]
                )
            case ast.BoolOp(op=kind, values=values):
                return chained("and" if isinstance(kind, ast.And) else "or", self.terms(values))
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                operands = self.terms([left, right])
                if type(comparison) in _NEGATED:
                    return Operation("not", [Operation(_NEGATED[type(comparison)], operands)])
                return Operation(_COMPARISONS[type(comparison)], operands)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                return tree.Conditional(*self.terms([test, then, otherwise]))
            case ast.NamedExpr(target=target, value=value):
                return tree.Assign(self.term(target), self.term(value))
            case ast.Await(value=inner):
                return self.term(inner)
            case ast.Yield() | ast.YieldFrom():
                self.yields = True
                given = self.term(node.value)
                return tree.Yield(given if isinstance(node, ast.Yield) else tree.Spread(given))
            case ast.Lambda(args=arguments, body=body):
                return tree.Routine(self.parameters(arguments), _returning(body))
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node.generators, self.term(node.elt))
            case ast.SetComp():
                return builtin("set", self._comprehension(node.generators, self.term(node.elt)))
            case ast.DictComp():
                pair = tree.ListOf(self.terms([node.key, node.value]), is_fixed=True)
                return builtin("dict", self._comprehension(node.generators, pair))
        inner_nodes = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return Operation("ignore", self.terms(inner_nodes)) if inner_nodes else ANYTHING

    def _call(self, node: ast.Call) -> Expression:
        pairs = [(Literal(x.arg) if x.arg else None, self.term(x.value)) for x in node.keywords]
        keywords = tree.RecordOf(pairs) if pairs else None
        return tree.Invoke(self.term(node.func), self.terms(node.args), keywords)

    def _comprehension(self, loops: list[ast.comprehension], entry: Expression) -> Expression:
        statement: tree.Statement = tree.Do(0, tree.Yield(entry))
        for loop in reversed(loops):
            if loop.ifs:
                statement = tree.If(0, chained("and", self.terms(loop.ifs)), [statement])
            target = _in_block(self.term(loop.target))
            statement = tree.ForEach(0, target, self.term(loop.iter), [statement])
        return tree.Gather([statement])


def chained(operator: str, operands: Sequence[Expression]) -> Expression:
    *others, result = operands
    for operand in reversed(others):
        result = tree.Logical(operator, operand, result)
    return result


def _in_block(target: Expression) -> Expression:
    match target:
        case tree.Identifier(name):
            return tree.Identifier(name, Home.BLOCK)
        case tree.ListOf(parts):
            return tree.ListOf([_in_block(part) for part in parts])
        case tree.Spread(inner):
            return tree.Spread(_in_block(inner))
    return target


def _returning(body: ast.expr) -> Callable[[], tree.Body]:
    return lambda: [tree.Jump(0, tree.JumpKind.RETURN, PythonTerms().term(body))]


def _constant(value: object) -> Value:
    if isinstance(value, str):
        return with_markers(value)
    if isinstance(value, bytes):
        return Loose(with_markers(value.decode("utf-8", "replace")))
    if isinstance(value, bool):
        return Constant(value, str(value))
    if isinstance(value, int | float):
        return number(value)
    return NOTHING if value is None else UNKNOWN
