"""Translates Python's statements."""

import ast
import re
from collections.abc import Sequence

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.gaps import builtin, gap_in, with_names
from sigil_hook_cli.guard.languages.library.tree import (
    ANYTHING,
    Assign,
    Do,
    Expression,
    Home,
    JumpKind,
    Literal,
    Operation,
    Role,
    Statement,
)
from sigil_hook_cli.guard.languages.library.values import TRUE, External
from sigil_hook_cli.guard.languages.python.parse import parse
from sigil_hook_cli.guard.languages.python.terms import PythonTerms, chained
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.state import UNSET

_ROLES = {
    "staticmethod": Role.UNBOUND,
    "classmethod": Role.CLASS_METHOD,
    "property": Role.GETTER,
    "cached_property": Role.GETTER,
}
# Decorators that call nothing by themselves.
_INERT = frozenset(
    [
        "wraps",
        "cache",
        "lru_cache",
        "contextmanager",
        "asynccontextmanager",
        "dataclass",
        "abstractmethod",
        "overload",
        "override",
        "final",
        "total_ordering",
    ]
)
_CATCHES = re.compile(r"suppress|[rR]aises")


def translate(code: str, budget: Budget) -> tree.Body:
    return _PythonStatements(budget).block(parse(with_names(code), budget).body)


