"""Runs the benchmarks that are named, or else all that need no model."""

import pkgutil
import subprocess
import sys

import benchmarks

# Helpers, and `quality`, which calls a model.
NOT_BY_DEFAULT = ("__main__", "histories", "quality", "timing")


def main():
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    names = sys.argv[1:] or [name for name in found if name not in NOT_BY_DEFAULT]
    for name in names:
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if __name__ == "__main__":
    main()
