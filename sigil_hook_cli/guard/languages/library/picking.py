"""Whether a condition picks some names out of a folder's listing.

Only a test that a name must pass does that, such as `name.endswith(".tmp")`. One that leaves a few
names out, or that asks about a file's kind or age, may well let all the others through.
"""

from collections.abc import Iterator

from sigil_hook_cli.guard.languages.library import tree

_NOT_NARROW = """. .git exists existsSync is_dir is_file is_symlink isdir isfile islink isDirectory
isFile isSymbolicLink"""


def picks(target: object, body: tree.Body) -> bool:
    """Return whether a loop's body acts only on the entries that a condition picks."""
    nodes = list(tree.nodes_in(body))
    targets = [node.target for node in nodes if isinstance(node, tree.Assign | tree.ForEach)]
    own = _names_in([target, *targets])
    tests = (test for node in nodes for test in _conditions(node))
    return any(own & _names_in(test) and _is_narrow(test, holds) for test, holds in tests)


def picks_by_parameter(routine: tree.Routine) -> bool:
    return picks([tree.Identifier(name) for name in routine.parameters.positional], routine.body)


def picks_by_result(routine: tree.Routine) -> bool:
    """Return whether a function that is given to `filter` is true only for some names."""
    jumps = (node for node in tree.nodes_in(routine.body) if isinstance(node, tree.Jump))
    return any(jump.value and _is_narrow(jump.value, True) for jump in jumps)


def _conditions(node: object) -> Iterator[tuple[tree.Expression, bool]]:
    """Yield a node's condition, with each answer under which something is done."""
    if isinstance(node, tree.Logical):
        yield node.left, node.operator == "and"
    elif isinstance(node, tree.Conditional):
        yield node.test, True
    elif isinstance(node, tree.If):
        parts = list(tree.nodes_in(node.then))
        skips = any(isinstance(x, tree.Jump) and x.ending != tree.JumpKind.THROW for x in parts)
        acts = any(isinstance(part, tree.Invoke | tree.Yield | tree.Assign) for part in parts)
        if acts:
            yield node.test, True
        if skips or node.otherwise:
            yield node.test, False


def _is_narrow(test: tree.Expression, holds: bool) -> bool:
    """Return whether only some names give `test` the answer `holds`."""
    match test:
        case tree.Operation("not", [inner]):
            return _is_narrow(inner, not holds)
        case tree.Logical(operator, left, right):
            answers = (_is_narrow(left, holds), _is_narrow(right, holds))
            return any(answers) if (operator == "and") == holds else all(answers)
        case tree.Invoke() | tree.Identifier() | tree.Operation("==" | "in"):
            literals = (x.value for x in tree.nodes_in(test) if isinstance(x, tree.Literal))
            return holds and {*_NOT_NARROW.split()}.isdisjoint(literals)
    return False


def _names_in(node: object) -> set[str]:
    return {each.name for each in tree.nodes_in(node) if isinstance(each, tree.Identifier)}
