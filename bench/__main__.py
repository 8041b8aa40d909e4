"""Runs every timed benchmark, each in a process of its own."""

import subprocess
import sys

NAMES = "history hybrid memory hooks distill state pools web upkeep operations shapes"

for name in NAMES.split():
    print(f"\n# bench.{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
