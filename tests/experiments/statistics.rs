//! The statistics equal scipy's, and find no difference where there is none.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use sampline::Control;
use sampline::experiment::{Experiment, Host, ResultFolder};
use sampline::report::Report;
use sampline::report::statistics::{
    friedman, holm, margin_of_error, quartiles, rank_sum, ranks, signed_rank, spearman, spearman_p, superiority,
};

use crate::support::Sandbox;
use crate::{HISTORY, RUN, column, history, python};

const LEVEL: f64 = 0.05;
const EXPERIMENTS: usize = 40;

/// Runs experiments in which ten copies of a sampler differ only in seed. Returns the share of the comparisons
/// that are significant by themselves, and the share of the families in which one is after the correction.
fn false_alarms(sampler: &str, keys: impl Fn(usize) -> String, is_tested: fn(&str) -> bool) -> (f64, f64) {
    let (mut single, mut by_family) = (Vec::new(), Vec::new());
    for experiment in 0..EXPERIMENTS {
        let (sandbox, control, seeds) =
            (Sandbox::new(), Control::default(), (10 * experiment..).take(10).collect_vec());
        let copies = format!("[[sampler]]\n{sampler}\nseed = {seeds:?}");
        sandbox.write("e.toml", format!("noise_floor = false\nclassify = false\n{}\n{copies}", keys(experiment)));
        let folder = ResultFolder::open(&sandbox.path("out")).unwrap();
        Experiment::read(&sandbox.path("e.toml"), Host::default(), &control)
            .unwrap()
            .run(&folder, None, &control)
            .unwrap();
        let results = folder.results(&control).unwrap();
        let report = Report::new(&results).unwrap();
        let frame = &report.tables().iter().find(|table| table.name == "comparisons").unwrap().frame;
        let [history, measure] = ["history", "measure"].map(|name| frame[name].str().unwrap().iter().flatten());
        let [p, p_holm] = ["p", "p_holm"].map(|name| frame[name].f64().unwrap().iter().flatten());
        let rows = history
            .zip(measure)
            .zip(p.zip(p_holm))
            .filter(|((history, measure), _)| is_tested(history) && *measure != "seconds");
        for family in rows.into_group_map().into_values() {
            single.extend(family.iter().map(|&(p, _)| p < LEVEL));
            by_family.push(family.iter().any(|&(_, p_holm)| p_holm < LEVEL));
        }
    }
    assert!(single.len() >= 45 * EXPERIMENTS);
    let share = |alarms: Vec<bool>| alarms.iter().filter(|&&it| it).count() as f64 / alarms.len() as f64;
    let shares = (share(single), share(by_family));
    println!("{sampler}, {:?}: {shares:?}", keys(0));
    shares
}

fn generated(experiment: usize, versions: usize) -> String {
    format!(
        "[[generated]]\nmodel_seed = {experiment}\ninitial_features = 30\nversions = {versions}\nedit = 'refactoring'\nrate = 0.01"
    )
}

#[track_caller]
fn assert_near_the_level((single, by_family): (f64, f64)) {
    assert!((0.4 * LEVEL..1.5 * LEVEL).contains(&single) && by_family <= 2.0 * LEVEL, "{single}, {by_family}");
}

#[test]
fn copies_with_a_seed_for_each_version_differ_as_often_as_the_level_allows() {
    assert_near_the_level(false_alarms("name = 'yasa'", |experiment| generated(experiment, 40), |_| true));
}

#[test]
fn so_do_copies_with_one_seed_for_a_history() {
    let keys = |experiment| format!("reseed = 'repetition'\nrepetitions = 10\n{}", generated(experiment, 5));
    assert_near_the_level(false_alarms("name = 'yasa'", keys, |_| true));
    let once = |experiment| format!("reseed = 'repetition'\n{}", generated(experiment, 20));
    assert_eq!(false_alarms("name = 'yasa'", once, |_| true), (0.0, 0.0));
}

#[test]
fn so_do_copies_on_a_set_of_systems() {
    for reseed in ["version", "repetition"] {
        let keys = |experiment: usize| {
            let seeds = (20 * experiment..).take(12).collect_vec();
            format!("reseed = '{reseed}'\n[[generated]]\nmodel_seed = {seeds:?}\ninitial_features = 30\nversions = 2")
        };
        assert_near_the_level(false_alarms("name = 'yasa'", keys, |history| history == "all histories"));
    }
}

