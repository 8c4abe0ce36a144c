"""What library calls do, whatever the language. Each language's table names these methods."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sigil_hook_cli.guard.effects import DOWNLOAD, SOME, UNKNOWN, Kind, Unreadable, is_known
from sigil_hook_cli.guard.inline.scan import scan
from sigil_hook_cli.guard.inline.values import Value, combine, is_download, one_of, texts
from sigil_hook_cli.guard.programs.run import Run
from sigil_hook_cli.guard.programs.sql import check_sql

MAX_ACTIONS = 20_000
_NO = ("false", "False", "0", "None")


class Call(NamedTuple):
    args: list[Value]
    options: dict[str, Value]

    def arg(self, index: int, names: str = "") -> Value:
        """An argument by its position, or by any of these space-separated keywords."""
        if index < len(self.args):
            return self.args[index]
        return next((self.options[name] for name in names.split() if name in self.options), UNKNOWN)


Action = Callable[["Actions", Call], Value | None]


def table(rows: dict[Action, str]) -> dict[str, Action]:
    return {name: action for action, names in rows.items() for name in names.split()}


class Actions:
    def __init__(self, language: str, run: Run) -> None:
        self.language = language
        self.run = run
        self.folder = ""  # where the code has moved to, if it has
        self.in_memory = False  # it opened a database that nobody would miss
        self._made_tables: set[str] = set()
        self._count = 0

    def perform(self, action: Action, call: Call) -> Value:
        result = action(self, call)
        return UNKNOWN if result is None else result

    def read(self, call: Call) -> Value:
        found: list[Value] = []
        for path in texts(call.arg(0, "file path filename dotenv_path")):
            if path.startswith(("http://", "https://")):
                found.append(self.fetch(Call([path], {})))
            elif path in ("0", "/dev/stdin", "php://stdin"):
                found.append(self.run.stdin)
            else:
                found += [self.run.reads(place) for place in self._known(path)]
        return one_of(found)

    def read_dotenv(self, call: Call) -> Value:
        return self.read(call if call.args or call.options else Call([".env"], {}))

    def write(self, call: Call) -> None:
        content = DOWNLOAD if is_download(call.arg(1)) else None
        for path in self._known(call.arg(0, "file path filename")):
            self.run.writes(path, content)

    def open(self, call: Call) -> Value | None:
        mode = texts(one_of(call.arg(1, "mode")))[0]
        if re.search(r"^[rbt]*[wax+]", mode):
            self.write(call)
            return None
        return self.read(call)

    def open_handle(self, call: Call) -> None:
        """Perl's: the mode comes before the path, in one argument or two."""
        for text in texts(combine(lambda *parts: "".join(parts), *call.args[1:3])):
            path = re.sub(r"^[+<>\s]*(:[\w()-]+)*", "", text)
            self.open(Call([path, "w" if ">" in text[:2] else "r"], {}))

    def delete(self, call: Call) -> None:
        recursive = call.options.get("recursive", "false") not in _NO
        for path in self._places(call.arg(0, "path")):
            self.run.deletes(path, recursive=recursive)

    def delete_each(self, call: Call) -> None:
        for value in call.args:
            self.delete(Call([value], {}))

    def delete_tree(self, call: Call) -> None:
        self.delete(Call([call.arg(0, "path")], {"recursive": "true"}))

    def copy(self, call: Call) -> None:
        self.read(Call([call.arg(0, "src")], {}))
        self.write(Call([call.arg(1, "dst")], {}))

    def link(self, call: Call) -> None:
        self.write(Call([call.arg(1, "dst")], {}))

    def move(self, call: Call) -> None:
        for path in self._known(call.arg(0, "src")):
            self.run.does(Kind.MOVE, path)
        self.link(call)

    def permit(self, call: Call) -> None:
        for path in self._known(call.arg(0, "path")):
            self.run.does(Kind.PERMIT, path)

    def permit_mode_first(self, call: Call) -> None:
        self.permit(Call([call.arg(1)], {}))

    def shell(self, call: Call) -> Value:
        """One text is shell code; a list, or several texts, is a program and its arguments."""
        command = call.arg(0, "args cmd command")
        cwd = next(self._places(call.options["cwd"])) if "cwd" in call.options else self.folder
        if isinstance(command, list):
            return self._execute(command, cwd)
        if isinstance(call.arg(1), list):
            return self._execute([command, *texts(call.arg(1))], cwd)
        codes = [code for code in self._counted(command) if code.strip(UNKNOWN)]
        return one_of([self.run.script(code, cwd=cwd or None) for code in codes])

    def shell_or_program(self, call: Call) -> Value:
        return self.shell(Call([call.args], call.options) if len(call.args) > 1 else call)

    def replace_process(self, call: Call) -> Value:
        return self.shell(Call([call.arg(1)], {}))

    def fetch(self, call: Call) -> Value:
        for url in self._counted(call.arg(0, "url")):
            if url.strip(UNKNOWN + DOWNLOAD):
                self.run.does(Kind.FETCH, url)
        return DOWNLOAD

    def fetch_to_file(self, call: Call) -> None:
        self.write(Call([call.arg(1, "filename"), self.fetch(call)], {}))

    def evaluate(self, call: Call) -> None:
        if is_download(call.arg(0)):
            self.run.does(Kind.RUN_DOWNLOAD, self.run.name)
            return
        there = Run(self.run.shell.child(self.folder or None), self.run.name, (), self.run.stdin)
        for code in self._counted(call.arg(0)):
            scan(self.language, code, there)

    def connect(self, call: Call) -> None:
        path = texts(one_of(call.arg(0, "database")))[0]
        self.in_memory = not call.args or ":memory:" in path or path.startswith("/tmp/")

    def query(self, call: Call) -> None:
        if not self.in_memory:
            for sql in self._counted(call.arg(0)):
                check_sql(self.run, sql, self._made_tables)

    def drop_data(self, call: Call) -> None:
        self.run.does(Kind.DROP_DATA, f"inline {self.run.name} code")

    def change_folder(self, call: Call) -> None:
        self.folder = self.run.path(next(self._places(one_of(call.arg(0, "path")))))

    def cwd(self, call: Call) -> Value:
        return self.folder or self.run.path(".")

    def home(self, call: Call) -> Value:
        return self.run.path("~")

    def temp_folder(self, call: Call) -> Value:
        return "/tmp"

    def temp_name(self, call: Call) -> Value:
        return "/tmp/" + SOME

    def some_name(self, call: Call) -> Value:
        return SOME

    def variable(self, call: Call) -> Value:
        return combine(self.run.variable, call.arg(0))

    def same(self, call: Call) -> Value:
        return call.arg(0)

    def join(self, call: Call) -> Value:
        return combine(lambda *parts: "/".join(parts), *call.args)

    def resolve(self, call: Call) -> Value:
        """Unlike `join`, an absolute part starts the path again."""
        return combine(posixpath.join, *call.args or ["."])

    def parent(self, call: Call) -> Value:
        def above(path: str) -> str:
            return posixpath.dirname(self.run.path(path)) if is_known(path) else UNKNOWN

        return combine(above, one_of(list(self._places(call.arg(0)))))

    def listing(self, call: Call) -> Value:
        return "*"

    def children(self, call: Call) -> Value:
        return self.resolve(Call([call.arg(0) if call.args else ".", "*"], {}))

    def _execute(self, words: list[Value], cwd: str) -> str:
        argv = [text for word in words for text in self._counted(word)]
        if not argv or not is_known(argv[0]):
            return UNKNOWN
        return self.run.execute(argv, cwd=cwd or None)

    def _counted(self, value: Value) -> list[str]:
        found = texts(value)
        self._count += len(found)
        if self._count > MAX_ACTIONS:
            raise Unreadable(f"the inline code makes more than {MAX_ACTIONS} calls")
        return found

    def _places(self, value: Value) -> Iterator[str]:
        for path in self._counted(value) or [UNKNOWN]:
            anchored = path.startswith(("~", UNKNOWN, DOWNLOAD))
            yield path if anchored else posixpath.join(self.folder, path)

    def _known(self, value: Value) -> list[str]:
        return [path for path in self._places(value) if path.strip(UNKNOWN + DOWNLOAD + "/")]
