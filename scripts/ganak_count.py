#!/usr/bin/env python3
"""Prints, as JSON, Ganak's count of a DIMACS file over its named variables, and the CPU seconds of counting alone."""

import json
import sys
import time
from pathlib import Path

import pyganak  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> None:
    counter, named = pyganak.Counter(), []
    for words in map(str.split, Path(sys.argv[1]).read_text().splitlines()):
        if words[:1] == ["c"]:
            named.append(int(words[1]))
        elif words[:1] == ["p"]:
            counter.new_vars(int(words[2]))
        elif words:
            counter.add_clause([int(word) for word in words[:-1]])
    counter.set_sampling_set(named)
    start = time.process_time()
    count = counter.count()
    print(json.dumps({"count": str(count), "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main()