#[test]
fn the_unit_is_the_repetition_where_versions_hang_together() {
    let sandbox = history(8);
    let units = |keys: &str, samplers: &str| {
        sandbox.write("e.toml", format!("{keys}\n{HISTORY}[[sampler]]\nname = {samplers}")).succeed(&RUN);
        column(&sandbox, "comparisons", "unit")
            .iter()
            .zip(column(&sandbox, "comparisons", "n"))
            .map(|(unit, n)| format!("{n} {unit}"))
            .join(", ")
    };
    assert_eq!(units("repetitions = 3", "['icpl', 'random']"), "4 step, 8 model");
    assert_eq!(units("repetitions = 3\nreseed = 'repetition'", "['icpl', 'random']"), "3 repetition, 3 repetition");
    assert_eq!(units("repetitions = 3", "['stable', 'random']"), "3 repetition, 3 repetition");
    assert_eq!(column(&sandbox, "comparisons", "test"), ["rank-sum"; 2]);
    // One value stands against the repetitions of the other sampler.
    units("repetitions = 3\nreseed = 'repetition'", "['icpl', 'random']");
    assert_eq!(column(&sandbox, "comparisons", "test"), ["signed-rank"; 2]);
    // Identical repetitions are no evidence.
    for repetitions in ["", "repetitions = 10"] {
        assert_eq!(units(repetitions, "['icpl', 'chvatal']"), "1 repetition, 1 repetition");
        assert_eq!(
            [column(&sandbox, "comparisons", "p"), column(&sandbox, "stability", "ci_low")],
            [["1.0"; 2], [""; 2]]
        );
    }
}

#[test]
fn only_the_last_bits_of_a_value_make_no_difference() {
    assert_eq!(
        ranks(&[7e300, 6e300, f64::INFINITY, 7e-15, 6e-15, -1.0, 0.1 + 0.2, 0.3]),
        [7.0, 6.0, 8.0, 3.0, 2.0, 1.0, 4.5, 4.5]
    );
}

#[test]
#[ignore = "needs Python with scipy and pyarrow"]
fn statistics_agree_with_scipy() {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    let case = |(count, levels): (usize, u32)| {
        let [a, b, c] = [0, levels / 8, 0]
            .map(|shift| (0..count).map(|_| f64::from(shift + random.random_range(0..levels))).collect_vec());
        let pairs = a.iter().copied().zip(b.iter().copied()).collect_vec();
        let differences = pairs.iter().map(|(a, b)| a - b).collect_vec();
        let (test, p) =
            (signed_rank(&differences), a.iter().map(|value| (value / f64::from(levels)).powi(4)).collect_vec());
        serde_json::json!({
            "a": a, "b": b, "c": c, "p": test.p, "effect": test.effect, "a12": superiority(&a, &b),
            "quartiles": quartiles(&a), "margin": margin_of_error(&differences), "family": p, "holm": holm(&p),
            "rank_sum": rank_sum(&a, &b).p, "spearman": [spearman(&pairs), spearman_p(&pairs)],
            "friedman": friedman(&(0..count).map(|at| vec![a[at], b[at], c[at]]).collect_vec()),
        })
    };
    let cases = itertools::iproduct!([3, 5, 8, 12, 25, 30, 50, 51, 200, 4000], [8, 1 << 30]).map(case).collect_vec();
    let sandbox = Sandbox::new();
    sandbox.write("cases.json", serde_json::to_string(&cases).unwrap());
    let histories = "[[generated]]\nmodel_seed = [1, 2, 3, 4, 5, 6, 7]\ninitial_features = 30\nversions = 14";
    let samplers = "[[sampler]]\nname = ['yasa', 'random']\n[[sampler]]\nname = 'stable'\neffort = 0";
    sandbox.write("e.toml", format!("repetitions = 4\n{histories}\n{samplers}")).succeed(&RUN);
    python(&sandbox, "check_statistics.py", &["cases.json", "out"]);
}
