#!/usr/bin/env python3
"""Times every command on a small and a large input that are made up from a seed.

Build with `cargo build --release --bins --example generate_history` first. No public data is needed.
"""

import argparse
import random
import shutil
from pathlib import Path

import made_up_design
import made_up_tests
from measuring import ROOT, Run, aside, empty_folder, goal, line, main, median, run

VERSIONS = 10

ON_MODELS = [
    "sample {v1} -o {out}",
    "sample {v1} --effort 0 -o {out}",
    "sample {xml} --effort 0 -o {out}",
    "sample {v1} --limit 5 -o {out}",
    "sample {v1} --explore --from {s1} -o {out}",
    "sample {v2} --from {s1} -o {out}",
    *(f"sample {{v1}} --sampler {name} -o {{out}}" for name in ["chvatal", "icpl", "incling", "yasa", "random"]),
    "check {v1} {s1}",
    "check {v1} {s1} --witness {witness}",
    "check {v1} {few}",
    "compare {s1} {s2}",
    "cumulative {v1} {s1} -t 2 -o {out}",
    "cumulative {history} v1={s1} v2={s2} -t 2",
    "inspect {v1}",
    "inspect {history}",
    "inspect {archive}",
    "convert {v1} --to dimacs -o {out}",
    "convert {xml} --to dimacs -o {out}",
    "convert {s1} --to json -o {out}",
    "convert {s1} --to kconfig -o {out}",
    "convert {fragments} --model {v1} -o {out}",
    "run {experiment} --dry-run -o {out}",
    "run {experiment} -o {out}",
    "run {experiment} -o {results}",
    "report {results} -o {out}",
    "merge {out} {results}",
    "samples {results} -o {out}",
]


def timed(options: argparse.Namespace, scratch: Path, command: str, **files: Path) -> Run:
    """The median run of a command, which gets a new `{out}` each time."""

    def attempt() -> Run:
        folder = empty_folder(scratch)
        words = (word.format(out=folder / "out", **files) for word in command.split())
        made = run(options.binary, *words, may_fail="{few}" in command or "traces" in command)
        shutil.rmtree(folder)
        return made

    return median(attempt)


def figures(made: Run) -> tuple[str, int]:
    return f"{made.seconds:.3f}", round(made.mebibytes)


def model_files(options: argparse.Namespace, folder: Path, features: int) -> dict[str, Path]:
    """A history, and all that the commands read of it."""
    history = folder / "history"
    run(options.binary.parent / "examples/generate_history", history, options.seed, features, VERSIONS)
    files = {
        name: folder / name for name in ["xml", "s1", "s2", "few", "witness", "fragments", "experiment", "results"]
    }
    files |= {"history": history, "v1": history / "v1.uvl", "v2": history / "v2.uvl"}
    files["archive"] = Path(shutil.make_archive(str(history), "gztar", history))
    files["experiment"].write_text('[[history]]\npath = "history.tar.gz"\n[[sampler]]\nname = ["yasa", "stable"]\n')
    for command in [
        "convert {v1} --to model-xml -o {xml}",
        "sample {v1} -o {s1} --witness {witness}",
        "sample {v2} -o {s2} --effort 0",
        "sample {v1} -o {few} --sampler random --size 5",
        "convert {s1} --to kconfig -o {fragments}",
        "run {experiment} -o {results}",
    ]:
        run(options.binary, *(word.format(**files) for word in command.split()))
    return files


def start(options: argparse.Namespace, scratch: Path) -> None:
    """Seconds on the first body comfort model, and without any"""
    for command in ["sample {model}", "inspect {model}", "init {out}", "schema", "completions bash", "man"]:
        goal(command, timed(options, scratch, command, model=ROOT / "data/body-comfort/v1.xml").seconds, high=0.01)
    goal("run", timed(options, scratch, "run -o {out}").seconds)


def models(options: argparse.Namespace, scratch: Path) -> None:
    """Generated histories: seconds on the small one, seconds and MiB on the large one"""
    small, large = (model_files(options, empty_folder(scratch), features) for features in options.features)
    for command in ON_MODELS:
        seconds, _ = figures(timed(options, scratch, command, **small))
        line(f"`{command}`", seconds, *figures(timed(options, scratch, command, **large)))


def test_commands(seed: int, scratch: Path) -> list[tuple[str, str | None, str]]:
    """Writes large inputs, and returns for each command a label, a small call and a large one."""
    chooser, lighting, elevator = random.Random(seed), ROOT / "examples/lighting", ROOT / "examples/elevator"
    usual = made_up_tests.product_line(chooser, scratch / "usual", 10_000, 500, 15)
    long = made_up_tests.product_line(chooser, scratch / "long", 10_000, 5000, 100)
    one_file, components = made_up_tests.one_file(chooser, scratch), made_up_tests.components(scratch)
    design = empty_folder(scratch)
    made_up_design.write_design(chooser, design, 200, 50)
    cars = f"retest architecture {elevator}/one-car {elevator}/two-cars"
    parcel = "".join(f"pass{stage}\n" for stage in range(9))
    made_up_tests.write(scratch / "long.trace", parcel * 100_000)
    return [
        ("prioritize, 10,000 tests of 15 messages", f"prioritize {lighting}", usual),
        ("prioritize --technique sb-db, 100 messages", None, f"{long} --technique sb-db"),
        ("retest architecture, one file", cars, f"{one_file} --observe route*"),
        ("The same, nothing hidden", None, one_file.removesuffix("--json")),
        ("retest architecture, eight components", None, f"{components} --observe route*"),
        ("retest cases", f"retest cases {elevator}/two-cars", f"retest cases {scratch}/old.aut --observe route*"),
        (
            "retest traces",
            f"retest traces {elevator}/two-cars {elevator}/traces",
            f"retest traces {scratch}/old {scratch}/long.trace --observe pass*",
        ),
        (
            "retest code",
            made_up_tests.coverage(chooser, scratch / "few", 3),
            made_up_tests.coverage(chooser, scratch / "many", 1000),
        ),
        *(
            (
                f"generate --language {language}",
                f"generate {ROOT}/examples/board-games --language {language} -o {{out}}",
                f"generate {design} --sample {design}/sample.csv --language {language} -o {{out}}",
            )
            for language in ["java", "csharp"]
        ),
    ]


def tests(options: argparse.Namespace, scratch: Path) -> None:
    """Seconds on the examples, seconds and MiB on large inputs"""
    for label, small, large in aside(test_commands, options.seed, scratch):
        line(
            label, figures(timed(options, scratch, small))[0] if small else "", *figures(timed(options, scratch, large))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--features", type=int, nargs=2, default=[50, 3000], metavar=("SMALL", "LARGE"))
    main(parser, [start, models, tests])
