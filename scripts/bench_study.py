#!/usr/bin/env python3
"""Times the samplers of Pett et al. beyond their defaults, and `compare` against scipy.

SAMPLINE_DATA names the public data. Needs numpy and scipy, and `cargo build --release` first.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from measuring import data, line, main, median_run, monthly_models, run
from scipy.optimize import linear_sum_assignment


def samplers(options: argparse.Namespace, scratch: Path) -> None:
    """The first monthly BusyBox model under further settings: size, seconds of the whole process"""
    model = monthly_models(scratch, "model.xml")[0]
    for flags in "yasa --passes 5", "yasa -t 3", "icpl -t 3":
        ours = median_run(options.binary, "sample", model, "-o", scratch / f"{flags}.csv", "--sampler", *flags.split())
        line(flags, ours.output.split()[0], f"{ours.seconds:.3f}")


def matching(options: argparse.Namespace, scratch: Path) -> None:
    """Two samples of about 4,400 rows: seconds of the whole process, of numpy and scipy alone, factor"""
    model, files = data("benchmark/financial-services-2018-04-23.dimacs"), [scratch / "a.csv", scratch / "b.csv"]
    for flags in ["yasa"], ["random", "--size", "4400"]:
        for seed, file in enumerate(files):
            run(options.binary, "sample", model, "--seed", seed, "-o", file, "--sampler", *flags)
        ours = median_run(options.binary, "compare", *files, "--json")
        old, new = (np.loadtxt(file, np.float32, delimiter=",", skiprows=1) * 2 - 1 for file in files)
        start = time.perf_counter()
        agreements = (old @ new.T + old.shape[1]) / 2
        best = agreements[linear_sum_assignment(agreements, maximize=True)].sum(dtype=np.float64)
        seconds = time.perf_counter() - start
        if best != json.loads(ours.output)["agreements"]:
            raise SystemExit(f"scipy finds {best} agreements, and we do not")
        line(flags[0], f"{ours.seconds:.3f}", f"{seconds:.3f}", f"{seconds / ours.seconds:.1f}")


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [samplers, matching])
