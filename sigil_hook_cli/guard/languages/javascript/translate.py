"""Translates JavaScript's statements, functions and classes.

A tree with errors is translated as far as it goes. Its blocks may not be what was meant, so there
no jump is certain, and every function may be called.
"""

from collections.abc import Sequence

from tree_sitter import Node

from sigil_hook_cli.guard.languages.javascript.parse import Grammar, parse
from sigil_hook_cli.guard.languages.javascript.terms import ScriptTerms, parts_of
from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.gaps import builtin, gap_in, with_names
from sigil_hook_cli.guard.languages.library.tree import (
    ANYTHING,
    Assign,
    Do,
    Expression,
    Home,
    Identifier,
    JumpKind,
    Literal,
    Operation,
    Role,
    Statement,
)
from sigil_hook_cli.guard.languages.library.values import TRUE, UNDEFINED
from sigil_hook_cli.guard.model.budget import Budget

_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_CLASSES = ("class_declaration", "abstract_class_declaration")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_JUMPS = {
    "return_statement": JumpKind.RETURN,
    "throw_statement": JumpKind.THROW,
    "break_statement": JumpKind.BREAK,
    "continue_statement": JumpKind.CONTINUE,
}
_ONLY_TYPES = ("interface_declaration", "type_alias_declaration", "ambient_declaration")
_FIELDS = ("field_definition", "public_field_definition")
_THIS = Identifier(tree.THIS)


def translate(grammars: Sequence[Grammar], code: str, budget: Budget) -> tree.Body:
    code = with_names(code)
    root = parse(code, grammars, budget)
    statements = _ScriptStatements(code.encode("utf-8", "replace"), budget, root.has_error)
    body = statements.body([root] if root.is_error else parts_of(root))
    return [Do(0, builtin("<expose>")), *body] if root.has_error else body


