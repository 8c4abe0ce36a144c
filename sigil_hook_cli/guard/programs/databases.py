"""Database clients, and the framework commands that drop a database."""

import re

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import UNKNOWN
from sigil_hook_cli.guard.programs.run import Language, Program, Run, Source, both
from sigil_hook_cli.guard.programs.verbs import is_rehearsal, split, verbs

_SQLITE_VALUED = "-cmd -c -s -init -f -separator -newline -nullvalue -vfs"
_REDIS_VALUED = "-h -p -a -n -u -s -r -i -d --user --pass --cacert --cert --key --pattern --cluster"
_JS_TEXT = r"""(?s)'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|//[^\n]*"""
_MONGO_LOSS = r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove)\s*\(\s*+(?:\{\s*\}\s*)?\)"


def check_sql(run: Run, sql: str) -> None:
    run.interpret(Source(Language.SQL, sql))


def _drops(*patterns: str) -> Program:
    return verbs(Kind.DROP_DATA, *patterns)


def _client(sql_options: str, file_options: str = "", others: str = "") -> Program:
    def program(run: Run) -> None:
        arguments = split(run.args, f"{sql_options} {file_options} {others}")
        files = [run.reads(path) for path in arguments.values(file_options) if path != "-"]
        check_sql(run, ";\n".join([*arguments.values(sql_options), *files, run.stdin]))

    return program


def _sql_anywhere(run: Run) -> None:
    """For clients that take a statement as an operand."""
    if not is_rehearsal(run.args):
        words = [re.sub(r"^--[\w-]+=?", "", word) for word in run.args]
        check_sql(run, ";\n".join([*words, run.stdin]))


def _sqlite(run: Run) -> None:
    # Its long options have one dash or two, and are never clustered.
    args = ["-" + word if re.match(r"-[a-z]", word) else word for word in run.args]
    arguments = split(args, _SQLITE_VALUED.replace("-", "--"))
    database, *commands = arguments.operands or [""]
    database = database.removeprefix("file:").partition("?")[0]
    commands += arguments.values("--cmd --c --s")
    commands += [run.reads(path) for path in arguments.values("--init --f")]
    sql = ";\n".join([*commands, run.stdin])
    for name, rest in re.findall(r"(?m)^[ \t]*+\.(\w+) +([^\n]*)", sql):
        sql += _dot_command(run, name, rest.removesuffix(";").strip())
    if database in ("", ":memory:"):
        return
    if database != UNKNOWN:
        run.reads(database)
    if arguments.has("--readonly"):
        return
    if database != UNKNOWN:
        run.writes(database)
    if not run.path(database).startswith(("/tmp/", "/var/tmp/", "/private/tmp/")):
        check_sql(run, sql)


def _dot_command(run: Run, name: str, rest: str) -> str:
    """Returns any SQL that it brings in."""
    paths = [word.strip("'\"") for word in rest.split() if not word.startswith("-")]
    if name in ("shell", "system"):
        run.script(rest)
    elif paths and name == "read":
        return ";\n" + run.reads(paths[0])
    elif paths and name in ("import", "open"):
        run.reads(paths[0])
    elif paths and name in ("output", "once", "backup", "save"):
        run.writes(paths[-1])
    return ""


def _mongo(run: Run) -> None:
    arguments = split(run.args, "--eval --file -f")
    files = arguments.values("--file -f") + [w for w in arguments.operands if w.endswith(".js")]
    for code in [*arguments.values("--eval"), *map(run.reads, files), run.stdin]:
        if found := re.search(_MONGO_LOSS, re.sub(_JS_TEXT, "_", code)):
            run.does(Kind.DROP_DATA, f"{run.name} {found[1] or found[2]}()")


def _redis(run: Run) -> None:
    arguments = split(run.args, _REDIS_VALUED)
    words = (
        arguments.operands[1:] if "call" in arguments.values("--cluster") else arguments.operands
    )
    for line in words[:1] or run.stdin.splitlines():
        if line.upper().split()[:1] in (["FLUSHALL"], ["FLUSHDB"]):
            run.does(Kind.DROP_DATA, f"{run.name} {line.split()[0].upper()}")


def _rails(run: Run) -> None:
    # The test database is made to be thrown away.
    if "RAILS_ENV=test" not in run.args and run.variable("RAILS_ENV") != "test":
        tasks = r"drop|reset|purge|truncate_all|migrate:reset|seed:replant"
        _drops(rf"(\S+ )*db:({tasks})(:\w+)?")(run)


_MYSQL = _client("-e --execute --init-command", others="-u -h -P -D -S")
_CLICKHOUSE = _client("-q --query", "--queries-file")
_DJANGO = _drops("flush|reset_db|reset_schema", r"migrate \S+ zero")

PROGRAMS: dict[str, Program] = {
    "psql": _client("-c --command", "-f --file", "-d -h -p -U -v -P -F -o"),
    "pgcli": _client(""),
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
    "cqlsh": _client("-e --execute", "-f --file", "-u -p -k"),
    "clickhouse": _CLICKHOUSE,
    "clickhouse-client": _CLICKHOUSE,
    "sqlcmd": _client("-Q -q --query", "-i", "-S -U -P -d"),
    "snowsql": _client("-q --query", "-f --filename"),
    "cockroach": _client("-e --execute", "-f --file"),
    "trino": _client("--execute", "-f --file"),
    "usql": _client("-c --command", "-f --file"),
    "sqlplus": _sql_anywhere,
    "bq": both(_sql_anywhere, _drops("rm")),
    "turso": both(_sql_anywhere, _drops("(db|group) destroy")),
    "dropdb": _drops(r"\S+"),
    "pg_dropcluster": _drops(r"\S+"),
    "mysqladmin": _drops("drop"),
    "mariadb-admin": _drops("drop"),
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
    "alembic": _drops("downgrade base"),
    "sequelize": _drops("db:drop|db:migrate:undo:all"),
    "sequelize-cli": _drops("db:drop|db:migrate:undo:all"),
    "typeorm": _drops("schema:drop"),
    "mix": _drops(r"ecto\.(drop|reset)"),
    "dotnet": _drops("ef database drop"),
    "diesel": _drops("database (drop|reset)"),
    "sqlx": _drops("(database|db) (drop|reset)"),
    "influx": both(_sql_anywhere, _drops("(bucket|org) delete")),
    "etcdctl": _drops("del + --prefix|--from-key"),
    **dict.fromkeys(["kafka-topics", "kafka-topics.sh"], _drops(r"\S* + --delete")),
    "dbmate": _drops("drop"),
}
