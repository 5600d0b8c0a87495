#!/usr/bin/env python3
"""Runs chvatal, icpl, incling and yasa beside FeatureIDE's, and compares size, stability and speed.

SAMPLINE_DATA names the public data. Needs `cargo build --release` first.
"""

import argparse
import itertools
import json
import re
import shlex
import statistics
from dataclasses import dataclass
from pathlib import Path

from measuring import Run, data, empty_folder, goal, line, main, median_run, monthly_models, run, table

SAMPLERS = ["chvatal", "icpl", "incling", "yasa"]

# How many shuffles of each model FeatureIDE samples, in the order of SAMPLERS. It is slow on the large ones.
SHUFFLES = {
    "PPU": [25, 25, 25, 25],
    "dell": [7, 7, 7, 7],
    "berkeleyDB1": [7, 7, 7, 7],
    "axTLS": [15, 7, 7, 7],
    "Violet": [5, 7, 7, 7],
    "soletta_2015-06-26_18-38-56": [5, 7, 7, 7],
    "E-Shop": [0, 5, 5, 5],
    "fiasco_2020-12-01_14-09-14": [0, 3, 3, 3],
    "uclibc_2020-12-24_11-54-53": [0, 0, 0, 3],
    "toybox_2020-12-06_00-02-46": [0, 5, 5, 5],
    "busybox_2020-12-16_21-53-05": [0, 2, 3, 7],
}
OUR_SHUFFLES = 25

# The last version of the stretch of the full history that each sampler goes through.
STRETCHES = {"chvatal": "2007-05-20_22-22-18", "icpl": "2007-05-23_00-32-25", "yasa": "2007-05-21_10-19-48"}


@dataclass
class Study:
    """One sampler along one history."""

    sizes: list[int]
    stability: float
    results: Path

    @property
    def size(self) -> float:
        return statistics.median(self.sizes)


def peer_command(options: argparse.Namespace, sampler: str, model: object, out: object) -> list[str]:
    return [*shlex.split(options.peer), "genconfig", "-a", sampler, "-t", "2", "-fm", str(model), "-o", str(out)]


def study(options: argparse.Namespace, scratch: Path, history: str, sampler: str, is_peer: bool) -> Study:
    """Runs an experiment that shuffles every version. It also checks every sample."""
    settings = f'name = "{sampler}"'
    if is_peer:
        command = json.dumps(peer_command(options, sampler, "{model}", "{out}"))
        settings = f'label = "featureide"\ncommand = {command}\nformat = "featureide-old-csv"'
    file = empty_folder(scratch) / "experiment.toml"
    file.write_text(f"shuffle = true\nnoise_floor = false\n[[history]]\n{history}\n[[sampler]]\n{settings}\n")
    out = file.with_suffix("")
    run(options.binary, "run", file, "--out", out, "--jobs", 1)
    sizes = [int(row["size"]) for row in table(out / "samples.csv")]
    return Study(sizes, float(table(out / "stability.csv")[0]["stability"]), out)


def with_all_variables_named(model: Path) -> str:
    """FeatureIDE covers every variable, so both sides get a model in which each is a feature."""
    formula = re.sub(r"(?m)^c.*\n", "", model.read_text())
    variables = int(formula.split()[2])
    return "".join(f"c {number} v{number}\n" for number in range(1, variables + 1)) + formula


def reshuffled(options: argparse.Namespace, scratch: Path, model: str, sampler: str, shuffles: int | None) -> Study:
    """A history in which the model never changes. FeatureIDE takes `shuffles` versions, or else we take ours."""
    folder = scratch / model
    folder.mkdir(exist_ok=True)
    text = with_all_variables_named(data(f"benchmark/{model}.dimacs"))
    for version in range(1, OUR_SHUFFLES + 1):
        (folder / f"{version}.dimacs").write_text(text)
    history = f'name = "{model}"\npath = "{folder}"\nto = "{shuffles or OUR_SHUFFLES}"'
    return study(options, scratch, history, sampler, is_peer=shuffles is not None)


def noise_floor(options: argparse.Namespace, done: Study) -> float:
    """The mean similarity of each sample with each other, which makes the most of few samples."""
    run(options.binary, "samples", done.results)
    pairs = itertools.combinations(sorted(done.results.glob("samples/**/*.csv")), 2)
    compared = (json.loads(run(options.binary, "compare", *pair, "--json").output) for pair in pairs)
    return statistics.fmean(one["similarity"] for one in compared)


def models(options: argparse.Namespace, scratch: Path) -> None:
    """Reshuffled models: our median size, FeatureIDE's; our noise floor, FeatureIDE's"""
    size_gaps, floor_gaps, outliers = [], [], []
    for model, counts in SHUFFLES.items():
        for sampler, shuffles in zip(SAMPLERS, counts, strict=True):
            if not shuffles:
                continue
            theirs = reshuffled(options, scratch, model, sampler, shuffles)
            ours = reshuffled(options, scratch, model, sampler, None)
            their_floor = noise_floor(options, theirs)
            line(model, sampler, f"{ours.size:g}", f"{theirs.size:g}", f"{ours.stability:.3f}", f"{their_floor:.3f}")
            size_gaps.append(abs(ours.size / theirs.size - 1))
            floor_gaps.append(abs(ours.stability - their_floor))
            if sampler == "yasa":
                outliers.append(max(ours.sizes) / ours.size)
    goal("largest relative gap in size", max(size_gaps), high=0.1)
    goal("largest gap in the noise floor", max(floor_gaps), high=0.03)
    goal("yasa's largest size over its median", max(outliers), high=1.5)


def history(options: argparse.Namespace, scratch: Path) -> None:
    """The start of the full history: versions; our median size, FeatureIDE's; our stability, FeatureIDE's"""
    for sampler, last in STRETCHES.items():
        stretch = f'name = "busybox"\ndataset = "busybox-commits"\nfile = "model.xml"\nto = "{last}"'
        theirs, ours = (study(options, scratch, stretch, sampler, is_peer) for is_peer in (True, False))
        line(sampler, len(ours.sizes), ours.size, theirs.size, f"{ours.stability:.3f}", f"{theirs.stability:.3f}")
        goal("gap in stability", abs(ours.stability - theirs.stability), high=0.03)


def speed(options: argparse.Namespace, scratch: Path) -> None:
    """The first monthly BusyBox model: our seconds, FeatureIDE's, factor; the same in processor time"""
    model, tiny = scratch / "busybox.dimacs", scratch / "tiny.dimacs"
    run(options.binary, "convert", monthly_models(scratch, "model.xml")[0], "-o", model)
    tiny.write_text("c 1 a\nc 2 b\np cnf 2 1\n1 2 0\n")

    def peer(sampler: str, file: Path) -> Run:
        return run(*peer_command(options, sampler, file, scratch / "theirs.csv"))

    for sampler in SAMPLERS:
        # What FeatureIDE takes for two features is the start and the end of its JVM, which do not count.
        idle, theirs = peer(sampler, tiny), peer(sampler, model)
        ours = median_run(options.binary, "sample", model, "--sampler", sampler, "-o", scratch / f"{sampler}.csv")
        wall = ours.seconds, theirs.seconds - idle.seconds
        processor = ours.cpu_seconds, theirs.cpu_seconds - idle.cpu_seconds
        line(sampler, *(f"{own:.4f} | {other:.1f} | {other / own:.0f}" for own, other in (wall, processor)))
        goal("lesser factor", min(other / own for own, other in (wall, processor)), low=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, help="the command that starts FeatureIDE 3.7.1's FeatureIDECLI")
    main(parser, [models, history, speed])
