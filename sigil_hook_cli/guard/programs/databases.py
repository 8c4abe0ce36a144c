"""Database clients, and the framework commands that drop a database."""

import re
from collections.abc import Iterable

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import UNKNOWN, plain
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source, both
from sigil_hook_cli.guard.programs.verbs import is_rehearsal, verbs
from sigil_hook_cli.guard.programs.wrapping import readings

# -c, -s and -f are DuckDB's.
_SQLITE = Options(
    """-cmd|-c|-s= -init|-f= -separator= -newline= -nullvalue= -vfs= -mmap= -maxsize= -nonce=
    -lookaside== -pagecache== -readonly -help -version""",
    clusters=False,
)
_REDIS = Options(
    """-h= -p= -s= -a= -u= -r= -i= -n= -d= -D= -t= -X= --user= --pass= --sni= --cacert= --cacertdir=
    --cert= --key= --pattern= --eval= --rdb= --cluster= -c -e -x -2 -3 --raw --no-raw --csv --json
    --tls --insecure --no-auth-warning --scan --help --version""",
    in_order=True,
    clusters=False,
)
_MONGO = Options("--eval= -f|--file= -u|--username= --host= --port= -h|--help --version")
_JS_TEXT = r"""(?s)'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|//[^\n]*"""
_MONGO_LOSS = r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove)\s*\(\s*+(?:\{\s*\}\s*)?\)"
# A client's own commands: `.read` in SQLite, `\i` in psql and `source` in MySQL.
_CLIENT_COMMAND = r"(?m)^[ \t]*+(?:[.\\]|(?=source |system ))(\w+|[!.]) *+([^\n]*)"


def _drops(*patterns: str, rehearses: str = "", takes_value: str = "") -> Program:
    return verbs(Kind.DROP_DATA, *patterns, rehearses=rehearses, takes_value=takes_value)


def _run_sql(run: Run, texts: Iterable[str]) -> None:
    if sql := "\n;\n".join(filter(None, texts)):
        run.interpret(Source(Language.SQL, sql))


def _with_client_commands(run: Run, texts: Iterable[str]) -> list[str]:
    """Follow the client's own commands. Return the texts, and the SQL that those bring in."""
    found = []
    for text in texts:
        found.append(text)
        for name, rest in re.findall(_CLIENT_COMMAND, text):
            found.append(_client_command(run, name, rest.strip().removesuffix(";")))
    return found


def _client(code: str = "", files: str = "", others: str = "") -> Program:
    """Return the row of a client, given the spellings of its options for SQL and for files."""
    declared = [f"{spellings}=" for spellings in (code, files) if spellings]
    options = Options(" ".join([*declared, others, "--help --version"]), abbreviates=True)

    def program(run: Run) -> None:
        arguments = options.read(run.args)
        if arguments.has("--help --version"):
            return
        paths = [path for path in arguments.values(files.replace("|", " ")) if path != "-"]
        texts = [*arguments.values(code.replace("|", " ")), *map(run.reads, paths), run.stdin]
        _run_sql(run, _with_client_commands(run, texts))

    return program


def _sql_anywhere(run: Run) -> None:
    """Follow a client that takes a statement as an operand."""
    if not is_rehearsal(run.args):
        _run_sql(run, [*(re.sub(r"^--[\w-]+=?", "", word) for word in run.args), run.stdin])


def _sqlite(run: Run) -> None:
    arguments = _SQLITE.read(run.args)
    if arguments.has("-help -version"):
        return
    name, *commands = arguments.operands or [""]
    texts = [*map(run.reads, arguments.values("-init")), *arguments.values("-cmd"), *commands]
    texts = _with_client_commands(run, [*texts, run.stdin])
    opened = re.findall(r"(?m)^[ \t]*+\.open +(?:-\S+ +)*+(\S+)", "\n".join(texts))
    is_lasting = False
    for database in [name, *(path.strip("'\"") for path in opened)]:
        mode = ""
        if database.startswith("file:"):
            database, _, mode = plain(database).removeprefix("file:").partition("?")
        if database in ("", ":memory:") or "mode=memory" in mode:
            continue
        if database != UNKNOWN:
            run.reads(database)
        if arguments.has("-readonly") or "mode=ro" in mode:
            continue
        if database != UNKNOWN:
            run.writes(database, keeps=True)
        is_lasting = is_lasting or not run.is_temporary(database)
    if is_lasting:
        _run_sql(run, texts)


def _client_command(run: Run, name: str, rest: str) -> str:
    """Follow one of a client's own commands. Return any SQL that it brings in."""
    paths = [word.strip("'\"") for word in rest.split() if not word.startswith("-")]
    if name in ("!", "shell", "system"):
        run.script(rest)
    elif paths and name in (".", "i", "include", "ir", "read", "source"):
        return run.reads(paths[0])
    elif paths and name == "import":
        run.reads(paths[0])
    elif paths and name in ("backup", "o", "once", "out", "output", "save"):
        run.writes(paths[-1])
    return ""


