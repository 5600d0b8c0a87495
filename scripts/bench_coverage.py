#!/usr/bin/env python3
"""Times `sampline cumulative` and `check` on monthly BusyBox against their goals.

SAMPLINE_DATA names the public data. Build with `cargo build --release` first.
"""

import argparse
import itertools
import json
import math
import sys
import time
from pathlib import Path

from measuring import goal, line, main, median_run, monthly_models, run


def plain_pairs(sample: Path) -> int:
    """The baseline: the covered pairs, from a set of rows per literal."""
    rows = [line.split(",") for line in sample.read_text().splitlines()[1:]]
    selected = [int("".join(column), 2) for column in zip(*rows, strict=True)]
    everything = (1 << len(rows)) - 1
    literals = selected + [everything ^ column for column in selected]
    return sum(a & b != 0 for a, b in itertools.combinations(literals, 2))


def curves(options: argparse.Namespace, scratch: Path) -> None:
    """Seconds for random samples of the last version, and of each version"""

    def draw(model: Path, size: int, out: Path) -> Path:
        run(options.binary, "sample", model, "--sampler", "random", "--size", size, "--seed", size, "-o", out)
        return out

    models = monthly_models(scratch, "clean.dimacs")
    tested = [draw(model, 10, model.with_name("tested.csv")) for model in models]
    last = models[-1]
    one, few, many = (draw(last, size, scratch / f"{size}.csv") for size in (1, 40, 1000))
    cases: list[tuple[str, list[object], float]] = [
        ("Triples of 40 products", ["check", last, few, "-t", 3], 5),
        ("Curve to t = 2, 1,000 products", ["cumulative", last, many, "-t", 2], 1),
        ("Curve to t = 3, 40 products", ["cumulative", last, few, "-t", 3], 5),
        ("Curve to t = 3, 1,000 products", ["cumulative", last, many, "-t", 3], math.inf),
        ("Curve to t = 6, 40 products", ["cumulative", last, few, "-t", 6], math.inf),
        ("Curve and next product", ["cumulative", last, few, "--next", one], math.inf),
        ("History to t = 2", ["cumulative", scratch, *tested, "--file", last.name, "-t", 2], math.inf),
    ]
    for label, arguments, most in cases:
        goal(label, median_run(options.binary, *arguments, may_fail=True).seconds, high=most)

    start = time.perf_counter()
    pairs = plain_pairs(many)
    line("Baseline, last point only", f"{time.perf_counter() - start:.3f}")
    levels = json.loads(run(options.binary, "cumulative", last, many, "--json").output)["steps"][-1]["levels"]
    line("Valid triples", f"{levels[2]['valid_interactions']:,}")
    if levels[1]["covered_interactions"] != pairs:
        sys.exit("the baseline counts other pairs")


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [curves])
