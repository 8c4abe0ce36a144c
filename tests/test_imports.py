"""No module imports itself through others. `make lint` checks the layers between packages."""

import ast
import graphlib

import pytest

from tests.support.user import ROOT


def import_graph(root, package):
    """What each module imports, wherever it does so: in a function, or only for type checking."""
    files = {}
    for path in (root / package).rglob("*.py"):
        name = ".".join(path.relative_to(root).with_suffix("").parts)
        files[name.removesuffix(".__init__")] = path
    return {name: set(imports_in(path, files)) & files.keys() for name, path in files.items()}


def imports_in(path, modules):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                member = f"{node.module}.{alias.name}"
                yield member if member in modules else node.module


def test_there_is_no_import_cycle():
    graph = import_graph(ROOT, "sigil_hook_cli")
    graphlib.TopologicalSorter(graph).prepare()


def test_a_hidden_cycle_would_be_found(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/a.py").write_text("def late():\n    from p import b\n")
    (tmp_path / "p/b.py").write_text("if TYPE_CHECKING:\n    from p.a import late\n")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(tmp_path, "p")).prepare()
