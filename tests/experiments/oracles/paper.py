"""Typesets every table and figure of some reports in ACM's template. Arguments: their folders."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pdfminer.high_level import extract_pages
from pdfminer.layout import LTChar

# Seven of TeX's points, in those of PDF.
LEAST_SIZE = 6.97


def floats(report: Path) -> Iterator[str]:
    for table in sorted(report.glob("tables/*.tex")):
        caption = table.read_text().splitlines()[1].removeprefix("% ")
        yield rf"\begin{{table}}{caption}\input{{{table}}}\end{{table}}"
    for figure in sorted(report.glob("figures/*.pdf")):
        kind = "figure*" if figure.stem.endswith("-wide") else "figure"
        yield rf"\begin{{{kind}}}\includegraphics{{{figure}}}\caption{{A figure}}\Description{{.}}\end{{{kind}}}"


def letters(item: Any) -> Iterator[LTChar]:
    if isinstance(item, LTChar):
        yield item
    elif hasattr(item, "__iter__"):
        for part in item:
            yield from letters(part)


items = [item for folder in sys.argv[1:] for item in floats(Path(folder))]
assert len(items) > 40, items
# LaTeX holds only so many floats at a time.
body = "\n".join(item + r"\clearpage" * (number % 16 == 15) for number, item in enumerate(items))
preamble = r"\documentclass[sigconf,nonacm]{acmart}\begin{document}\title{Results}\maketitle"
Path("paper.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
latex = subprocess.run(
    ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], capture_output=True, check=False
)
log = Path("paper.log").read_text(errors="replace")
assert latex.returncode == 0, log[-3000:]
complaints = [
    line for line in log.splitlines() if "Overfull" in line or "too large" in line or "pdfTeX warning" in line
]
assert not complaints, complaints

# A letter that runs upwards has its size as its width.
sizes = [
    (letter.size if abs(letter.matrix[0]) > abs(letter.matrix[1]) else letter.width, letter.get_text())
    for letter in letters(extract_pages("paper.pdf"))
]
smallest = min(sizes)
assert len(sizes) > 10_000 and smallest[0] >= LEAST_SIZE, smallest
