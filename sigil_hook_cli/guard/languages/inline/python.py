"""Follows Python code through its syntax tree, without running any of it."""

import ast
import warnings
from collections.abc import Sequence

from sigil_hook_cli.guard.effects import DOWNLOAD, SOME, UNKNOWN, Kind
from sigil_hook_cli.guard.inline.actions import Actions, Call
from sigil_hook_cli.guard.inline.calls import action_for
from sigil_hook_cli.guard.inline.python_methods import METHODS, fill
from sigil_hook_cli.guard.inline.values import (
    MAX_CHOICES,
    Name,
    Value,
    combine,
    concatenate,
    is_download,
    narrowed,
    one_of,
)
from sigil_hook_cli.guard.programs.run import Run

# A marker is not legal outside a string, so each is a name while the code is parsed.
_GAPS = {UNKNOWN: "_gap_unknown_", DOWNLOAD: "_gap_download_", SOME: "_gap_some_"}
_MAX_VISITS = 4  # of one function's body; one more follows with its arguments unknown
_MAX_NAME = 200
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def scan_python(code: str, run: Run, argv: Sequence[str]) -> bool:
    """False if the code does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.translate(str.maketrans(_GAPS)).lstrip(" \t\ufeff"))
    except (SyntaxError, ValueError):
        return False
    reader = _Reader(run, argv)
    reader.value(tree)
    while reader.uncalled:  # it may be a callback or a method
        reader.enter(next(iter(reader.uncalled)), Call([], {}))
    return True


def _restored(text: str) -> str:
    for marker, name in _GAPS.items():
        text = text.replace(name, marker)
    return text


class _Reader:
    def __init__(self, run: Run, argv: Sequence[str]) -> None:
        self.run = run
        self.actions = Actions("python", run)
        self.names: dict[str, Value] = {name: marker for marker, name in _GAPS.items()}
        self.constants: dict[str, Value] = {
            "__file__": run.path(run.variable("0")),
            "sys.argv": ["-c", *argv],
            "sys.stdin": run.stdin or UNKNOWN,
            "sys.executable": "python",
            "os.sep": "/",
            "os.curdir": ".",
            "os.pardir": "..",
        }
        self.functions: dict[str, _Function] = {}
        self.uncalled: dict[_Function, None] = {}
        self.visits: dict[_Function, int] = {}
        self.returned: Value = UNKNOWN

    def value(self, node: ast.AST) -> Value:
        match node:
            case ast.Constant(value=bytes(data)):
                return _restored(data.decode("latin-1"))
            case ast.Constant(value=constant):
                huge = isinstance(constant, int) and constant.bit_length() > _MAX_NAME
                return SOME if huge else _restored(str(constant))
            case ast.Name(id=name):
                return self._named(self.names.get(name, Name(name)))
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name):
                return self.names.get(f".{name}", UNKNOWN)
            case ast.Attribute(value=owner, attr=name):
                return self._attribute(self.value(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.JoinedStr(values=parts):
                return concatenate(*(self.value(part) for part in parts))
            case ast.FormattedValue(value=inner):
                return one_of(self.value(inner))
            case ast.Await(value=inner) | ast.Starred(value=inner):
                return self.value(inner)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [self.value(item) for item in items]
            case ast.BinOp(left=left, op=operator, right=right):
                return self._operate(self.value(left), operator, self.value(right))
            case ast.Subscript():
                return self._item(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                for loop in node.generators:
                    self._loop(loop.target, loop.iter, filtered=bool(loop.ifs))
                    for condition in loop.ifs:
                        self.value(condition)
                return [self.value(node.elt)]
        self._statement(node)
        return UNKNOWN

    def enter(self, function: _Function, call: Call) -> Value:
        self.uncalled.pop(function, None)
        visits = self.visits[function] = self.visits.get(function, 0) + 1
        if visits > _MAX_VISITS + 1:
            return UNKNOWN
        given = call if visits <= _MAX_VISITS else Call([], {})
        parameters = [parameter.arg for parameter in function.args.args]
        outer = {name: self.names[name] for name in parameters if name in self.names}
        self.names.update({name: given.arg(at, name) for at, name in enumerate(parameters)})
        self.returned = UNKNOWN
        for statement in function.body:
            self.value(statement)
        self.names.update(outer)
        return self.returned

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    self._import(alias.asname or alias.name, alias.name)
            case ast.ImportFrom(module=module, names=aliases):
                for alias in aliases:
                    self._import(alias.asname or alias.name, f"{module}.{alias.name}")
            case ast.Assign(targets=targets, value=source):
                value = self.value(source)
                for target in targets:
                    self._bind(target, value)
            case ast.AnnAssign(value=ast.expr() as source) | ast.NamedExpr(value=source):
                self._bind(node.target, self.value(source))
            case ast.AugAssign(target=target, op=operator, value=source):
                self._bind(target, self._operate(self.value(target), operator, self.value(source)))
            case ast.withitem(context_expr=source, optional_vars=alias_target):
                self._bind(alias_target, self.value(source))
            case ast.For(target=target, iter=source, body=body):
                self._loop(target, source, filtered=any(map(_filters, body)))
                for statement in body + node.orelse:
                    self.value(statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node.name] = node
                if node not in self.visits:
                    self.uncalled[node] = None
            case ast.Return(value=ast.expr() as source):
                self.returned = self.value(source)
            case ast.Expr(value=ast.Name(id=name)) if is_download(_restored(name)):
                self.actions.evaluate(Call([DOWNLOAD], {}))  # it was pasted in as code
            case _:
                for child in ast.iter_child_nodes(node):
                    self.value(child)

    def _import(self, name: str, dotted: str) -> None:
        self.names[name] = Name(dotted)
        if dotted.partition(".")[0] == "sigil_hook_cli":
            self.run.does(Kind.OPERATE, "import sigil_hook_cli")

    def _bind(self, target: ast.expr | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, ast.Attribute):
            self.names[f".{target.attr}"] = value
        elif isinstance(target, ast.Tuple | ast.List):
            items = Call(value if isinstance(value, list) else [], {})
            for at, part in enumerate(target.elts):
                self._bind(part, value if value == "/tmp/" + SOME else items.arg(at))

    def _loop(self, target: ast.expr, source: ast.expr, *, filtered: bool) -> None:
        match source:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="os"), attr="walk"), args=[top]):
                below = f"/**/{SOME}" if filtered else "/**"
                self._bind(target, [concatenate(one_of(self.value(top)), below), "*", "*"])
                return
        item = one_of(self.value(source))
        if filtered:
            item = combine(lambda text: SOME if text == "*" else text, narrowed(item))
        self._bind(target, item)

    def _named(self, value: Value) -> Value:
        return self.constants.get(value.dotted, value) if isinstance(value, Name) else value

    def _attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Name):
            return self._named(Name(f"{owner.dotted[-_MAX_NAME:]}.{name}"))
        if name == "parent":
            return self.actions.parent(Call([owner], {}))
        if name in ("path", "stdout", "buffer") or owner in (DOWNLOAD, "/tmp/" + SOME):
            return owner
        return SOME if name in ("name", "stem", "suffix") else UNKNOWN

    def _operate(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if isinstance(operator, ast.Add):
            return concatenate(left, right)
        if isinstance(operator, ast.Div):
            return self.actions.resolve(Call([left, right], {}))
        if isinstance(operator, ast.Mod):
            return fill(left, "%[sdr]", right if isinstance(right, list) else [right])
        return UNKNOWN

    def _item(self, node: ast.Subscript) -> Value:
        owner, key = self.value(node.value), self.value(node.slice)
        if owner == Name("os.environ"):
            return self.actions.variable(Call([key], {}))
        match node.slice:
            case ast.Constant(value=int(at)) if isinstance(owner, list):
                return Call(owner, {}).arg(at)
            case ast.Slice(lower=ast.Constant(value=int(at)), upper=None) if type(owner) is list:
                return owner[at:]
        return UNKNOWN

    def _call(self, node: ast.Call) -> Value:
        owner: Value = UNKNOWN
        method = ""
        if isinstance(node.func, ast.Attribute):
            owner, method = self.value(node.func.value), node.func.attr
            function = self._attribute(owner, method) if isinstance(owner, Name) else UNKNOWN
        else:
            function = self.value(node.func)
        args = [self.value(arg) for arg in node.args]
        call = Call(args, {word.arg or "": self.value(word.value) for word in node.keywords})
        dotted = function.dotted if isinstance(function, Name) else f"?.{method}"
        if dotted in self.functions:
            return self.enter(self.functions[dotted], call)
        if dotted in ("__import__", "importlib.import_module") and isinstance(call.arg(0), str):
            self._import("?", str(args[0]) if args else "")
            return self.names["?"]
        if dotted == "shlex.split":
            return call.arg(0)  # the shell reader splits it
        if dotted == "range":
            return SOME
        if action := action_for("python", dotted):
            return self.actions.perform(action, call)
        if method == "append" and isinstance(owner, list) and len(owner) <= MAX_CHOICES:
            owner.append(one_of(call.arg(0)))
        if is_download(owner):
            return DOWNLOAD
        if method in METHODS and not isinstance(owner, Name):
            return self.actions.perform(METHODS[method], Call([owner, *args], call.options))
        return UNKNOWN


def _filters(statement: ast.stmt) -> bool:
    """Whether it picks among a loop's items. Telling files from folders picks them all."""
    match statement:
        case ast.If(test=ast.Call(func=ast.Attribute(attr=name))):
            return name not in ("is_dir", "is_file", "isdir", "isfile", "exists")
    return isinstance(statement, ast.If)
