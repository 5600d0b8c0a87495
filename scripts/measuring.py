"""What the sampler benchmarks share: running the binary, and reading the public figures."""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Run:
    """One finished process."""

    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: str


def run(*command: object) -> Run:
    """Runs a command that must succeed. The peak memory includes this script's few MiB."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode != 0:
        sys.exit(f"failed: {command}\n{text}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def median_run(*command: object) -> Run:
    """The median of five runs."""
    return sorted((run(*command) for _ in range(5)), key=lambda one: one.seconds)[2]


def data(path: str) -> Path:
    """A file of the public data, whose folder SAMPLINE_DATA names."""
    return Path(os.environ["SAMPLINE_DATA"]) / path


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
