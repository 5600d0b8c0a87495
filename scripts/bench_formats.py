#!/usr/bin/env python3
"""Times `sampline convert` on generated files of two sizes, and on automotive02.

Usage: scripts/bench_formats.py [BINARY]. SAMPLINE_DATA names the public data.
Each figure covers the whole process: reading, translating, and writing DIMACS or CSV to nowhere.
Reading uses one thread, so CPU time is what an idle machine takes, however busy this one is.
"""

import multiprocessing
import os
import random
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

RUNS = 5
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
        file.writelines(line + "\n" for line in lines(features))


def run_once(binary: str, path: Path) -> tuple[float, float]:
    """The CPU seconds and megabytes of one conversion."""
    target = "csv" if path.suffix == ".csv" else "dimacs"
    command = [binary, "convert", str(path), "--to", target, "-o", os.devnull]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def report(binary: str, label: str, path: Path) -> None:
    seconds, memory = min(run_once(binary, path) for _ in range(RUNS))
    size = path.stat().st_size / 1e6
    cells = f"{size:.1f} | {seconds:.3f} | {size / seconds:.0f} | {memory:.0f}"
    print(f"| {label} | {cells} |", flush=True)


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else "target/release/sampline"
    print("| Input | MB | CPU seconds | MB/s | Peak MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for lines in (dimacs, xml, uvl, sxfm, csv):
            for features in (20_000, 200_000):
                path = Path(folder, f"input.{lines.__name__}")
                # A child starts with the peak memory of this process, so keep that low.
                arguments = (path, lines, features)
                writer = multiprocessing.Process(target=generate, args=arguments)
                writer.start()
                writer.join()
                report(binary, f"{lines.__name__}, {features:,} features", path)

        history = Path(os.environ["SAMPLINE_DATA"], "histories/automotive02.tar.gz")
        with tarfile.open(history) as archive:
            models = (member for member in archive if member.name.endswith(".xml"))
            largest = max(models, key=lambda member: member.size)
            archive.extract(largest, folder, filter="data")
        report(binary, "automotive02, XML", Path(folder, largest.name))


if __name__ == "__main__":
    main()
