"""Large inputs for `sampline prioritize` and `sampline retest`. Each function returns the arguments for its input."""

import random
from pathlib import Path

Transitions = list[tuple[int, str, int]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def product_line(chooser: random.Random, folder: Path, tests: int, connectors: int, messages: int) -> str:
    """The second product changes every component, so all tests are retests."""
    names = [f"C{n}" for n in range(40)]
    ends = [chooser.sample(names, 2) for _ in range(connectors)]
    parts = " ".join(f"{name} {{ }}" for name in names)
    core = "\n".join(f"k{n}({a}, s{n}, s{n}, {b})" for n, (a, b) in enumerate(ends))
    fresh = " ".join(f"to{name}(ENV, go, go, {name})" for name in names)
    write(
        folder / "line.darx",
        f"architecture Line {{ components {{ {parts} }} connectors {{ {core} }}"
        f" deltas {{ D when 'F' {{ addconnector {{ {fresh} }} }} }} }}",
    )
    write(folder / "sample.csv", "F\n0\n1\n")
    for test in range(tests):
        sent = chooser.choices(range(connectors), k=messages)
        chart = "\n".join(f"{ends[n][0]} -> s{n} -> {ends[n][1]}" for n in sent)
        write(folder / f"tests/t{test}.dmsc", f"Testcase T{test} {{\n{chart}\n}}")
    return f"prioritize {folder} --sample {folder}/sample.csv --json"


def write_aut(path: Path, transitions: Transitions) -> None:
    states = 1 + max(max(a, b) for a, _, b in transitions)
    lines = "".join(f'({a},"{action}",{b})\n' for a, action, b in transitions)
    write(path, f"des (0,{len(transitions)},{states})\n{lines}")


def one_file(chooser: random.Random, folder: Path) -> str:
    """As large as the paper's cargo router: 8,448 clusters of 43 states with hidden steps."""
    clusters, size = 8448, 43
    old: Transitions = []
    for cluster in range(clusters):
        first = cluster * size
        for place in range(size):
            state, last = first + place, first + size - 1
            old.append((state, f"work{place}", min(state + 1, last)))
            old.append((state, f"poll{place}", chooser.randint(state - place // 8, last)))
        for n, action in enumerate(chooser.sample(range(30), 6 + cluster % 2)):
            target = (cluster + 1) % clusters if n == 0 else chooser.randrange(clusters)
            for exit_ in chooser.sample(range(size), 3 if n < 4 else 2):
                old.append((first + exit_, f"route{action}", target * size))
    write_aut(folder / "old.aut", old)
    added = [(chooser.randrange(clusters * size), "route_planned", 0) for _ in range(50)]
    write_aut(folder / "new.aut", old + added)
    return f"retest architecture {folder}/old.aut {folder}/new.aut --json"


def components(folder: Path) -> str:
    """A chain of buffers, each of which works on a parcel before it hands it on."""
    stages = 8
    for version in ("old", "new"):
        for n in range(stages):
            steps = [
                f"pass{n}",
                f"load{n}",
                f"route{n}",
                f"check{n}",
                f"pack{n}",
                f"pass{n + 1}",
            ]
            steps = steps if n < 2 else steps[:3] + steps[4:]
            cycle = [(a, step, (a + 1) % len(steps)) for a, step in enumerate(steps)]
            detour = [(2, "route_planned", 3)] if (version, n) == ("new", 5) else []
            write_aut(folder / f"{version}/stage{n}.aut", cycle + detour)
    return f"retest architecture {folder}/old {folder}/new --json"


def coverage(chooser: random.Random, folder: Path, tests: int) -> str:
    """Tests of a program with 100 files of 200 lines."""
    for test in range(tests):
        records = (
            f"SF:/build/f{file}.c\nFN:1,f{file}\n"
            + "".join(f"DA:{n},{chooser.getrandbits(1)}\n" for n in range(1, 201))
            + "end_of_record\n"
            for file in range(100)
        )
        write(folder / f"t{test}.info", "".join(records))
    hunk = "@@ -9,2 +9,2 @@\n     a();\n-    b();\n+    c();\n"
    write(folder / "change.diff", f"--- a/f7.c\n+++ b/f7.c\n{hunk}")
    return f"retest code {folder}/change.diff {folder}"
