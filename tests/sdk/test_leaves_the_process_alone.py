"""Run as a script, this uses the API and prints what that changed in the process."""

import json
import sys


def state():
    import builtins, decimal, gc, locale, logging, os, random, resource, signal, socket  # noqa
    import sqlite3, ssl, threading, warnings  # noqa

    os.umask(umask := os.umask(0))
    return {
        "blocked modules": sorted(name for name, module in sys.modules.items() if module is None),
        "imports": [sys.path, sys.meta_path, sys.path_hooks, sys.dont_write_bytecode],
        "builtins": vars(builtins),
        "gc": [gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()],
        "signals": [signal.getsignal(number) for number in sorted(signal.valid_signals())],
        "timers": [signal.getitimer(signal.ITIMER_REAL), signal.pthread_sigmask(0, [])],
        "interpreter": [sys.getrecursionlimit(), sys.getswitchinterval(), threading.stack_size()],
        "digits": [sys.get_int_max_str_digits(), decimal.getcontext()],
        "hooks": [sys.excepthook, threading.excepthook, sys.stdin, sys.stdout, sys.stderr],
        "process": [umask, os.getcwd(), resource.getrlimit(resource.RLIMIT_NOFILE)],
        "environment": [dict(os.environ), locale.setlocale(locale.LC_ALL)],
        "warnings": warnings.filters,
        "logging": [logging.root.level, logging.root.handlers, logging.getLoggerClass()],
        "network": [socket.getdefaulttimeout(), ssl.SSLContext.sslsocket_class],
        "libraries": [random.getstate(), sqlite3.adapters, sqlite3.converters],
    }


def test_importing_and_calling_changes_nothing(user, sign):
    warrant = user.home / "warranty.md"
    warrant.write_text(
        "version: 2.0.0\n## tool_calls\nallowed: bash, web_fetch\n## custom\n"
        "deny_if.command matches ^x\n## soft_limits\ndaily_tool_calls: 99\n"
    )
    result = user.run(warrant, hook=(sys.executable, __file__))
    assert json.loads(result.stdout) == [], result.stderr
    assert sign.requests


if __name__ == "__main__":
    before = {name: repr(value) for name, value in state().items()}
    import asyncio

    from sigil_hook_cli import sdk
    from sigil_hook_cli.sdk import agentpay, anthropic, claude_agent, openrouter  # noqa: F401

    for config in (None, sdk.Config(warrant=sys.argv[1])):
        for command in ("ls", "python3 -c 'print(1)'", "node -e '1'", "echo " + "$(echo " * 5):
            sdk.check_tool_call("bash", {"command": command}, config)
        asked = sdk.check_tool_call_async("web_fetch", {"url": "https://é.example/?key=1"}, config)
        assert asyncio.run(asked).decision == "ALLOWED"
    changed = [name for name, value in state().items() if repr(value) != before[name]]
    print(json.dumps(changed))
