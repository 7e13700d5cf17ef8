import pkgutil
import subprocess
import sys

import benchmarks

SUPPORT = ("__main__", "histories", "timing")

names = sys.argv[1:] or [
    found.name
    for found in pkgutil.iter_modules(benchmarks.__path__)
    if found.name not in SUPPORT
]
for name in names:
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
