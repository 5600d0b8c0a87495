#!/usr/bin/env python3
"""Times whole commands of `compact` against Sammy and the best tools at t = 3, in about 10 minutes.

SAMPLINE_DATA names the public data. Every sample must pass `sampline check`, and the checker if one
is given. Build with `cargo build --release` first.
"""

import argparse
import re
import sys
from pathlib import Path
from statistics import geometric_mean

from measuring import Run, data, line, main, median_run, peer_figures, run, table

LARGEST = "Automotive02_V1"


def models() -> list[tuple[Path, dict[str, str]]]:
    rows = table(data("benchmark/published.csv"))
    return [(data(f"benchmark/{row['model']}.dimacs"), row) for row in rows if row["model"] != LARGEST]


def sample(
    options: argparse.Namespace, scratch: Path, model: Path, *flags: str, t: int = 2, repeat: bool = False
) -> tuple[int, str, Run]:
    """The size of a checked sample, its lower bound, and the run that made it."""
    out = scratch / "sample.csv"
    made = (median_run if repeat else run)(options.binary, "sample", model, "-t", t, "-o", out, *flags)
    run(options.binary, "check", model, out, "-t", t)
    if options.checker:
        run(sys.executable, options.checker, model, out, t)
    summary = made.output.splitlines()[-1]
    numbers = re.findall(r"\d+", summary.replace(",", ""))
    return int(numbers[0]), numbers[-1] if "minimal" in summary or "least" in summary else "", made


def first(options: argparse.Namespace, scratch: Path) -> None:
    """--effort 0 against Sammy's first sample: size, seconds, Sammy's size, Sammy's seconds"""
    recorded = peer_figures("Sammy")
    sizes, speedups = [], []
    for model, row in models():
        if int(row["features"]) >= 250:
            size, _, ours = sample(options, scratch, model, "--effort", "0", repeat=True)
            their_size, their_seconds = recorded[model.stem]
            if options.peer:
                theirs = median_run(options.peer, model)
                their_size, their_seconds = int(re.findall(r"\d+", theirs.output)[-1]), theirs.seconds
            line(model.stem, size, f"{ours.seconds:.3f}", their_size, f"{their_seconds:.3f}")
            sizes.append(size / their_size)
            speedups.append(their_seconds / ours.seconds)
    print(f"size {geometric_mean(sizes):.3f}x, speed {geometric_mean(speedups):.1f}x, least {min(speedups):.1f}x")


def timed(options: argparse.Namespace, scratch: Path) -> None:
    """--time 10s: size, lower bound, seconds, CPU seconds, MiB, Sammy's median and best"""
    ratios = []
    for model, row in models():
        size, bound, made = sample(options, scratch, model, "--time", "10s")
        figures = f"{made.seconds:.2f}", f"{made.cpu_seconds:.1f}", round(made.mebibytes)
        line(model.stem, size, bound, *figures, row["sammy_median_size"], row["sammy_best_size"])
        ratios.append(size / int(row["sammy_median_size"]))
    print(f"{sum(ratio <= 1 for ratio in ratios)} of {len(ratios)} at or below the median; worst {max(ratios):.3f}x")


def triples(options: argparse.Namespace, scratch: Path) -> None:
    """t = 3 with --time 60s: size, seconds, CPU seconds, the best size of any other tool"""
    for row in table(data("three-wise/published.csv")):
        size, _, made = sample(options, scratch, data(f"three-wise/{row['model']}.cnf"), "--time", "60s", t=3)
        line(row["model"], size, f"{made.seconds:.1f}", f"{made.cpu_seconds:.1f}", row["best_size_of_any_tool"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a program that samples the DIMACS file it is given and prints the size last")
    parser.add_argument("--checker", help="a Python script that takes MODEL SAMPLE T and exits with 0 if all is well")
    main(parser, [first, timed, triples])
