#!/usr/bin/env python3
"""Times `sampline inspect --count` beside Ganak, and the sampler `uniform`, against their goals.

SAMPLINE_DATA names the public data. Build with `cargo build --release`, and install pyganak, first.
"""

import argparse
import json
import signal
import statistics
import subprocess
import sys
from pathlib import Path

from measuring import ROOT, data, goal, line, main, median_run


def ganak(model: Path, limit: float) -> tuple[str | None, float]:
    """Ganak's count and the CPU seconds of counting alone, or no count and the limit on its CPU time."""
    limited = ["sh", "-c", f'ulimit -t {limit:.0f}; exec "$@"', "sh"]
    command = [*limited, sys.executable, str(ROOT / "scripts/ganak_count.py"), str(model)]
    ended = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if ended.returncode in (-signal.SIGXCPU, -signal.SIGKILL):
        return None, limit
    ended.check_returncode()
    answer = json.loads(ended.stdout)
    return answer["count"], answer["seconds"]


def counts(options: argparse.Namespace, _: Path) -> None:
    """CPU seconds of our whole process, and of Ganak's counting alone"""
    line("Model", "Digits", "Ours", "Ganak", "Ratio")
    ratios, differing = [], 0
    for model in sorted(data("benchmark").glob("*.dimacs"), key=lambda path: path.stat().st_size):
        if model.name.startswith("linux"):
            continue
        ours = median_run(options.binary, "inspect", model, "--count", "--quick", "--json")
        count = json.loads(ours.output)["valid_configurations"]
        theirs, seconds = ganak(model, options.limit)
        if theirs is None:
            line(model.stem, len(count), f"{ours.cpu_seconds:.3f}", f"no count in {seconds:.0f}", "")
            continue
        differing += theirs != count
        ratios.append(seconds / ours.cpu_seconds)
        line(model.stem, len(count), f"{ours.cpu_seconds:.3f}", f"{seconds:.3f}", f"{ratios[-1]:.1f}")
    goal(f"Counts that differ, of {len(ratios)}", differing, high=0)
    goal("Geometric mean of the ratios", statistics.geometric_mean(ratios), low=2)


def uniform(options: argparse.Namespace, scratch: Path) -> None:
    """Seconds for 1,000 uniform rows, which are checked and written"""
    for model in sorted(data("benchmark").glob("busybox*.dimacs")):
        flags = ["--sampler", "uniform", "--size", 1000, "-o", scratch / f"{model.stem}.csv"]
        goal(model.stem, median_run(options.binary, "sample", model, *flags).seconds, high=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=600, help="the CPU seconds that Ganak gets for a model")
    main(parser, [counts, uniform])
