#!/usr/bin/env python3
"""Times `sampline convert` on generated files of two sizes, and on automotive02.

SAMPLINE_DATA names the public data. Needs python-sat, and `cargo build --release` first.
"""

import argparse
import os
import random
import sys
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import aside, data, line, main, median_run

GROUP = 8


def rules(features: int, count: int) -> Iterator[list[int]]:
    chooser = random.Random(0)
    return (chooser.sample(range(1, features), 3) for _ in range(count))


def groups(features: int) -> Iterator[tuple[int, range]]:
    for parent in range(1, features, GROUP):
        yield parent, range(parent + 1, parent + GROUP)


def dimacs(features: int) -> Iterator[str]:
    yield from (f"c {n} CONFIG_FEATURE_{n}" for n in range(1, features + 1))
    yield f"p cnf {features} {12 * features}"
    yield from (f"-{a} -{b} {c} 0" for a, b, c in rules(features, 12 * features))


def xml(features: int) -> Iterator[str]:
    yield '<featureModel><struct><and name="Root">'
    for parent, members in groups(features):
        yield f'<alt name="Feature{parent}">'
        yield from (f'<feature name="Feature{n}"/>' for n in members)
        yield "</alt>"
    yield "</and></struct><constraints>"
    for rule in rules(features, features):
        a, b, c = (f"<var>Feature{n}</var>" for n in rule)
        yield f"<rule><imp>{a}<disj>{b}<not>{c}</not></disj></imp></rule>"
    yield "</constraints></featureModel>"


def uvl(features: int) -> Iterator[str]:
    yield "features\n\tRoot\n\t\toptional"
    for parent, members in groups(features):
        yield f"\t\t\tFeature{parent}\n\t\t\t\talternative"
        yield from (f"\t\t\t\t\tFeature{n}" for n in members)
    yield "constraints"
    for a, b, c in rules(features, features):
        yield f"\tFeature{a} => Feature{b} | !Feature{c}"


def sxfm(features: int) -> Iterator[str]:
    yield "<feature_model><feature_tree>\n:r Root"
    for parent, members in groups(features):
        yield f"\t:o Feature{parent} (f{parent})\n\t\t:g [1,1]"
        yield from (f"\t\t\t: Feature{n} (f{n})" for n in members)
    yield "</feature_tree><constraints>"
    yield from (f"c: ~f{a} or f{b} or ~f{c}" for a, b, c in rules(features, features))
    yield "</constraints></feature_model>"


def csv(features: int) -> Iterator[str]:
    chooser = random.Random(0)
    yield ",".join(f"Feature{n}" for n in range(features))
    for _ in range(500):
        yield ",".join(f"{chooser.getrandbits(features):0{features}b}")


def generate(path: Path, lines: Callable[[int], Iterator[str]], features: int) -> None:
    with path.open("w") as file:
        file.writelines(text + "\n" for text in lines(features))


def report(options: argparse.Namespace, label: str, path: Path) -> None:
    target = "csv" if path.suffix == ".csv" else "dimacs"
    made, size = (
        median_run(options.binary, "convert", path, "--to", target, "-o", os.devnull),
        path.stat().st_size / 1e6,
    )
    line(label, f"{size:.1f}", f"{made.seconds:.3f}", round(size / made.seconds), round(made.mebibytes))


def generated(options: argparse.Namespace, scratch: Path) -> None:
    """Each format at two sizes: MB, seconds, MB/s, MiB"""
    for lines in (dimacs, xml, uvl, sxfm, csv):
        for features in (20_000, 200_000):
            path = scratch / f"input.{lines.__name__}"
            aside(generate, path, lines, features)
            report(options, f"{lines.__name__}, {features:,} features", path)


def published(options: argparse.Namespace, scratch: Path) -> None:
    """The largest version of automotive02: MB, seconds, MB/s, MiB"""
    with tarfile.open(data("histories/automotive02.tar.gz")) as archive:
        largest = max((member for member in archive if member.name.endswith(".xml")), key=lambda member: member.size)
        archive.extract(largest, scratch, filter="data")
    report(options, "automotive02, XML", scratch / largest.name)


def baseline(_: argparse.Namespace, scratch: Path) -> None:
    """Seconds that PySAT takes just to read the smaller DIMACS file, without starting Python"""
    generate(scratch / "input", dimacs, 20_000)
    start = [sys.executable, "-c", "import sys, pysat.formula; [pysat.formula.CNF(from_file=f) for f in sys.argv[1:]]"]
    line(f"{median_run(*start, scratch / 'input').seconds - median_run(*start).seconds:.3f}")


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [generated, published, baseline])
