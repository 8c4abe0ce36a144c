import importlib
import pkgutil
from collections import Counter

from sigil_hook_cli.guard import programs
from sigil_hook_cli.guard.programs.table import MODULES, rows_in


def test_every_module_with_rows_is_listed():
    names = [module.name for module in pkgutil.iter_modules(programs.__path__)]
    modules = {name: importlib.import_module(f"{programs.__name__}.{name}") for name in names}
    with_rows = [name for name, module in modules.items() if hasattr(module, "PROGRAMS")]
    assert sorted(MODULES.split()) == with_rows


def test_no_program_has_two_rows():
    counts = Counter(name for module in MODULES.split() for name in rows_in(module))
    assert [name for name, count in counts.items() if count > 1] == []
