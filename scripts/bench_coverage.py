#!/usr/bin/env python3
"""Times `sampline cumulative` and `check` on monthly BusyBox, and fails if a goal is missed.

Usage: scripts/bench_coverage.py [BINARY]. SAMPLINE_DATA names the public data.
Each figure covers the whole process, and is the best of three runs.
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

RUNS = 3
BINARY = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/sampline").resolve()
MODELS = Path(os.environ["SAMPLINE_DATA"], "busybox-monthly/010_models").resolve()


def run(command: str) -> str:
    """The output of a command. An incomplete sample is no failure here."""
    ended = subprocess.run([BINARY, *command.split()], capture_output=True, text=True, check=False)
    if ended.returncode not in (0, 1):
        sys.exit(ended.stderr)
    return ended.stdout


def timed(command: str) -> tuple[float, float]:
    """Wall and CPU seconds."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare() -> list[str]:
    """Writes the models and samples, and returns the samples of all versions."""
    Path("models").mkdir()
    samples = []
    for path in sorted(MODELS.glob("*.tar.gz")):
        version = path.name.removesuffix(".tar.gz")
        with tarfile.open(path) as archive:
            member = next(it for it in archive if it.name.endswith("clean.dimacs"))
            content = archive.extractfile(member)
            assert content is not None
            text = content.read()
        for model in (f"models/{version}.dimacs", "last.dimacs"):
            Path(model).write_bytes(text)
        run(f"sample last.dimacs --sampler random --size 10 -o {version}.csv")
        samples.append(f"{version}.csv")
    for size in (1, 40, 1000):
        run(f"sample last.dimacs --sampler random --size {size} --seed {size} -o {size}")
    return samples


def plain_pairs(sample: str) -> int:
    """The baseline: the covered pairs, from a set of rows per literal."""
    rows = [line.split(",") for line in Path(sample).read_text().splitlines()[1:]]
    selected = [int("".join(column), 2) for column in zip(*rows, strict=True)]
    everything = (1 << len(rows)) - 1
    literals = selected + [everything ^ column for column in selected]
    return sum(a & b != 0 for a, b in itertools.combinations(literals, 2))


def main() -> None:
    history = " ".join(prepare())
    cases = [
        ("Triples of 40 products", "check last.dimacs 40 -t 3", 5),
        ("Curve to t = 3, 40 products", "cumulative last.dimacs 40 -t 3", 5),
        ("Curve to t = 2, 1,000 products", "cumulative last.dimacs 1000 -t 2", 1),
        ("Curve to t = 3, 1,000 products", "cumulative last.dimacs 1000 -t 3", None),
        ("Curve to t = 6, 40 products", "cumulative last.dimacs 40 -t 6", None),
        ("Curve and next product", "cumulative last.dimacs 40 --next 1", None),
        ("History to t = 2, 10 a version", f"cumulative models {history} -t 2", None),
    ]
    print("| Work | Seconds | CPU seconds | Goal |\n|---|--:|--:|--:|")
    missed = []
    for label, command, goal in cases:
        wall, cpu = min(timed(command) for _ in range(RUNS))
        print(f"| {label} | {wall:.2f} | {cpu:.2f} | {goal or ''} |", flush=True)
        if goal and wall > goal:
            missed.append(label)

    start = time.process_time()
    pairs = plain_pairs("1000")
    print(f"Baseline, last point only: {time.process_time() - start:.2f} CPU seconds")
    steps = json.loads(run("cumulative last.dimacs 1000 --json"))["steps"]
    print(f"{steps[-1]['levels'][2]['valid_interactions']:,} valid triples")
    if steps[-1]["levels"][1]["covered_interactions"] != pairs:
        sys.exit("the baseline counts other pairs")
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
