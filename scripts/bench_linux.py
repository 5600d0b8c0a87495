#!/usr/bin/env python3
"""Measures sampling and checking on Linux, and on small formulas that are as hard for propagation.

SAMPLINE_DATA names the public data, whose folder `linux` has the first and the last version.
Build with `cargo build --release` first.
"""

import argparse
import json
import random
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from measuring import data, line, main, median_run, run
from pysat.solvers import Minisat22


def timed(options: argparse.Namespace, label: str, *arguments: object) -> None:
    """Prints a command's seconds and MiB, and the rows of the sample that it writes."""
    made = run(options.binary, *arguments, may_fail=arguments[0] == "check")
    rows = len(Path(str(arguments[-1])).read_text().splitlines()) - 1 if arguments[0] == "sample" else ""
    line(label, rows, f"{made.seconds:.1f}", round(made.mebibytes))


def version(options: argparse.Namespace, scratch: Path, position: int) -> None:
    with zipfile.ZipFile(sorted(data("linux").glob("Pett2019-*.zip"))[position]) as archive:
        model = archive.extract("out.dimacs", scratch)
    quick, drawn = scratch / "quick.csv", scratch / "drawn.csv"
    timed(options, "sample --effort 0", "sample", model, "--effort", 0, "-o", quick)
    timed(options, "check", "check", model, quick)
    timed(options, "inspect", "inspect", model)
    for sampler in ["compact", "yasa", "random"]:
        timed(options, sampler, "sample", model, "--sampler", sampler, "-o", drawn)
    timed(options, "check of the random rows", "check", model, drawn)


def first(options: argparse.Namespace, scratch: Path) -> None:
    """The first version: rows, seconds and MiB"""
    version(options, scratch, 0)


def last(options: argparse.Namespace, scratch: Path) -> None:
    """The last version: rows, seconds and MiB"""
    version(options, scratch, -1)


def three_sat_formulas(model: Path) -> Iterator[tuple[int, list[list[int]]]]:
    """Writes one seeded formula after another to `model`, and gives its variables and clauses."""
    for variables, ratio in [(50, 4.0), (100, 4.1), (200, 4.0), (400, 3.7), (700, 3.4)]:
        coins = random.Random(variables)
        clauses = [
            [variable * coins.choice([1, -1]) for variable in coins.sample(range(1, variables + 1), 3)]
            for _ in range(int(variables * ratio))
        ]
        lines = "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses)
        model.write_text(f"p cnf {variables} {len(clauses)}\n{lines}")
        yield variables, clauses


def fixed_by_minisat(variables: int, clauses: list[list[int]]) -> int:
    """How many variables have one value in all solutions. Each solution spares the questions that it answers."""
    with Minisat22(bootstrap_with=clauses) as solver:
        unseen = {*range(1, variables + 1), *range(-variables, 0)}
        fixed = 0
        while unseen:
            literal = unseen.pop()
            if solver.solve([literal]):
                unseen -= set(solver.get_model())
            else:
                solver.add_clause([-literal])
                fixed += 1
        return fixed


def backbone(options: argparse.Namespace, scratch: Path) -> None:
    """Core and dead features of random 3-SAT: variables, fixed ones, our seconds, and those of PySAT's Minisat"""
    model = scratch / "random.dimacs"
    for variables, clauses in three_sat_formulas(model):
        made = median_run(options.binary, "inspect", model, "--quick", "--json")
        summary = json.loads(made.output[made.output.index("{") :])
        start = time.perf_counter()
        fixed = fixed_by_minisat(variables, clauses)
        seconds = time.perf_counter() - start
        assert len(summary["core_features"]) + len(summary["dead_features"]) == fixed
        line(variables, fixed, f"{made.seconds:.3f}", f"{seconds:.3f}")


def three_sat(options: argparse.Namespace, scratch: Path) -> None:
    """Random 3-SAT: rows, seconds and MiB"""
    model, drawn = scratch / "random.dimacs", scratch / "drawn.csv"
    for variables, _ in three_sat_formulas(model):
        for sampler in ["compact", "chvatal", "incling", "yasa", "random"]:
            timed(options, f"{variables}, {sampler}", "sample", model, "--sampler", sampler, "-o", drawn)


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [first, last, backbone, three_sat])
