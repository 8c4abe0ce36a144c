"""Translates JavaScript's expressions and patterns."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from tree_sitter import Node

from sigil_hook_cli.guard.languages.library import tree
from sigil_hook_cli.guard.languages.library.gaps import builtin, gap_in, with_markers
from sigil_hook_cli.guard.languages.library.tree import (
    ANYTHING,
    Expression,
    Home,
    Literal,
    Operation,
)
from sigil_hook_cli.guard.languages.library.values import (
    FALSE,
    TRUE,
    UNDEFINED,
    Constant,
    External,
    number,
)
from sigil_hook_cli.guard.model.state import UNSET
from sigil_hook_cli.guard.model.text import SOME

_LITERALS = {
    "true": TRUE,
    "false": FALSE,
    "null": Constant(None, "null"),
    "undefined": UNDEFINED,
    "import": External("require"),
    "meta_property": External("import.meta"),
    "regex": External("<pattern>"),
}
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
# These have the value of their first part, and the next that of their last.
_WRAPPERS = ("await_expression", "as_expression", "satisfies_expression", "non_null_expression")
_SEQUENCES = ("parenthesized_expression", "sequence_expression", "template_substitution")
FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")
_LOGICAL = {"&&": "and", "||": "or", "??": "??"}
_OPERATORS = {
    "+": "+",
    "-": "-",
    "===": "==",
    "==": "==",
    "<": "<",
    "<=": "<=",
    ">": ">",
    ">=": ">=",
}
_ARITHMETIC = ("*", "/", "%", "**", "&", "|", "^", "<<", ">>", ">>>")
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|u\{([0-9a-f]{1,5})\}|(\r\n|.))", re.I | re.S
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "b": "\b", "\n": "", "\r\n": ""}


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


class ScriptTerms(ABC):
    """Translates the expressions of one function, or of the program."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.yields = False

    @abstractmethod
    def function(self, node: Node) -> Expression: ...

    @abstractmethod
    def class_of(self, node: Node) -> Expression: ...

    @abstractmethod
    def unknown(self, node: Node) -> Expression:
        """Translate the code inside what has no meaning here, such as markup or an error."""

    def text(self, node: Node | None) -> str:
        return (
            self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""
        )

    def field(self, node: Node, name: str) -> Expression:
        return self.term(node.child_by_field_name(name))

    def terms(self, nodes: Iterable[Node | None]) -> list[Expression]:
        return [self.term(node) for node in nodes]

    def term(self, node: Node | None) -> Expression:
        if node is None:
            return Literal(UNDEFINED)
        match kind := node.type:
            case _ if kind in _NAMES:
                return gap_in(name := self.text(node)) or tree.Identifier(name)
            case "member_expression":
                owner, key = (
                    node.child_by_field_name("object"),
                    node.child_by_field_name("property"),
                )
                if owner and owner.type == "super":
                    return tree.Inherited(self.text(key))
                return tree.attribute(self.term(owner), self.text(key))
            case "call_expression" | "new_expression":
                return self._call(node)
            case "string":
                return Literal(_unescaped(self.text(node)[1:-1]))
            case "template_string":
                return Operation("text", self._template(node))
            case "number":
                digits = self.text(node)
                return Literal(
                    number(int(digits)) if digits.isdecimal() and len(digits) < 19 else SOME
                )
            case _ if kind in _LITERALS:
                return Literal(_LITERALS[kind])
            case "this":
                return tree.Identifier(tree.THIS)
            case "super":
                return tree.Inherited("constructor")
            case "subscript_expression":
                return tree.Member(self.field(node, "object"), self.field(node, "index"))
            case "array":
                return tree.ListOf(self._with_holes(node, None))
            case "object":
                return tree.RecordOf([self._pair(part) for part in parts_of(node)])
            case _ if kind in FUNCTIONS:
                return self.function(node)
            case "class":
                return self.class_of(node)
        return self._operation(node)

    def target(self, node: Node | None, home: Home) -> Expression:
        """Translate what stands to the left of `=`."""
        match node and node.type:
            case "array_pattern" if node:
                return tree.ListOf(self._with_holes(node, home))
            case "object_pattern":
                return tree.RecordOf([self._pair_target(part, home) for part in parts_of(node)])
            case "assignment_pattern" | "object_assignment_pattern" if node:
                inner = self.target(node.child_by_field_name("left"), home)
                return tree.Defaulted(inner, self.field(node, "right"))
            case "rest_pattern":
                return tree.Spread(self.target(next(iter(parts_of(node)), None), home))
            case kind if kind in _NAMES:
                return self.declared(self.text(node), home)
        return self.term(node)

    def declared(self, name: str, home: Home) -> Expression:
        return tree.Identifier(name, home)

    def key(self, node: Node | None) -> Expression:
        if node and node.type == "computed_property_name":
            return Operation("last", self.terms(parts_of(node)) or [ANYTHING])
        return self.term(node) if node and node.type == "string" else Literal(self.text(node))

    def method_key(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        is_setter = any(child.type == "set" for child in node.children)
        return Literal(f"<set {self.text(name)}>") if is_setter else self.key(name)

    def _operation(self, node: Node) -> Expression:
        sign, parts = self.text(node.child_by_field_name("operator")), parts_of(node)
        match kind := node.type:
            case _ if not parts:
                return ANYTHING
            case _ if kind in _WRAPPERS:
                return self.term(parts[0])
            case "type_assertion":
                return self.term(parts[-1])
            case _ if kind in _SEQUENCES:
                return (
                    self.term(parts[0]) if len(parts) == 1 else Operation("last", self.terms(parts))
                )
            case "binary_expression":
                return _binary(sign, self.field(node, "left"), self.field(node, "right"))
            case "assignment_expression":
                target = self.target(node.child_by_field_name("left"), Home.NEAREST)
                return tree.Assign(target, self.field(node, "right"))
            case "augmented_assignment_expression":
                target = self.field(node, "left")
                return tree.Assign(target, _binary(sign[:-1], target, self.field(node, "right")))
            case "update_expression":
                return tree.Assign(self.term(parts[0]), Literal(SOME))
            case "unary_expression" if sign == "delete":
                return tree.Assign(self.term(parts[0]), Literal(UNSET))
            case "unary_expression" if sign == "typeof" and parts[0].type == "identifier":
                return ANYTHING
            case "unary_expression":
                name = {"!": "not", "-": "negate"}.get(sign, "ignore")
                return Operation(name, self.terms(parts))
            case "ternary_expression":
                names = ("condition", "consequence", "alternative")
                return tree.Conditional(*(self.field(node, name) for name in names))
            case "spread_element":
                return tree.Spread(self.term(parts[0]))
            case "yield_expression":
                self.yields, given = True, self.term(parts[0])
                return tree.Yield(tree.Spread(given) if node.children[1].type == "*" else given)
        return self.unknown(node)

    def _call(self, node: Node) -> Expression:
        is_new = node.type == "new_expression"
        callee = self.field(node, "constructor" if is_new else "function")
        given = node.child_by_field_name("arguments")
        if given and given.type == "template_string":
            return builtin("<tagged>", callee, *self._template(given))
        if isinstance(callee, tree.Identifier) and callee.name == "await":
            return Operation("last", self.terms(parts_of(given) or [None]))  # taken for a call
        call = tree.Invoke(callee, self.terms(parts_of(given)), is_new=is_new)
        errors = [child for child in node.children if child.is_error] if node.has_error else []
        return Operation("last", [*self.terms(errors), call]) if errors else call

    def _template(self, node: Node) -> list[Expression]:
        """Return the texts of a template, with its substitutions between them."""
        parts: list[Expression] = []
        at = node.start_byte + 1
        for child in (*(x for x in node.named_children if x.type == "template_substitution"), None):
            end = child.start_byte if child else node.end_byte - 1
            parts.append(Literal(_unescaped(self.source[at:end].decode("utf-8", "replace"))))
            if child:
                parts.append(self.term(child))
                at = child.end_byte
        return parts

    def _with_holes(self, node: Node, home: Home | None) -> list[Expression]:
        """Return the entries of an array, or with a `home` the targets of its pattern."""
        entries: list[Expression] = []
        is_open = True
        for child in node.children:
            if child.type == ",":
                entries += [Literal(UNDEFINED)] * is_open
                is_open = True
            elif child.is_named and child.type != "comment":
                entries.append(self.target(child, home) if home else self.term(child))
                is_open = False
        return entries

    def _pair(self, node: Node) -> tuple[Expression | None, Expression]:
        if node.type == "pair":
            return self.key(node.child_by_field_name("key")), self.field(node, "value")
        if node.type == "method_definition":
            return self.method_key(node), self.function(node)
        return (Literal(self.text(node)) if node.type in _NAMES else None), self.term(node)

    def _pair_target(self, node: Node, home: Home) -> tuple[Expression | None, Expression]:
        if node.type == "pair_pattern":
            value = self.target(node.child_by_field_name("value"), home)
            return self.key(node.child_by_field_name("key")), value
        target = self.target(node, home)
        if isinstance(target, tree.Spread):
            return None, target.value
        return Literal(self.text(node.child_by_field_name("left") or node)), target


def _binary(sign: str, left: Expression, right: Expression) -> Expression:
    if sign in _LOGICAL:
        return tree.Logical(_LOGICAL[sign], left, right)
    if sign in ("!=", "!=="):
        return Operation("not", [Operation("==", [left, right])])
    if sign == "+" and isinstance(left, Operation) and left.operator == "+":
        return Operation("+", [*left.operands, right])
    return Operation(
        _OPERATORS.get(sign, "number" if sign in _ARITHMETIC else "ignore"), [left, right]
    )


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[4]:
            return _ESCAPED.get(escape[4], escape[4])
        code = int(escape[1] or escape[2] or escape[3], 16)
        return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)

    return with_markers(_ESCAPE.sub(character, text))
