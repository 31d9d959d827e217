"""Measures speed and memory in one run: `python -m evals.speed [--only PART...]`. It needs a quiet Linux machine."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from evals.speed import growth, load, model, sizes

PARTS = {
    "model": model.measure,
    "growth": growth.measure,
    "sizes": sizes.measure,
    "load": load.measure,
    "memory": load.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    chosen = set(parser.parse_args().only)
    print("| Measure | Result | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, measure in PARTS.items():
            needed = name in chosen or (name == "growth" and "sizes" in chosen)
            for row in asyncio.run(measure(Path(folder))) if needed else ():
                met = "" if row.met is None else "yes" if row.met else "**no**"
                print(f"| {row.measure} | {row.result} | {row.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
