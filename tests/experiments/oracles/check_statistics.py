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
    assert_allclose(ours, theirs, rtol=1e-7, atol=1e-13 if np.ndim(ours) else 1e-300)


def margin(values: Any) -> Any:
    if np.ptp(values) == 0:
        return 0
    return stats.ttest_1samp(values, 0).confidence_interval(0.95).high - np.mean(values)


def rank_sum(a: Any, b: Any) -> Any:
    """With ties, scipy is exact only by going through all splits, which takes long for many values."""
    a, b = np.round(a, 12), np.round(b, 12)
    if len(a) > 25:
        return stats.mannwhitneyu(a, b, method="asymptotic", use_continuity=False).pvalue
    if len({*a, *b}) == 2 * len(a):
        return stats.mannwhitneyu(a, b, method="exact").pvalue
    all_splits = stats.PermutationMethod(n_resamples=2**14)
    return stats.mannwhitneyu(a, b, method=all_splits).pvalue if len(a) <= 8 else None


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


def where(rows: list[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def means(rows: list[Row], unit: str, value: str, **wanted: Any) -> Any:
    groups = defaultdict(list)
    for row in where(rows, **wanted):
        groups[row[unit]].append(row[value])
    return np.array([np.mean(group) for group in groups.values()])


for case in json.loads(Path(sys.argv[1]).read_text()):
    a, b = np.array(case["a"]), np.array(case["b"])
    check_test(case["p"], case["effect"], case["a12"], a, b)
    close(case["margin"], margin(a - b))
    close(case["quartiles"], np.quantile(a, [0, 0.25, 0.5, 0.75, 1]))
    if (their_p := rank_sum(a, b)) is not None:
        close(case["rank_sum"], their_p)
    close(case["spearman"], stats.spearmanr(a, b))
    close(case["friedman"], stats.friedmanchisquare(a, b, case["c"]).pvalue)
    if len(a) <= 200:
        close(case["holm"], holm(case["family"]))

pairs, samples, comparisons, versions = map(table, ["similarity", "samples", "comparisons", "versions"])
for row in table("stability"):
    own = where(pairs, sampler=row["sampler"], model_seed=row["model_seed"])
    steps, repetitions = (means(own, unit, "similarity") for unit in ["to", "repetition"])
    reach = margin(repetitions if row["sampler"] == "stable" else steps[::2])
    close([row["stability"], row["sd"]], [steps.mean(), repetitions.std(ddof=1)])
    close([row["ci_low"], row["ci_high"]], [steps.mean() - reach, min(1, steps.mean() + reach)])

for row in where(table("correlations"), changed="clauses"):
    steps = np.round(means(pairs, "to", "similarity", sampler=row["sampler"], model_seed=row["model_seed"]), 12)
    changed = [version["clauses_changed"] for version in where(versions, model_seed=row["model_seed"])[1:]]
    theirs = stats.spearmanr(changed, steps).statistic, stats.spearmanr(changed[::2], steps[::2]).pvalue
    close(np.array([row["spearman"], row["p"]], dtype=float), theirs)

for measure, rows, place in [("similarity", pairs, "to"), ("size", samples, "version")]:
    for seed in [*range(1, 8), None]:
        family = where(comparisons, measure=measure, model_seed=seed)
        assert [row["unit"] == "repetition" for row in family] == [False, bool(seed), bool(seed)]
        close([row["p_holm"] for row in family], holm([row["p"] for row in family]))
        for row in family:
            unit = {"history": "model_seed", "repetition": "repetition"}.get(row["unit"], place)
            own = where(rows, model_seed=seed) if seed else rows
            a, b = (means(own, unit, measure, sampler_key=row[side]) for side in "ab")
            difference = np.mean(a - b)
            a, b = (a[::2], b[::2]) if row["unit"] == "step" else (a, b)
            assert row["n"] == len(a)
            close([row["ci_low"], row["ci_high"]], difference + np.array([-1, 1]) * margin(a - b))
            if row["test"] == "rank-sum":
                close(row["p"], rank_sum(a, b))
            else:
                check_test(row["p"], row["rank_biserial"], row["a12"], a, b)

    ranking = where(table("ranking"), measure=measure)
    values = np.round([means(rows, "model_seed", measure, sampler=row["sampler"]) for row in ranking], 12)
    costs = 1 / values if measure == "similarity" else values
    close([row["mean_rank"] for row in ranking], stats.rankdata(costs, axis=0).mean(axis=1))
    close([row["ratio"] for row in ranking], stats.gmean(costs / costs.min(axis=0), axis=1))
    close(ranking[0]["friedman_p"], stats.friedmanchisquare(*costs).pvalue)
