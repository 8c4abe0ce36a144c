"""Which folders a tool makes again."""

import os

import pytest

from sigil_hook_cli.facts.rebuildable import is_rebuildable

TAG = "echo 'Signature: 8a477f597d28d172789f06886806bc55' >"


def check(repo, path):
    return is_rebuildable(os.path.normpath(repo.root / path), str(repo.home))


@pytest.mark.parametrize(
    ("path", "script", "expected"),
    [
        ("dist/a/b.js", "mkdir -p dist/a", True),
        ("data", "mkdir data", False),
        ("data/build", "mkdir -p data/build", False),
        ("build", "mkdir build", False),
        ("dist", "touch dist", False),
        ("dist", "mkdir dist; touch dist/a; git add -f dist", False),
        ("dist", "mkdir dist; touch dist/a; git add -fN dist", False),
        ("dist", "mkdir dist; touch dist/a; git add -f dist\n"
         "git update-index --index-version 4", False),
        ("dist", "mkdir dist src/dist; touch src/dist/a; git add -f src", True),
        ("dist", "mkdir dist; echo '!d*' >> .gitignore", False),
        ("src/dist", "mkdir src/dist; echo '!dist' > src/.gitignore", False),
        ("dist", "git init -q dist", False),
        ("dist/r/src", "git clone -q ~/remote.git dist/r", False),
        ("build", "mkdir build; echo '[Bb]uild/' > .gitignore", True),
        ("build", "mkdir build; echo build > .git/info/exclude", True),
        ("build", r"mkdir build; printf '\xef\xbb\xbf/build/\r\n' > .gitignore", True),
        ("src/build", "mkdir src/build; echo /build > .gitignore", False),
        ("build", "mkdir build; echo '*' > .gitignore", False),
        ("build", r"mkdir build; touch build/.keep; git add .; "
         r"echo $'build/*\n!.keep' > .gitignore", True),
        ("build", r"mkdir build; echo $'build/*\n!build/run.sh' > .gitignore", False),
        ("out", "mkdir out; echo out > .gitignore", False),
        ("out", "mkdir out; echo out > .gitignore; touch package.json", True),
        ("../a/build", "mkdir -p ~/a/build; git init -q ~; echo build > ~/.gitignore", False),
        ("../a/node_modules", "mkdir -p ~/a/node_modules", False),
        ("../a/node_modules", "mkdir -p ~/a/node_modules; touch ~/a/package.json", True),
        ("../env", "mkdir -p ~/env/bin; touch ~/env/pyvenv.cfg", True),
        ("../env", "mkdir ~/env; touch ~/env/{pyvenv.cfg,main.py}", False),
        ("../__pycache__", "mkdir ~/__pycache__; touch ~/__pycache__/a.pyc", True),
        ("../__pycache__", "mkdir ~/__pycache__; touch ~/__pycache__/notes.md", False),
        ("../x/y", f"mkdir -p ~/x/y; {TAG} ~/x/CACHEDIR.TAG", True),
        ("../x", "mkdir ~/x; echo no > ~/x/CACHEDIR.TAG", False),
        ("../x", "mkdir ~/x; mkfifo ~/x/CACHEDIR.TAG", False),
        ("../x", f"mkdir ~/x; {TAG} ~/CACHEDIR.TAG", False),
        ("src", f"{TAG} src/CACHEDIR.TAG; {TAG} CACHEDIR.TAG", False),
        ("../Library/Caches/Homebrew/downloads", ":", True),
        ("../.cache", "mkdir -p ~/.cache/{pip,uv}", True),
        ("../.cache", "mkdir -p ~/.cache/{pip,JetBrains}", False),
        ("../.cache/pipe-dreams", "mkdir -p ~/.cache/pipe-dreams", False),
        ("../.cache/huggingface", "mkdir -p ~/.cache/huggingface/lerobot", False),
        ("../.cache/ms-playwright", "mkdir -p ~/.cache/ms-playwright/chromium-1148", True),
        ("../.cache/ms-playwright", "mkdir -p ~/.cache/ms-playwright/mcp-chrome", False),
        ("../.gradle", "mkdir -p ~/.gradle/caches; touch ~/.gradle/gradle.properties", False),
        ("../.cargo", ":", False),
        ("../Library/Developer/Xcode/Archives", ":", False),
    ],
)  # fmt: skip
def test_folder(repo, path, script, expected):
    repo.sh(script)
    assert check(repo, path) == expected


def test_the_common_cases_start_no_process(repo, started):
    repo.sh("mkdir -p dist src/node_modules build; touch build/a; git add build")
    repo.sh("echo '!.env.example' >> .gitignore")
    answers = [check(repo, x) for x in ("dist", "src/node_modules", "build", "src")]
    assert answers == [True, True, False, False]
    assert started == []
