#!/usr/bin/env python3
"""Times the experiment runner against its goals. Exits with 1 if one is missed.

Usage: bench-experiments.py [--full DIR]

--full also runs the full BusyBox study in DIR, which takes minutes unless DIR has it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
MONTHLY = ROOT / "experiments/pett-2021-monthly.toml"
FULL = ROOT / "experiments/pett-2021-full.toml"


class Timing(NamedTuple):
    seconds: float
    mebibytes: float
    store_share: float


def run(experiment: Path, out: Path, jobs: int = 2) -> Timing:
    command = [options.binary, "run", experiment, "--out", out, "--jobs", str(jobs)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{experiment} failed: {Path(log.name).read_text()[-1000:]}")
    first = json.loads((out / "provenance.json").read_text())["runs"][0]
    share = first["store_seconds"] / first["seconds"] / first["threads"]
    return Timing(seconds, usage.ru_maxrss / 1024, share)


def fresh(experiment: Path, jobs: int = 2) -> Timing:
    """The best of several runs in empty folders."""
    folders = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(options.runs))
    return min(run(experiment, folder, jobs) for folder in folders)


def variant(text: str) -> Path:
    path = Path(tempfile.mkdtemp(dir=scratch)) / "variant.toml"
    path.write_text(text)
    return path


def tiny_jobs(repetitions: int) -> Path:
    """Jobs of microseconds, so that the runner's own cost is all there is."""
    text = (ROOT / "experiments/example.toml").read_text()
    text = text.replace("repetitions = 5", f"repetitions = {repetitions}")
    return variant(text.replace("../data", str(ROOT / "data")))


def show(what: str, value: float, low: float = 0, high: float = float("inf")) -> None:
    verdict = "" if low <= value <= high else "  MISSED"
    print(f"{what:<52}{value:>9.2f}{verdict}", flush=True)
    missed.append(bool(verdict))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--full", type=Path, metavar="DIR")
parser.add_argument("--binary", type=Path, default=ROOT / "target/release/sampline")
parser.add_argument("--runs", type=int, default=3)
options = parser.parse_args()
missed: list[bool] = []

with tempfile.TemporaryDirectory() as scratch, open(f"{scratch}/log", "w") as log:
    one, two = fresh(MONTHLY, jobs=1), fresh(MONTHLY)
    show("monthly study, seconds", two.seconds, high=10)
    show("  two cores against one", one.seconds / two.seconds, low=1.8)
    show("  in the store, percent", 100 * two.store_share, high=5)
    limits = 'time_limit = "1min"\nmemory_limit = "1 GiB"\n'
    limited = fresh(variant(limits + MONTHLY.read_text()))
    show("  under limits, seconds", limited.seconds)

    few, many = fresh(tiny_jobs(400)), fresh(tiny_jobs(4000))
    show("100,000 tiny jobs, seconds", many.seconds)
    show("  against 10,000", many.seconds / few.seconds, high=11)

    if options.full:
        if not (options.full / "provenance.json").exists():
            full = run(FULL, options.full)
            show("full study, seconds", full.seconds, high=600)
            show("  peak MiB", full.mebibytes, high=1024)
        again = min(run(FULL, options.full) for _ in range(options.runs))
        show("full study once more, seconds", again.seconds, high=5)
        show("  in the store on the first run, percent", 100 * again.store_share, high=5)
sys.exit(any(missed))