class _PythonStatements(PythonTerms):
    def __init__(self, budget: Budget, *, is_module: bool = True) -> None:
        super().__init__()
        self._budget = budget
        self._is_module = is_module

    def block(self, nodes: Sequence[ast.stmt]) -> list[Statement]:
        self._budget.spend(len(nodes))
        return [statement for node in nodes for statement in self._statement(node)]

    def _statement(self, node: ast.stmt) -> Sequence[Statement]:
        line = node.lineno
        match node:
            case ast.If(test=test, body=body, orelse=otherwise):
                return [tree.If(line, self.term(test), self.block(body), self.block(otherwise))]
            case ast.For() | ast.AsyncFor():
                target, source = self.terms([node.target, node.iter])
                blocks = self.block(node.body), self.block(node.orelse)
                return [tree.ForEach(line, target, source, *blocks)]
            case ast.While(test=test, body=body, orelse=otherwise):
                return [
                    tree.While(line, self.term(test), self.block(body), (), self.block(otherwise))
                ]
            case ast.Try() | ast.TryStar():
                return [self._try(node)]
            case ast.With() | ast.AsyncWith():
                return self._with(node)
            case ast.Match():
                return self._match(node)
            case ast.Return(value=value):
                return [tree.Jump(line, JumpKind.RETURN, self.term(value))]
            case ast.Raise(exc=error):
                return [tree.Jump(line, JumpKind.THROW, self.term(error))]
            case ast.Break() | ast.Continue():
                return [
                    tree.Jump(
                        line, JumpKind.BREAK if type(node) is ast.Break else JumpKind.CONTINUE
                    )
                ]
            case ast.Assert(test=test, msg=message):  # with -O it stops nothing
                return [tree.If(line, self.term(test), (), [Do(line, self.term(message))])]
        return [Do(line, expression) for expression in self._simple(node)]

    def _simple(self, node: ast.stmt) -> Sequence[Expression]:
        match node:
            case ast.Expr(value=ast.Name(id=name)) if gap := gap_in(name):
                return [builtin("exec", gap)]  # the shell put code in
            case ast.Expr(value=value):
                return [self.term(value)]
            case ast.Assign(targets=targets, value=value):
                assigned = self.term(value)
                for target in targets:
                    assigned = Assign(self.term(target), assigned)
                return [assigned]
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return [Assign(self.term(target), self.term(value))]
            case ast.AugAssign(target=target, op=operator, value=value):
                old, other = self.terms([target, value])
                if isinstance(operator, ast.Add):
                    return [Assign(old, builtin("<add>", old, other))]
                return [Assign(old, self.operation(old, operator, other))]
            case ast.Delete(targets=targets):
                return [Assign(self.term(target), Literal(UNSET)) for target in targets]
            case ast.Import(names=aliases):
                return [self._import(alias) for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases):
                return self._import_from(module or "?", aliases)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                home = Home.GLOBAL if isinstance(node, ast.Global) else Home.NEAREST
                self.homes |= dict.fromkeys(names, home)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return [self._defined(node, self._function(node))]
            case ast.ClassDef():
                return [self._defined(node, self._class(node))]
        return []

    def _import(self, alias: ast.alias) -> Expression:
        module = builtin("__import__", Literal(alias.name))
        if alias.asname or "." not in alias.name:
            return Assign(self.name(alias.asname or alias.name), module)
        top = alias.name.partition(".")[0]
        return Assign(self.name(top), Operation("last", [module, Literal(External(top))]))

    def _import_from(self, name: str, aliases: list[ast.alias]) -> list[Expression]:
        module = builtin("__import__", Literal(name))
        if aliases[0].name == "*":
            return [module, builtin("<import_all>", Literal(name))]
        pairs = [(Literal(alias.name), self.name(alias.asname or alias.name)) for alias in aliases]
        return [Assign(tree.RecordOf(pairs), module)]

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Expression:
        def body() -> tree.Body:
            inner = _PythonStatements(self._budget, is_module=False)
            statements = inner.block(node.body)
            routine.yields = inner.yields
            return statements

        roles = [_ROLES[name] for name in map(_last_name, node.decorator_list) if name in _ROLES]
        role, is_lazy = roles[0] if roles else Role.METHOD, type(node) is ast.AsyncFunctionDef
        routine = tree.Routine(self.parameters(node.args), body, role, is_lazy=is_lazy)
        return routine

    def _class(self, node: ast.ClassDef) -> Expression:
        body = _PythonStatements(self._budget, is_module=False).block(node.body)
        declared = [each.target for each in node.body if isinstance(each, ast.AnnAssign)]
        names = [Literal(each.id) for each in declared if isinstance(each, ast.Name)]
        body.append(Do(0, Assign(self.name(tree.FIELD_NAMES), tree.ListOf(names, is_fixed=True))))
        return tree.ClassOf(self.terms([*node.bases, *(x.value for x in node.keywords)]), body)

    def _defined(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Expression
    ) -> Expression:
        for decorator in reversed(node.decorator_list):
            name = _last_name(decorator)
            if name == "setter":
                return Assign(self.name(f"<set {node.name}>"), value)
            if name not in _INERT and name not in _ROLES:
                value = builtin("<decorate>", self.term(decorator), value)
        if self._is_module and node.name.startswith(("test_", "Test")):  # pytest finds these
            value = builtin("<register>", value)
        return Assign(self.name(node.name), value)

    def _try(self, node: ast.Try | ast.TryStar) -> Statement:
        body = self.block(node.body)
        handler: tree.Body | None = None
        for each in reversed(node.handlers):
            named = [Do(each.lineno, Assign(self.name(each.name), ANYTHING))] if each.name else []
            caught = [*named, *self.block(each.body)]
            handler = caught if handler is None else [tree.If(0, ANYTHING, caught, handler)]
        return tree.Try(
            node.lineno, body, handler, self.block(node.orelse), self.block(node.finalbody)
        )

    def _with(self, node: ast.With | ast.AsyncWith) -> list[Statement]:
        entries: list[Statement] = []
        for item in node.items:
            value: Expression = builtin("<enter>", self.term(item.context_expr))
            if item.optional_vars:
                value = Assign(self.term(item.optional_vars), value)
            entries.append(Do(node.lineno, value))
        body = self.block(node.body)
        if any(_last_name(item.context_expr) == "chdir" for item in node.items):
            before = self.name(f"<folder {node.lineno}>")
            entries.insert(0, Do(node.lineno, Assign(before, builtin("os.getcwd"))))
            body = [tree.Try(node.lineno, body, None, (), [Do(0, builtin("os.chdir", before))])]
        catches = any(_CATCHES.search(_last_name(item.context_expr)) for item in node.items)
        if catches or isinstance(node.body[-1], ast.Raise):
            return [*entries, tree.Try(node.lineno, body, handler=())]
        return [*entries, *body]

    def _match(self, node: ast.Match) -> list[Statement]:
        subject = self.name(f"<subject {node.lineno}>")
        rest: tree.Body = ()
        for case in reversed(node.cases):
            test = self._pattern(case.pattern, subject)
            if case.guard:
                test = tree.Logical("and", test, self.term(case.guard))
            rest = [tree.If(case.pattern.lineno, test, self.block(case.body), rest)]
        return [Do(node.lineno, Assign(subject, self.term(node.subject))), *rest]

    def _pattern(self, node: ast.pattern | None, subject: Expression) -> Expression:
        """Return a condition that holds if `subject` matches, and that binds the names."""
        match node:
            case None:
                return Literal(TRUE)
            case ast.MatchValue(value=value):
                return Operation("==", [subject, self.term(value)])
            case ast.MatchSingleton(value=constant):
                return Operation("==", [subject, self.term(ast.Constant(constant))])
            case ast.MatchOr(patterns=options):
                return chained("or", [self._pattern(option, subject) for option in options])
            case ast.MatchAs(pattern=inner, name=name):
                test = self._pattern(inner, subject)
                if name is None:
                    return test
                bind = Operation("last", [Assign(self.name(name), subject), Literal(TRUE)])
                return tree.Logical("and", test, bind)
            case ast.MatchSequence(patterns=parts) if ast.MatchStar not in map(type, parts):
                entries = (
                    tree.Member(subject, self.term(ast.Constant(at)), True)
                    for at in range(len(parts))
                )
                return chained("and", [ANYTHING, *map(self._pattern, parts, entries)])
        names = (
            getattr(each, "name", None) or getattr(each, "rest", None) for each in ast.walk(node)
        )
        return Operation("ignore", [Assign(self.name(name), ANYTHING) for name in names if name])


def _last_name(node: ast.expr) -> str:
    """Return the name at the end of `a.name` or `a.name(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
