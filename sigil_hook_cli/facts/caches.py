"""The well-known caches: places that a tool fills again by itself, on Linux and macOS.

Being in `~/.cache` is not enough. Tools also keep sign-ins, browser profiles, an editor's local
history and models that somebody trained there.
"""

import os
import re

# Below ~/.cache or ~/Library/Caches.
_IN_A_CACHE_FOLDER = """
act bazel bazelisk biome black bun cabal carthage ccache clangd cocoapods com.apple.dt.xcode
composer conda corepack coursier cypress deno electron electron-builder esbuild fontconfig gem
ghcide go-build goimports golangci-lint gopls hatch helm hie-bios homebrew huggingface/assets
huggingface/datasets huggingface/hub huggingface/modules huggingface/xet jedi matplotlib
mesa_shader_cache mesa_shader_cache_db mise mozilla.sccache ms-playwright-go mypy nix node node-gyp
npm org.carthage.carthagekit org.swift.swiftpm pdm pip pip-tools pipenv pipx pnpm pre-commit prek
prisma puppeteer pylint pypoetry pyright-python rattler ruff sccache selenium staticcheck thumbnails
torch/hub torch/kernels torch_extensions trivy turbo typescript uv virtualenv whisper yarn zig
"""
_IN_THE_HOME_FOLDER = """
.android/build-cache .android/cache .bun/install/cache .bundle/cache .cabal/packages .cargo/git
.cargo/registry .ccache .cocoapods/repos/trunk .composer/cache .conda/pkgs .electron-gyp
.gradle/.tmp .gradle/caches .gradle/daemon .gradle/wrapper/dists .hex/packages .ivy2/cache
.kube/cache .kube/http-cache .local/share/pnpm/store .m2/repository .m2/wrapper/dists .node-gyp
.npm/_cacache .npm/_libvips .npm/_logs .npm/_npx .npm/_prebuilds .npm/_update-notifier-last-checked
.nuget/packages .nv/computecache .nvm/.cache .pnpm-store .pub-cache/git .pub-cache/hosted
.pub-cache/hosted-hashes .rustup/downloads .rustup/tmp .sbt/boot .terraform.d/plugin-cache
.triton/cache .yarn/berry/cache go/pkg/mod go/pkg/sumdb library/developer/coresimulator/caches
library/developer/xcode/deriveddata library/pnpm/store
"""
_CACHE_FOLDERS = (".cache/", "library/caches/")
_CACHES = (
    *(f"{name}/" for name in _IN_THE_HOME_FOLDER.split()),
    *(f"{folder}{name}/" for folder in _CACHE_FOLDERS for name in _IN_A_CACHE_FOLDER.split()),
    "library/developer/xcode/ios devicesupport/",
    "library/developer/xcode/watchos devicesupport/",
)
# Playwright's browsers, but not the profiles that its MCP server keeps beside them.
_BROWSERS = (
    r"[^/]+(?:/caches)?/ms-playwright/(?:\.links/|(?:chromium|firefox|webkit|ffmpeg)[\w-]*/)"
)
# These are caches if all that they now hold is, or if they are absent.
_HOLDERS = {
    *(".npm/", ".pub-cache/", ".gradle/", ".m2/", "go/pkg/", *_CACHE_FOLDERS),
    *(f"{x}{name}/" for x in _CACHE_FOLDERS for name in ("huggingface", "ms-playwright", "torch")),
}
_FIRST_NAMES = frozenset(cache.partition("/")[0] for cache in _CACHES)
_OF_THE_SYSTEM = (
    *("/var/cache/apk/", "/var/cache/apt/", "/var/cache/dnf/", "/var/cache/yum/"),
    *("/var/cache/pacman/pkg/", "/var/lib/apt/lists/"),
)


def is_known_cache(path: str, home: str) -> bool:
    """Tell whether a real path is a well-known cache or lies in one. It need not exist."""
    if not path.startswith(home + "/"):
        return f"{path}/".startswith(_OF_THE_SYSTEM)
    name = path[len(home) + 1 :].lower() + "/"
    if name.partition("/")[0] not in _FIRST_NAMES:
        return False
    if name.startswith(_CACHES):
        return True
    if not name.startswith(_CACHE_FOLDERS) and name not in _HOLDERS:
        return False
    try:
        if re.match(_BROWSERS, name):
            return True
        if name in _HOLDERS:
            return all(is_known_cache(f"{path}/{entry}", home) for entry in os.listdir(path))
        os.lstat(path)
    except FileNotFoundError:  # some tool's cache, which is empty
        return True
    except (OSError, ValueError):
        pass
    return False
