"""What the benchmarks share: running the binary, and reading the public figures."""

import argparse
import csv
import math
import multiprocessing
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
OUTPUT_KEPT = 1 << 21
MISSED: list[str] = []
Made = TypeVar("Made")


@dataclass
class Run:
    """One finished process."""

    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: str


def run(*command: object, may_fail: bool = False) -> Run:
    """Runs a command that must succeed, or else exit with 1. The peak memory includes this script's."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(0, output.seek(0, os.SEEK_END) - OUTPUT_KEPT))
        text = output.read().decode(errors="replace")
    if process.returncode not in (0, int(may_fail)):
        sys.exit(f"failed: {command}\n{text[-2000:]}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def median(attempt: Callable[[], Run]) -> Run:
    """The median of five attempts, or of as many as start within ten seconds."""
    runs = [attempt()]
    while len(runs) < 5 and sum(one.seconds for one in runs) < 10:
        runs.append(attempt())
    return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]


def median_run(*command: object, may_fail: bool = False) -> Run:
    return median(lambda: run(*command, may_fail=may_fail))


def aside(work: Callable[..., Made], *arguments: object) -> Made:
    """Does work in another process, so that its memory does not count towards later runs."""
    with multiprocessing.Pool(1) as pool:
        return pool.apply(work, arguments)


def empty_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))


def goal(what: str, value: float, low: float = 0, high: float = math.inf) -> None:
    """Prints a figure. If it is out of bounds, the script will exit with 1."""
    is_met = low <= value <= high
    line(what, f"{value:.3f}", *([] if is_met else ["MISSED"]))
    MISSED.extend([] if is_met else [what])


def data(path: str) -> Path:
    """A file of the public data, whose folder SAMPLINE_DATA names."""
    return Path(os.environ["SAMPLINE_DATA"]) / path


def monthly_models(scratch: Path, file: str) -> list[Path]:
    """Unpacks monthly BusyBox, and returns one file of each version, oldest first."""
    for path in data("busybox-monthly/010_models").iterdir():
        with tarfile.open(path) as archive:
            archive.extractall(scratch, filter="data")
    return sorted(scratch.glob(f"*/{file}"))


def table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def peer_figures(heading: str) -> dict[str, tuple[int, float]]:
    """Size and seconds by name, from one section of the peers' measurements."""
    section = data("benchmark/peers.md").read_text().split(f"## {heading}")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (.+?) \| (\d+) \| ([\d.]+) \|", section, re.MULTILINE)
    return {name: (int(size), float(seconds)) for name, size, seconds in rows}


def line(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


Part = Callable[[argparse.Namespace, Path], None]


def main(parser: argparse.ArgumentParser, parts: list[Part]) -> None:
    """Runs the parts that the command line names, or all. Each gets a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(by_name)}")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/sampline")
    options = parser.parse_args()
    for name in options.parts or by_name:
        print(f"\n## {by_name[name].__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            by_name[name](options, Path(scratch))
    if MISSED:
        sys.exit(f"missed: {'; '.join(MISSED)}")
