"""Recomputes our statistics with scipy. Arguments: a file of cases, and a result folder."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose
from pyarrow import csv, parquet
from scipy import stats

Row = dict[str, Any]


def close(ours: Any, theirs: Any) -> None:
    assert_allclose(ours, theirs, rtol=1e-7, atol=1e-300)


def interval(values: Any) -> Any:
    if np.ptp(values) == 0:
        return values[0], values[0]
    return stats.ttest_1samp(values, 0).confidence_interval(0.95)


def signed_rank(differences: Any) -> tuple[float, float]:
    kept = differences[differences != 0]
    ranks = stats.rankdata(abs(kept))
    method: Any = "exact"
    if len(kept) > 50:
        method = "approx"
    elif len(set(ranks)) < len(kept):
        # With ties, scipy is exact only by going through all signs.
        method = stats.PermutationMethod(n_resamples=2**14, random_state=0)
    p = stats.wilcoxon(kept, method=method).pvalue if len(kept) > 1 else 1.0
    return p, (ranks * np.sign(kept)).sum() / max(ranks.sum(), 1)


def check_test(p: float, effect: float, a12: float, a: Any, b: Any) -> None:
    differences = np.round(a - b, 12)
    their_p, their_effect = signed_rank(differences)
    kept = abs(differences[differences != 0])
    if 14 < len(kept) <= 50 and len(set(kept)) < len(kept):
        assert abs(p - their_p) < 0.02, (p, their_p)
    else:
        close(p, their_p)
    close(effect, their_effect)
    wins = stats.mannwhitneyu(np.round(a, 12), np.round(b, 12)).statistic
    close(a12, wins / len(a) / len(b))


def holm(family: list[float]) -> list[float]:
    """Straight from the definition, since scipy has no Holm correction."""
    scaled = {p: p * sum(other >= p for other in family) for p in family}
    return [min(1, max(v for q, v in scaled.items() if q <= p)) for p in family]


def table(name: str) -> list[Row]:
    rows: list[Row] = parquet.read_table(f"{sys.argv[2]}/{name}.parquet").to_pylist()
    options = csv.ConvertOptions(strings_can_be_null=True)
    as_csv = csv.read_csv(f"{sys.argv[2]}/{name}.csv", convert_options=options)
    assert rows and rows == as_csv.to_pylist(), name
    return rows


def means(rows: list[Row], sampler: str, unit: str, value: str) -> Any:
    groups = defaultdict(list)
    for row in rows:
        if row["sampler"] == sampler:
            groups[row[unit]].append(row[value])
    return np.array([np.mean(group) for group in groups.values()])


for case in json.loads(Path(sys.argv[1]).read_text()):
    a, b = np.array(case["a"]), np.array(case["b"])
    check_test(case["p"], case["effect"], case["a12"], a, b)
    close(case["interval"], interval(a - b))
    close(case["quartiles"], np.quantile(a, [0, 0.25, 0.5, 0.75, 1]))
    if len(a) <= 200:
        close(case["holm"], holm(case["family"]))

pairs, samples, comparisons = map(table, ["similarity", "samples", "comparisons"])
for row in table("stability"):
    steps = means(pairs, row["sampler"], "to", "similarity")
    repetitions = means(pairs, row["sampler"], "repetition", "similarity")
    close(row["stability"], steps.mean())
    close([row["ci_low"], row["ci_high"]], interval(steps))
    assert abs(row["sd"] - repetitions.std(ddof=1)) < 1e-12
for measure, rows, unit in [("similarity", pairs, "to"), ("size", samples, "version")]:
    family = [row for row in comparisons if row["measure"] == measure]
    assert len(family) == 3
    close([row["p_holm"] for row in family], holm([row["p"] for row in family]))
    for row in family:
        a, b = (means(rows, row[side], unit, measure) for side in "ab")
        assert row["n"] == len(a)
        check_test(row["p"], row["rank_biserial"], row["a12"], a, b)
        close([row["ci_low"], row["ci_high"]], interval(a - b))
