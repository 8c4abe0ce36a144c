"""How a launcher finds a worker and talks to it.

Every call imports this, so it uses the interpreter's C modules directly: `os` and `socket`
would cost more than all the rest of the call.
"""

import _socket
import marshal
import sys
import time

if sys.platform != "win32":  # where we must get as far as refusing
    import posix

IMPORTED_AT = time.time_ns()  # before any other module of ours
PACKAGE = __file__.rpartition("/")[0]
DEADLINE_SECONDS = 8.0  # for a whole call, stdin included
MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
DEFAULT_HOST = "claude-code"
PROGRAM_HOST = "agent-hooks"  # `check` and the Python API, where a program calls us itself
READY = b"+"  # a resident's greeting; nothing is sent to one that has not given it
BUSY = ("busy",)  # a resident's reply to a call that it has not judged, and leaves to a child
ALLOW, DENY = "allow", "deny"

# These choose the default folders, so each set of values has a resident of its own.
FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
# Sign's key, as a plugin's option and as the user's own variable. The first that is set counts.
KEY_VARIABLES = ("CLAUDE_PLUGIN_OPTION_SIGIL_API_KEY", "SIGIL_API_KEY")
# All that a worker ever learns of the hook's environment.
VARIABLES = (
    *FOLDER_VARIABLES,
    *KEY_VARIABLES,
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_DIR",
    "CODEX_HOME",
    "HERMES_HOME",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_STATE_DIR",
    "SIGIL_API_URL",
    "SIGIL_POLICY_HASH",
    "SIGIL_TASK_ID",
    "TMPDIR",
)
_MAX_FRAME_BYTES = 2 * MAX_PAYLOAD_BYTES
_LENGTH_BYTES = 8
_PRIME = 2**128 - 159


def send(channel: _socket.socket, message: tuple[object, ...]) -> None:
    body = marshal.dumps(message)  # type: ignore[arg-type]
    channel.sendall(len(body).to_bytes(_LENGTH_BYTES) + body)


def receive(channel: _socket.socket) -> object:
    length = int.from_bytes(_read(channel, _LENGTH_BYTES))
    if length > _MAX_FRAME_BYTES:
        raise ValueError("not a frame")
    return marshal.loads(_read(channel, length))


def _read(channel: _socket.socket, length: int) -> bytearray:
    data = bytearray(length)
    rest = memoryview(data)
    while rest:
        count = channel.recv_into(rest)
        if not count:
            raise EOFError
        rest = rest[count:]
    return data


def find_dependencies() -> None:
    """Put site-packages on the path. `-S` skips that, since only workers and commands need it."""
    if sys.flags.no_site:
        import site

        site.main()


def working_folder() -> str:
    try:
        return posix.getcwd()
    except FileNotFoundError:  # the agent deleted the folder that it was in
        return "/"


def flag_value(arguments: list[str], flag: str) -> str | None:
    """Return the last value given for `flag`, as `--flag value` or `--flag=value`."""
    value = None
    for index, argument in enumerate(arguments):
        if argument == flag and index + 1 < len(arguments):
            value = arguments[index + 1]
        elif argument.startswith(flag + "="):
            value = argument[len(flag) + 1 :]
    return value


def socket_folder(env: dict[str, str]) -> str | None:
    state = env.get("XDG_STATE_HOME", "")
    if not state.startswith("/"):
        state = (env.get("HOME") or "~") + "/.local/state"
    return state + "/sigil-hook/run" if state.startswith("/") else None


def socket_name(arguments: list[str], env: dict[str, str], cwd: str) -> str:
    """Return the name of the resident's socket: one for each install and settings file."""
    config = flag_value(arguments, "--config") or ""
    if config and not config.startswith("/"):
        config = f"{cwd}/{config}"
    folders = [env.get(name, "") for name in FOLDER_VARIABLES]
    identity = "\0".join([PACKAGE, sys.version, config, *folders])
    # A remainder spreads names well enough, and hashlib takes milliseconds to import.
    number = int.from_bytes(identity.encode(errors="surrogateescape")) % _PRIME
    return f"{number:032x}.sock"


def peer_user(channel: _socket.socket) -> int:
    if sys.platform == "darwin":
        credentials = channel.getsockopt(0, 1, 76)  # SOL_LOCAL, LOCAL_PEERCRED: struct xucred
    else:
        credentials = channel.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[4:8], sys.byteorder)


def is_trusted(user: int) -> bool:
    """Tell whether a user may answer for the hook: only one who could replace it anyway."""
    return user == 0 or user == posix.stat(__file__).st_uid
