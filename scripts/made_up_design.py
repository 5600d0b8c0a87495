"""A large input for `sampline generate`."""

import random
from collections.abc import Iterator
from pathlib import Path

FEATURES = 40
CLASSES = 30
METHODS = 6


def classes(chooser: random.Random) -> Iterator[str]:
    yield "@startuml"
    for number in range(CLASSES):
        yield f"class C{number} {{\n+count : int\n+label : String"
        yield from (f"+m{method}(a : int, b : String)" for method in range(METHODS))
        yield f"+extra() <<Optional: F{chooser.randrange(FEATURES)}>>\n}}"
    yield "@enduml"


def catalog(chooser: random.Random) -> Iterator[str]:
    yield 'model = "model.uvl"\n[values]\nsize = [0, 1, 99]\nlevel = [1, 2]\ntext = ["", "abc"]'
    for number in range(CLASSES):
        optional = f"'this.label != null <<Optional: F{chooser.randrange(FEATURES)}>>'"
        for count, state in enumerate(["Idle", "Busy"]):
            yield f"[states.C{number}.{state}]\nholds = ['this.count == {count}', {optional}]"
            yield f"setup = ['this.count = {count}', 'this.label = \"x\"']"


def diagram(chooser: random.Random) -> Iterator[str]:
    """Three lifelines and seven messages, which depend on up to five features."""

    def call() -> str:
        return f"m{chooser.randrange(METHODS)}({chooser.choice(['size', 'level'])}, text)"

    yield "@startuml\nactor User"
    for name, number in zip("abc", chooser.sample(range(CLASSES), 3), strict=True):
        yield f'participant "{name}:C{number} [Idle]" as {name}'
    yield f"User -> a : {call()} [Busy, b: Busy]\na -> b : {call()} [Busy]\nb -> c : extra() [Busy]"
    yield f"User -> a : {call()} [Idle]\na -> c : {call()} [Idle]"
    yield f"User -> b : {call()} <<Optional: F{chooser.randrange(FEATURES)}>> [Idle]\nb -> c : {call()} [Busy]"
    yield "@enduml"


def write_design(chooser: random.Random, folder: Path, diagrams: int, products: int) -> None:
    names = [f"F{number}" for number in range(FEATURES)]
    rows = (",".join(chooser.choices("01", k=FEATURES)) for _ in range(products))
    files = {
        "model.uvl": [
            "features\n Root {abstract}\n  optional",
            *(f"   {name}" for name in names),
        ],
        "sample.csv": [",".join(names), *rows],
        "classes.puml": list(classes(chooser)),
        "design.toml": list(catalog(chooser)),
    }
    files |= {f"scenario-{number}.puml": list(diagram(chooser)) for number in range(diagrams)}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