class _ScriptStatements(ScriptTerms):
    def __init__(self, source: bytes, budget: Budget, has_errors: bool) -> None:
        super().__init__(source)
        self._budget = budget
        self._has_errors = has_errors
        self._hoisted: dict[str, None] = {}  # the names that `var` declares

    def body(self, nodes: list[Node], parameters: Sequence[str | None] = ()) -> list[Statement]:
        statements = self._block(nodes)
        names = [
            Identifier(name, Home.FUNCTION) for name in self._hoisted if name not in parameters
        ]
        return [*(Do(0, Assign(name, Literal(UNDEFINED))) for name in names), *statements]

    def declared(self, name: str, home: Home) -> Expression:
        if home is Home.FUNCTION:
            self._hoisted[name] = None
        return Identifier(name, home)

    def unknown(self, node: Node) -> Expression:
        return Operation("ignore", [tree.Gather(self._block(parts_of(node)))])

    def function(self, node: Node) -> Expression:
        single = node.child_by_field_name("parameter")
        given = [single] if single else parts_of(node.child_by_field_name("parameters"))
        names: list[str] = []
        rest = None
        prologue: list[Statement] = []
        inner = _ScriptStatements(self.source, self._budget, self._has_errors)
        for part in given:
            target = inner._parameter(part)
            if target == _THIS:  # only its type is declared
                continue
            is_rest = isinstance(target, tree.Spread)
            target = target.value if isinstance(target, tree.Spread) else target
            name = target.name if isinstance(target, Identifier) else f"<argument {len(names)}>"
            names, rest = (names, name) if is_rest else ([*names, name], rest)
            value: Expression = Identifier(name)
            if not isinstance(target, Identifier):
                value = Assign(target, value)
                prologue.append(Do(0, value))
            if any(child.type in ("accessibility_modifier", "readonly") for child in part.children):
                field = self.text(part.child_by_field_name("pattern"))
                prologue.append(Do(0, Assign(tree.attribute(_THIS, field), Identifier(field))))

        def body() -> tree.Body:
            block = node.child_by_field_name("body")
            if block and block.type != "statement_block":
                return [*prologue, tree.Jump(_line(block), JumpKind.RETURN, inner.term(block))]
            statements = inner.body(parts_of(block), [*names, rest])
            routine.yields = inner.yields
            return [*prologue, *statements]

        marks = {child.type for child in node.children}
        role = Role.UNBOUND if "=>" in marks else Role.GETTER if "get" in marks else Role.METHOD
        parameters = tree.Parameters(names, rest=rest)
        routine = tree.Routine(parameters, body, role, is_lazy="async" in marks)
        own_name = node.child_by_field_name("name") if node.type == "function_expression" else None
        return Assign(Identifier(self.text(own_name), Home.BLOCK), routine) if own_name else routine

    def class_of(self, node: Node) -> Expression:
        members: list[Statement] = []
        fields: list[Statement] = []
        for part in parts_of(node.child_by_field_name("body")):
            line, is_static = _line(part), any(child.type == "static" for child in part.children)
            if part.type == "method_definition":
                key, function = self.method_key(part), self.function(part)
                name = (
                    Identifier(str(key.value), Home.BLOCK) if isinstance(key, Literal) else ANYTHING
                )
                members.append(Do(line, Assign(name, function)))
            elif part.type in _FIELDS:
                field = self.text(
                    part.child_by_field_name("property") or part.child_by_field_name("name")
                )
                target = (
                    Identifier(field, Home.BLOCK) if is_static else tree.attribute(_THIS, field)
                )
                (members if is_static else fields).append(
                    Do(line, Assign(target, self.field(part, "value")))
                )
            else:
                members.append(Do(line, self.unknown(part)))
        initializer = tree.Routine(tree.Parameters(), lambda: fields)
        members.append(Do(0, Assign(Identifier(tree.FIELDS, Home.BLOCK), initializer)))
        heritage = [
            x for part in parts_of(node) if part.type == "class_heritage" for x in parts_of(part)
        ]
        bases = [
            x.child_by_field_name("value") or x for x in heritage if x.type != "implements_clause"
        ]
        return tree.ClassOf(self.terms(bases), members)

    def _parameter(self, node: Node) -> Expression:
        if node.type not in ("required_parameter", "optional_parameter"):
            return self.target(node, Home.BLOCK)
        target = self.target(node.child_by_field_name("pattern"), Home.BLOCK)
        default = node.child_by_field_name("value")
        return tree.Defaulted(target, self.term(default)) if default else target

    def _block(self, nodes: list[Node]) -> list[Statement]:
        self._budget.spend(len(nodes))
        nodes = [node.child_by_field_name("declaration") or node for node in nodes]  # exports
        nodes.sort(key=lambda node: node.type not in (*_FUNCTIONS, "import_statement"))
        return [statement for node in nodes for statement in self._statement(node)]

    def _inner(self, node: Node, name: str) -> list[Statement]:
        child = node.child_by_field_name(name)
        if child and child.type in ("else_clause", "finally_clause"):
            return self._block(parts_of(child))
        return self._block([child]) if child else []

    def _statement(self, node: Node, label: str | None = None) -> Sequence[Statement]:
        line = _line(node)
        match kind := node.type:
            case "expression_statement":
                return [Do(line, self._expression(part)) for part in parts_of(node)]
            case "lexical_declaration" | "variable_declaration" | "using_declaration":
                return self._declaration(node)
            case "statement_block":
                body = self._block(parts_of(node))
                declares = any(x.type in ("lexical_declaration", *_CLASSES) for x in node.children)
                return [tree.Scoped(line, body)] if declares else body
            case "if_statement":
                arms = self._inner(node, "consequence"), self._inner(node, "alternative")
                return [tree.If(line, self.field(node, "condition"), *arms)]
            case _ if kind in _JUMPS:
                return [self._jump(node)]
            case _ if kind in _LOOPS:
                return [self._loop(node, label)]
            case _ if kind in _FUNCTIONS or kind in _CLASSES:
                name = self.text(node.child_by_field_name("name"))
                if kind in _CLASSES:
                    return [Do(line, Assign(Identifier(name, Home.BLOCK), self.class_of(node)))]
                return [Do(line, Assign(Identifier(name, Home.FUNCTION), self.function(node)))]
            case "try_statement":
                return [self._try(node)]
            case "switch_statement":
                return [self._switch(node)]
            case "labeled_statement" if inner := node.child_by_field_name("body"):
                name = self.text(node.child_by_field_name("label"))
                return [tree.Scoped(line, self._statement(inner, name), name)]
            case "import_statement":
                return [Do(line, each) for each in self._import(node)]
            case "enum_declaration":
                return [Do(line, self._enum(node))]
            case _ if kind in _ONLY_TYPES:
                return []
        return [Do(line, self.term(node))]

    def _expression(self, node: Node) -> Expression:
        gap = gap_in(self.text(node)) if node.type == "identifier" else None
        return builtin("eval", gap) if gap else self.term(node)  # the shell put code in

    def _declaration(self, node: Node) -> list[Statement]:
        home = Home.FUNCTION if node.type == "variable_declaration" else Home.BLOCK
        statements: list[Statement] = []
        for part in parts_of(node):
            if part.type != "variable_declarator":
                statements += self._statement(part)
                continue
            target = self.target(part.child_by_field_name("name"), home)
            if home is Home.BLOCK or part.child_by_field_name("value"):
                statements.append(Do(_line(part), Assign(target, self.field(part, "value"))))
            statements += self._block([child for child in part.children if child.is_error])
        return statements

    def _jump(self, node: Node) -> Statement:
        ending, parts = _JUMPS[node.type], parts_of(node)
        if ending in (JumpKind.BREAK, JumpKind.CONTINUE):
            jump = tree.Jump(_line(node), ending, label=self.text(parts[0]) if parts else None)
        else:
            jump = tree.Jump(_line(node), ending, Operation("last", self.terms(parts or [None])))
        return tree.If(jump.line, ANYTHING, [jump]) if self._has_errors else jump

    def _loop(self, node: Node, label: str | None) -> Statement:
        line, body = _line(node), self._inner(node, "body")
        if node.type == "for_in_statement":
            kind = self.text(node.child_by_field_name("kind"))
            home = {"": Home.NEAREST, "var": Home.FUNCTION}.get(kind, Home.BLOCK)
            target, source = (
                self.target(node.child_by_field_name("left"), home),
                self.field(node, "right"),
            )
            if self.text(node.child_by_field_name("operator")) == "in":
                source = builtin("Object.keys", source)
            return tree.ForEach(line, target, source, body, label=label, is_scoped=True)
        condition = node.child_by_field_name("condition")
        if condition and condition.type == "expression_statement":
            condition = condition.named_child(0)
        is_endless = condition is None or condition.type == "empty_statement"
        test = Literal(TRUE) if is_endless else self.term(condition)
        step = self._inner(node, "increment")
        loop = tree.While(line, test, body, step, (), label, node.type != "do_statement")
        return tree.Scoped(line, [*self._inner(node, "initializer"), loop])

    def _try(self, node: Node) -> Statement:
        body, handler = self._inner(node, "body"), None
        if clause := node.child_by_field_name("handler"):
            error = Assign(
                self.target(clause.child_by_field_name("parameter"), Home.BLOCK), ANYTHING
            )
            handler = [tree.Scoped(_line(clause), [Do(0, error), *self._inner(clause, "body")])]
        return tree.Try(_line(node), body, handler, finalizer=self._inner(node, "finalizer"))

    def _switch(self, node: Node) -> Statement:
        subject, line = Identifier("<subject>", Home.BLOCK), _line(node)
        cases: list[tuple[Expression | None, tree.Body]] = []
        for case in parts_of(node.child_by_field_name("body")):
            value = case.child_by_field_name("value")
            test = Operation("==", [subject, self.term(value)]) if value else None
            cases.append((test, self._block([x for x in parts_of(case) if x != value])))
        start = Do(line, Assign(subject, self.field(node, "value")))
        return tree.Scoped(line, [start, tree.Switch(line, cases)])

    def _import(self, node: Node) -> list[Expression]:
        clause = next(iter(parts_of(node)), node)
        module = builtin(
            "require", self.field(clause if "require" in clause.type else node, "source")
        )
        found: list[Expression] = []
        for part in parts_of(clause):
            for name in [part] if part.type == "identifier" else parts_of(part):
                original = name.child_by_field_name("name")
                local = Identifier(
                    self.text(name.child_by_field_name("alias") or original or name), Home.BLOCK
                )
                is_whole = original is None or self.text(original) == "default"
                found.append(
                    Assign(local, module if is_whole else tree.Member(module, self.key(original)))
                )
        return found if clause.type != "string" else []

    def _enum(self, node: Node) -> Expression:
        pairs = []
        for part in parts_of(node.child_by_field_name("body")):
            value = part.child_by_field_name("value")
            key = self.key(part.child_by_field_name("name") or part)
            pairs.append((key, self.term(value) if value else ANYTHING))
        name = Identifier(self.text(node.child_by_field_name("name")), Home.BLOCK)
        return Assign(name, tree.RecordOf(pairs))


def _line(node: Node) -> int:
    return node.start_point[0] + 1
