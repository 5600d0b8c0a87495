#!/usr/bin/env python3
"""Times each step of `sample --from` along the public histories, beside a fresh sample.

SAMPLINE_DATA names the public data. Build with `cargo build --release` first.
"""

import argparse
import tarfile
from pathlib import Path

from measuring import data, empty_folder, line, main, monthly_models, run


def steps(options: argparse.Namespace, label: str, models: list[Path]) -> None:
    """Follows a history with --from. Prints the median step, and the worst step beside a fresh sample of its model."""
    old, times = models[0].with_suffix(".csv"), []
    run(options.binary, "sample", models[0], "-o", old)
    for model in models[1:]:
        new = model.with_suffix(".csv")
        fresh = run(options.binary, "sample", model, "-o", new).seconds
        times.append((run(options.binary, "sample", model, "--from", old, "-o", new).seconds, fresh))
        old.unlink()
        old = new
    worst = max(times, key=lambda pair: pair[0] / pair[1])
    line(label, *(f"{seconds:.2f}" for seconds in [*sorted(times)[len(times) // 2], *worst]))


def step(options: argparse.Namespace, scratch: Path) -> None:
    """Seconds of a --from step and of a fresh sample: at the median step, and where their ratio is highest"""
    steps(options, "BusyBox, monthly", monthly_models(empty_folder(scratch), "clean.dimacs"))
    generated = scratch / "generated"
    run(options.binary.parent / "examples/generate_history", generated, 1, 3000, 9)
    steps(options, "generated", sorted(generated.iterdir()))
    for name in ["fiasco", "financial", "automotive02"]:
        with tarfile.open(data(f"histories/{name}.tar.gz")) as archive:
            archive.extractall(scratch, filter="data")
        steps(options, name, sorted((scratch / name).iterdir()))


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [step])
