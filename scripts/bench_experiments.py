#!/usr/bin/env python3
"""Times the experiment runner against its goals. The part `full` takes minutes.

SAMPLINE_DATA names the public data. Build with `cargo build --release` first.
"""

import argparse
import json
from pathlib import Path

from measuring import ROOT, Run, empty_folder, goal, main, median, median_run, run

MONTHLY = ROOT / "experiments/pett-2021-monthly.toml"
FULL = ROOT / "experiments/pett-2021-full.toml"


def fresh(options: argparse.Namespace, scratch: Path, text: str, jobs: int = 2) -> Run:
    """An experiment, each time in an empty folder."""
    file = scratch / "experiment.toml"
    file.write_text(text)
    return median(lambda: run(options.binary, "run", file, "--out", empty_folder(scratch), "--jobs", jobs))


def store_percent(out: Path) -> float:
    first = json.loads((out / "provenance.json").read_text())["runs"][0]
    return float(100 * first["store_seconds"] / first["seconds"] / first["threads"])


def monthly(options: argparse.Namespace, scratch: Path) -> None:
    """The monthly BusyBox study"""
    one, two = (fresh(options, scratch, MONTHLY.read_text(), jobs) for jobs in (1, 2))
    goal("seconds", two.seconds, high=10)
    goal("two cores against one", one.seconds / two.seconds, low=1.8)
    run(options.binary, "run", MONTHLY, "--out", scratch / "out")
    goal("percent in the store", store_percent(scratch / "out"), high=5)
    limits = 'time_limit = "1min"\nmemory_limit = "1 GiB"\n'
    goal("seconds under limits", fresh(options, scratch, limits + MONTHLY.read_text()).seconds)


def tiny(options: argparse.Namespace, scratch: Path) -> None:
    """Jobs of microseconds, so that the runner's own cost is all there is"""
    history = json.dumps(str(ROOT / "data/body-comfort"))
    text = f'[[history]]\npath = {history}\n[[sampler]]\nname = "random"\nsize = 3\n'
    few, many = (fresh(options, scratch, f"repetitions = {count}\n{text}") for count in (2_000, 20_000))
    goal("seconds for 100,000", many.seconds)
    goal("against 10,000", many.seconds / few.seconds, high=11)


def report(options: argparse.Namespace, scratch: Path) -> None:
    """The report of 100,000 jobs: on one history, and as a benchmark of 10,000 models"""
    samplers = f'[[sampler]]\nname = "random"\nsize = {list(range(1, 11))}\n'
    for number in range(10_000):
        (scratch / f"m{number}.cnf").write_text(
            "".join(f"c {at} F{number + at}\n" for at in range(1, 13)) + "p cnf 12 0\n"
        )
    history = f"repetitions = 2000\n[[history]]\npath = {json.dumps(str(ROOT / 'data/body-comfort'))}\n"
    for label, subject in [("a history", history), ("a benchmark", '[[model]]\npath = "*.cnf"\n')]:
        file, out = scratch / "experiment.toml", empty_folder(scratch)
        file.write_text(subject + samplers)
        run(options.binary, "run", file, "--out", out)
        goal(f"seconds for {label}", median_run(options.binary, "report", out).seconds, high=10)


def full(options: argparse.Namespace, scratch: Path) -> None:
    """The full BusyBox study"""
    command = options.binary, "run", FULL, "--out", scratch
    first = run(*command)
    goal("seconds", first.seconds, high=600)
    goal("peak MiB", first.mebibytes, high=1024)
    goal("percent in the store", store_percent(scratch), high=5)
    goal("seconds once more", median_run(*command).seconds, high=5)
    goal("MiB of the store", sum(file.stat().st_size for file in (scratch / "store").iterdir()) / 2**20)
    goal("KiB of the page", (scratch / "report.html").stat().st_size / 1024, high=5000)


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [monthly, tiny, report, full])
