"""Folders that tools fill again, so that deleting them loses no work."""

import os

from gates.guard.places import matches, parts

# By name, wherever they are.
CACHE_NAMES = (
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
    *(".tox", ".nox", ".venv", "node_modules", ".next", ".nuxt", ".svelte-kit"),
    *(".turbo", ".parcel-cache", ".dart_tool", ".eslintcache", "DerivedData"),
)
# People keep their own files under these names too, so git must ignore them as well.
BUILD_NAMES = (
    *("build", "_build", "dist", "target", "out", "obj", "venv", "coverage"),
    *("htmlcov", ".coverage", ".cache", ".gradle", ".build", "Pods"),
)
_BUILT_ENDINGS = (".pyc", ".o", ".class", ".egg-info", ".tsbuildinfo", ".DS_Store")
# A folder of one of these names in a hidden folder of the home, or in ~/Library.
_CACHE_WORDS = ("cache", "caches", ".cache", "_cacache", "cacheddata")
_CACHE_FOLDERS = (
    *("~/.npm", "~/.pnpm-store", "~/.local/share/pnpm/store", "~/Library/pnpm/store"),
    *("~/.node-gyp", "~/.electron", "~/.electron-gyp", "~/.deno/deps"),
    *("~/.m2/repository", "~/.m2/wrapper", "~/.sbt/boot", "~/.konan"),
    *("~/.gradle/daemon", "~/.gradle/wrapper", "~/.gradle/native", "~/.gradle/.tmp"),
    *("~/.cargo/registry", "~/.cargo/git", "~/.rustup/downloads", "~/.rustup/tmp"),
    *("~/go/pkg", "~/.nuget/packages", "~/.pub-cache", "~/.hex/packages"),
    *("~/.cabal/packages", "~/.cabal/store", "~/.stack/pantry", "~/.gem/specs"),
    *("~/.conda/pkgs", "~/*conda*/pkgs", "~/miniforge*/pkgs", "~/.conan2/p"),
    *("~/.ccache", "~/.sbt/*/staging", "~/.local/share/virtualenvs"),
    *("~/.cocoapods/repos", "~/Library/Developer/Xcode/*DeviceSupport"),
    *("/var/cache/apt", "/var/cache/apk", "/var/cache/dnf", "/var/cache/yum"),
    "/var/lib/apt/lists",
)


def is_built(path: str, names: tuple[str, ...]) -> bool:
    """Whether `path` is, or lies in, a tool's output of one of these names."""
    return any(part in names or part.endswith(_BUILT_ENDINGS) for part in parts(path))


def depth_below(path: str, folder: str, home: str) -> int | None:
    """How far `path` surely lies below the glob `folder`, if it does. 0 is itself."""
    if folder.startswith("~/"):
        if not path.startswith(f"{home}/"):
            return None
        path = "~" + path.removeprefix(home)
    mine, theirs = parts(path), parts(folder)
    if len(mine) < len(theirs) or "*" in "".join(mine[: len(theirs)]):
        return None
    return len(mine) - len(theirs) if all(map(matches, theirs, mine)) else None


def _is_tagged(path: str, home: str) -> bool:
    """Many tools mark their cache with a file: https://bford.info/cachedir/."""
    while path.count("/") > 1 and path != home:
        if os.path.isfile(f"{path}/CACHEDIR.TAG"):
            return True
        path = os.path.dirname(path)
    return False


def is_cache(path: str, home: str) -> bool:
    """Whether an absolute path, which may be a glob, lies wholly in a cache."""
    if any(depth_below(path, each, home) is not None for each in _CACHE_FOLDERS):
        return True
    if path.startswith((f"{home}/.", f"{home}/Library/")):
        names = parts(path.removeprefix(home).lower())
        if any(name in _CACHE_WORDS or name.endswith("-cache") for name in names):
            return True
    # Under `lib`, node_modules holds installed programs.
    if is_built(path.removeprefix(home), CACHE_NAMES):
        return "/lib/node_modules" not in path
    return _is_tagged(path, home)
