#!/usr/bin/env python3
"""Measures `stable` on the public histories, beside `compact` and `yasa`.

SAMPLINE_DATA names the public data. The runner checks every sample. Build with
`cargo build --release` first. The part `automotive02` takes a quarter of an hour and 4 GiB.
"""

import argparse
import json
import tarfile
from pathlib import Path

from measuring import data, empty_folder, line, main, monthly_models, run, table

RIVALS = ["stable", "compact", "yasa"]


def study(options: argparse.Namespace, scratch: Path, path: str, samplers: list[str], keys: str = "") -> None:
    """Prints sampler, stability, mean size, the history's ceiling, seconds, CPU seconds and MiB."""
    for sampler in samplers:
        file, out = scratch / "study.toml", scratch / sampler
        history = f"[[history]]\npath = {json.dumps(str(data(path).resolve()))}\n{keys}"
        file.write_text(f'noise_floor = false\n{history}\n[[sampler]]\nname = "{sampler}"\n')
        made = run(options.binary, "run", file, "--out", out)
        [row] = table(out / "stability.csv")
        figures = (f"{float(row[key]):.4f}" for key in ["stability", "mean_size", "ceiling"])
        line(sampler, *figures, f"{made.seconds:.1f}", f"{made.cpu_seconds:.1f}", round(made.mebibytes))


def monthly(options: argparse.Namespace, scratch: Path) -> None:
    """Monthly BusyBox"""
    study(options, scratch, "busybox-monthly/010_models", RIVALS, 'file = "clean.dimacs"')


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


def full(options: argparse.Namespace, scratch: Path) -> None:
    """The full BusyBox history; compact, at a second per version, sees every 100th"""
    keys = 'file = "clean.dimacs"\nexclude = ["*_inwork", "2008-11-06_23-41-38"]'
    study(options, scratch, "histories/busybox-commits.tar.zst", ["stable"], keys)
    study(options, scratch, "histories/busybox-commits.tar.zst", ["compact"], keys + "\nevery = 100")


def fiasco(options: argparse.Namespace, scratch: Path) -> None:
    """Fiasco"""
    study(options, scratch, "histories/fiasco.tar.gz", RIVALS)


def financial(options: argparse.Namespace, scratch: Path) -> None:
    """Financial services"""
    study(options, scratch, "histories/financial.tar.gz", RIVALS)


def automotive02(options: argparse.Namespace, scratch: Path) -> None:
    """Automotive02"""
    study(options, scratch, "histories/automotive02.tar.gz", RIVALS)


if __name__ == "__main__":
    main(argparse.ArgumentParser(description=__doc__), [monthly, step, full, fiasco, financial, automotive02])