def _mongo(run: Run) -> None:
    arguments = _MONGO.read(run.args)
    if arguments.has("--help --version") and not arguments.operands:
        return
    files = arguments.values("-f") + [word for word in arguments.operands if word.endswith(".js")]
    for code in [*arguments.values("--eval"), *map(run.reads, files), run.stdin]:
        if found := re.search(_MONGO_LOSS, re.sub(_JS_TEXT, "_", code)):
            run.does(Kind.DROP_DATA, f"{run.name} {found[1] or found[2]}()")


def _redis(run: Run) -> None:
    for arguments in readings(_REDIS, run.args):
        if arguments.has("--help --version"):
            continue
        words = arguments.operands
        if arguments.last("--cluster") == "call":
            words = _REDIS.read(words[1:]).operands
        for line in words[:1] or run.stdin.splitlines():
            command = "".join(line.upper().split()[:1]).strip("'\"")
            if command in ("FLUSHALL", "FLUSHDB"):
                run.does(Kind.DROP_DATA, f"{run.name} {command}")


def _rails(run: Run) -> None:
    # The test database is made to be thrown away.
    if "RAILS_ENV=test" not in run.args and run.variable("RAILS_ENV") != "test":
        tasks = r"drop|reset|purge|truncate_all|migrate:reset|seed:replant"
        _drops(rf"(\S+ )*db:({tasks})(:\w+)?", rehearses="-n -T -D --tasks --describe")(run)


_PSQL = _client(
    "-c|--command",
    "-f|--file",
    """-d|--dbname= -F|--field-separator= -h|--host= -L|--log-file= -o|--output= -p|--port=
    -P|--pset= -R|--record-separator= -T|--table-attr= -U|--username= -v|--set|--variable= --csv""",
)
# The password is attached or asked for, so the letters of `-psecret` are no options.
_MYSQL = _client(
    "-e|--execute|--init-command",
    others="-p|--password=? -u|--user= -h|--host= -P|--port= -D|--database= -S|--socket=",
)
_CLICKHOUSE = _client("-q|--query", "--queries-file", "-h= -u= -d=")
_MYSQLADMIN = _drops(r"(\S+ )*drop \S+", takes_value="-u -h -P -S")
_DJANGO = _drops("flush|reset_db|reset_schema", r"migrate \S+ zero", rehearses="--plan --check")

PROGRAMS: dict[str, Program] = {
    "psql": _PSQL,
    "pgcli": _client(),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "mycli": _MYSQL,
    "mysqlsh": _MYSQL,
    "sqlite3": _sqlite,
    "sqlite": _sqlite,
    "duckdb": _sqlite,
    "mongosh": _mongo,
    "mongo": _mongo,
    "redis-cli": _redis,
    "valkey-cli": _redis,
    "keydb-cli": _redis,
    "cqlsh": _client("-e|--execute", "-f|--file", "-u= -p= -k="),
    "clickhouse": _CLICKHOUSE,
    "clickhouse-client": _CLICKHOUSE,
    "sqlcmd": _client("-Q|-q|--query", "-i|--input-file", "-S= -U= -P= -d= -H= -o= -s= -v="),
    "snowsql": _client("-q|--query", "-f|--filename", "-a= -u= -d= -s= -r= -w= -c= -o="),
    "cockroach": _client("-e|--execute", "-f|--file", "-d= -u="),
    "trino": _client("--execute", "-f|--file"),
    "usql": _client("-c|--command", "-f|--file"),
    "sqlplus": _sql_anywhere,
    "bq": both(_sql_anywhere, _drops("rm")),
    "turso": both(_sql_anywhere, _drops("(db|group) destroy")),
    "dropdb": _drops(r"\S+", rehearses="-? -V --version", takes_value="-h -p -U"),
    "pg_dropcluster": _drops(r"\S+"),
    "mysqladmin": _MYSQLADMIN,
    "mariadb-admin": _MYSQLADMIN,
    "mongorestore": _drops(r"\S* + --drop"),
    "rails": _rails,
    "rake": _rails,
    "prisma": both(_sql_anywhere, _drops("migrate reset", "db push + --force-reset")),
    "manage.py": _DJANGO,
    "django-admin": _DJANGO,
    "artisan": _drops("migrate:(fresh|reset|refresh)|db:wipe"),
    "supabase": _drops("db reset|projects delete"),
    "flyway": _drops("clean"),
    "liquibase": _drops("drop-all|dropAll"),
    "alembic": _drops("downgrade base", rehearses="--sql"),
    "sequelize": _drops("db:drop|db:migrate:undo:all"),
    "sequelize-cli": _drops("db:drop|db:migrate:undo:all"),
    "typeorm": _drops("schema:drop"),
    "mix": _drops(r"ecto\.(drop|reset)"),
    "dotnet": _drops("ef database drop"),
    "dotnet-ef": _drops("database drop"),
    "diesel": _drops("database (drop|reset)"),
    "sqlx": _drops("(database|db) (drop|reset)"),
    "influx": both(_sql_anywhere, _drops("(bucket|org) delete")),
    "etcdctl": _drops("del + --prefix|--from-key"),
    **dict.fromkeys(["kafka-topics", "kafka-topics.sh"], _drops(r"\S* + --delete")),
    "dbmate": _drops("drop"),
}
