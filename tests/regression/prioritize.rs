//! `sampline prioritize` on small product lines.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use sampline::Control;
use sampline::regression::prioritize::{Analysis, Job, Technique};
use sampline::regression::product_line::{Architectures, ProductLine};
use serde_json::{Value, json};

use crate::support::{Sandbox, seeded};
use crate::{edit, with_example, words};

fn prioritize(sandbox: &Sandbox, options: &str) -> Value {
    sandbox.succeed(&words(&format!("prioritize examples/lighting --json {options}"))).json()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-12, "{found} is not {expected}");
}

#[test]
fn products_keep_the_names_that_their_sample_gives_them() {
    let sandbox = with_example("lighting");
    let names = |sample: &str| {
        let products = prioritize(&sandbox, &format!("--sample {sample}"))["products"].clone();
        products.as_array().unwrap().iter().map(|product| product["product"].as_str().unwrap()).join(" ")
    };
    let table = |corner: &str, first: &str, second: &str| {
        sandbox.write("s.csv", format!("{corner},Timer,MotionSensor,SoftLight\n{first},0,0,0\n{second},1,1,0\n"))
    };
    for corner in ["Configuration", "Product", "name", ""] {
        table(corner, "Shed", "Porch");
        assert_eq!(names("s.csv"), "Shed Porch", "{corner}");
    }
    sandbox.succeed(&words("convert s.csv --to featureide-xml -o saved"));
    assert_eq!(names("saved"), "P1 P2");
    sandbox.shell("cd saved; mv 00001.xml Attic.xml; mv 00002.xml Cellar.xml");
    assert_eq!(names("saved"), "Attic Cellar");
    sandbox.write("down.csv", "Feature\\Product;Shed;Porch;\nTimer;-;X;\nMotionSensor;-;X;\nSoftLight;-;-;\n");
    assert_eq!(names("down.csv"), "Shed Porch");
    table("", "0", "1");
    assert_eq!(names("s.csv"), "P1 P2");
    table("Product", "Shed", "Shed")
        .refuse(&words("prioritize examples/lighting --sample s.csv"), &["s.csv:3", "`Shed`"]);
}

#[test]
fn the_rows_of_a_sample_are_products() {
    let sandbox = with_example("lighting");
    sandbox.succeed(&words("sample examples/lighting/lighting.uvl -o sample.csv"));
    let products = prioritize(&sandbox, "--sample sample.csv")["products"].clone();
    assert_eq!(products.as_array().unwrap().len(), sandbox.table("sample.csv").len());

    sandbox.write("own.csv", "clock,motion-sensor,SoftLight\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n");
    sandbox.refuse(&words("prioritize examples/lighting --sample own.csv"), &["own.csv", "`Timer`"]);
    sandbox.write("names.csv", "feature,in the sample\nTimer,clock\n");
    assert_eq!(
        prioritize(&sandbox, "--sample own.csv --names names.csv")["mean_apcc"],
        prioritize(&sandbox, "")["mean_apcc"]
    );
}

#[test]
fn a_second_suite_in_the_folder_can_be_excluded() {
    let sandbox = with_example("lighting");
    let alone = prioritize(&sandbox, "");
    sandbox.write("examples/lighting/tests/original/button.dmsc", "Testcase Old { }");
    sandbox.refuse(&words("prioritize examples/lighting"), &["two tests are called `button`"]);
    assert_eq!(prioritize(&sandbox, "--exclude */original"), alone);
    let warned =
        sandbox.succeed(&words("prioritize examples/lighting --exclude */original --exclude */orignal")).stderr;
    assert!(warned.contains("warning: the `exclude` pattern `*/orignal` matches no file"), "{warned}");
    assert!(!warned.contains("*/original"), "{warned}");
}

#[test]
fn tests_are_classified_and_scored() {
    let found = prioritize(&with_example("lighting"), "--faults examples/lighting/faults.csv");
    let keys = found["mean_apcc"].as_object().unwrap().keys().sorted().join(" ");
    assert_eq!(keys, "cb cb-db db old-cb old-sb random sb sb-db unordered");
    let stairs = &found["products"][2];
    let retests = ["button", "light_off", "light_on"];
    assert_eq!(stairs["tests"], json!({"new": ["timeout"], "retest": retests, "reusable": [], "obsolete": ["motion"]}));
    // By name, the five tests of Hall first detect the three faults at positions 2, 5 and 4.
    assert_near(&found["products"][3]["apfd"]["unordered"], 1.0 - 11.0 / 15.0 + 0.1);
}

#[test]
fn a_priority_is_the_sum_of_its_explained_parts_under_any_factors() {
    let sandbox = with_example("lighting");
    let priority = |options: &str| {
        prioritize(&sandbox, &format!("--product Stairs --explain light_on {options}"))["priority"].clone()
    };
    // The lamp has 1 of 2 inputs and of 2 outputs fresh, two earlier products, and 2 of 5 parts fresh.
    let lamp = 0.5 + 2.0 * 0.5 + 3.0 * 2.0 / 3.0 + 5.0 * 0.4;
    let factors = "--alpha 1 --beta 2 --gamma 3 --zeta 5 --lambda 7 --mu 11 --old-alpha 2 --old-beta 4 --old-gamma 6";
    assert_near(&priority(&format!("{factors} --technique cb")), lamp / 2.0);
    assert_near(&priority(&format!("{factors} --technique sb")), (2.0 * lamp + 7.0 * 0.5 + 11.0 * 0.5) / 3.0);
    assert_near(&priority(&format!("{factors} --technique old-cb")), 7.0 / 2.0);
    assert_near(&priority(&format!("{factors} --technique old-sb")), 2.0 * 7.0 / 3.0);
    sandbox.refuse(&words("prioritize examples/lighting --mu -1"), &["`mu`", "between 0"]);
    sandbox.refuse(&words("prioritize examples/lighting --product Stair"), &["did you mean `Stairs`"]);
}

/// Example 4 of the paper: two fresh transitions take `b`, and one enables an old one that sends `a`.
#[test]
fn influence_follows_internal_events_and_stops_at_inputs() {
    let step = |from: usize, to: usize, trigger: &str, sent: &str| {
        let state = |number| format!("//@cores.0/@bsms.0/@states.{number}");
        let events = format!("<trigger name='{trigger}'/><broadcast name='{sent}'/>");
        format!("<transitions source='{}' target='{}'>{events}</transitions>", state(from), state(to))
    };
    let old = [step(1, 2, "inner", "a"), step(1, 0, "never", "d"), step(2, 0, "c", "d")].concat();
    let fresh = [step(0, 1, "b", "inner"), step(2, 2, "b", "other")].concat();
    let machines = format!(
        r#"<r><cores><bsms name="M"><states/><states/><states/>{old}</bsms></cores>
        <deltas name="D" applyTo="//@cores.0/@bsms.0"><when><feature href="name='F'"/></when><addPart>{fresh}</addPart></deltas></r>"#
    );
    let sandbox = Sandbox::new();
    let connectors = "k(C,a,a,ENV) l(ENV,b,b,C) m(ENV,c,c,C) n(C,d,d,ENV)";
    sandbox
        .write("x.darx", format!("architecture X {{ components {{ C {{ }} }} connectors {{ {connectors} }} }}"))
        .write("x.deltastatemachine", machines)
        .write("x.mcsm", "Mapping X { component C { bsm M } }")
        .write("t.dmsc", "Testcase T { ENV -> b -> C  C -> a -> ENV  C -> d -> ENV }")
        .write("sample.csv", "F\n0\n1\n");
    let found = sandbox.succeed(&words("prioritize . --sample sample.csv --product P2 --explain t --json")).json();
    let weights = found["messages"].as_array().unwrap().iter().map(|it| json!([it["direct"], it["indirect"]]));
    assert_eq!(json!(weights.collect_vec()), json!([[0.5, 0.0], [0.0, 1.0], [0.0, 0.0]]));
}

#[test]
fn deltas_apply_by_their_condition_and_after_those_they_name() {
    let text = "architecture X { deltas {
        Late after Early when 'A OR Big B AND NOT (C OR A)' { removecomponent { Old } addcomponent { New { } } }
        Early when 'NOT NOT A' { addcomponent { Old { } } } } }";
    let file = Architectures::parse(text).unwrap();
    let components = |features: &[&str]| file.derive(&features.iter().map(|&name| name.into()).collect()).components;
    assert_eq!([&["A", "C"][..], &["Big B"]].map(components), [["New"], ["New"]].map(BTreeSet::from));
    assert!(components(&["Big B", "C"]).is_empty());
}

#[test]
fn fault_matrices_read_alike_however_they_were_saved() {
    let sandbox = with_example("lighting");
    let clean = prioritize(&sandbox, "--faults examples/lighting/faults.csv")["mean_apfd"].clone();
    sandbox.write("saved.csv", "\u{feff}Faults, 2026\r\n\r\nF1; Test;F2;F3;Notes;\r\nx;light_on;0.0;;flaky\r\nX;light_off;;\r\n;;;\r\nTRUE;motion;0;1\r\n;timeout;1;\r\n");
    assert_eq!(prioritize(&sandbox, "--faults saved.csv")["mean_apfd"], clean);
    sandbox.write("own.csv", "product,test,F\nPorch,light_on,1\n");
    let found = prioritize(&sandbox, "--faults own.csv");
    assert_near(&found["products"][1]["apfd"]["unordered"], 1.0 / 6.0);
    assert!(found["products"][2]["apfd"]["unordered"].is_null());
}

#[test]
fn malformed_input_names_its_file_and_line() {
    for (file, old, new, message) in [
        ("lighting.darx", "wire(Switch,", "wire(Switch", "darx:6: expected `,`"),
        ("lighting.darx", "'Timer'", "'Timer AND'", "darx:10: the condition lacks the name"),
        ("lighting.darx", "'Timer'", "'Timer", "darx:10: the quote is not closed"),
        ("lighting.darx", "DTimer when", "DTimer after DSensr when", "darx:10: there is no delta `DSensr` (did you"),
        ("lighting.darx", "DTimer when", "DTimer after DTimer when", "darx:10: `after` goes round in a circle"),
        ("lighting.darx", "{ light }", "{ lite }", "darx:20: `DDimmer` removes the connector `lite`"),
        ("tests/motion.dmsc", "toggle -> Lamp", "toggle Lamp", "motion.dmsc:3: expected `->`"),
        ("tests/motion.dmsc", "}", "", "motion.dmsc:1: the `{` is not closed"),
        ("lighting.mcsm", "LampControl", "LampControls", "mcsm:2: there is no state machine"),
        ("lighting.deltastatemachine", "[name='on']", "[name='no']", "machine:7: `target` leads to no `<states>`"),
        ("lighting.deltastatemachine", "<when>", "<when operator='OR'>", "machine:16: a condition can only require"),
        ("lighting.configmanagement", "Porch", "Basic", "management:6: there are two products `Basic`"),
        ("faults.csv", "motion,1", "motion,2", "faults.csv:5: `stuck relay` must be 0 or 1"),
        ("faults.csv", "motion", "notion", "faults.csv:5: there is no test `notion`"),
    ] {
        let sandbox = with_example("lighting");
        edit(&sandbox, &format!("examples/lighting/{file}"), old, new);
        sandbox.refuse(&words("prioritize examples/lighting --faults examples/lighting/faults.csv"), &[message]);
    }
}

/// The order that takes the best test again and again, each time scoring all from scratch.
fn greedily(mut pool: Vec<usize>, score: impl Fn(usize, &[usize]) -> f64) -> Vec<usize> {
    let mut order = Vec::new();
    while !pool.is_empty() {
        let best = pool.iter().map(|&test| score(test, &order)).fold(0.0, f64::max);
        order.push(pool.remove(pool.iter().position(|&test| score(test, &order) >= best - 1e-9).unwrap()));
    }
    order
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn orders_follow_their_definitions(tests in prop::collection::vec(prop::collection::btree_set(0..150usize, 0..40), 1..30)) {
        let connectors = (0..150).map(|n| format!("k{n}(ENV, s{n}, s{n}, C{})", n % 3)).join(" ");
        let chart = |(number, test): (usize, &BTreeSet<usize>)| {
            format!("Testcase {number:02} {{ {} }}", test.iter().map(|n| format!("ENV -> s{n} -> C{}", n % 3)).join(" "))
        };
        let sandbox = Sandbox::new();
        let core = format!("components {{ C0 {{}} C1 {{}} C2 {{}} }} connectors {{ {connectors} }}");
        sandbox
            .write("x.darx", format!("architecture X {{ {core} deltas {{ D when 'F' {{ addconnector {{ k(C0, s, s, ENV) }} }} }} }}"))
            .write("t.dmsc", tests.iter().enumerate().map(chart).join("\n") + "Testcase misfit { ENV -> none -> ENV }")
            .write("x.configmanagement", r#"<r><configs name="A"/><configs name="B"><features href="name='F'"/></configs></r>"#);
        let (line, control) = (ProductLine::read(sandbox.path("")).unwrap(), Control::default());
        let analysis = Analysis::of(&line, &control).unwrap();
        let order = |technique| {
            let record = analysis.run_on(1, &Job::new(technique), None, &control).unwrap();
            record.order.iter().map(|name| name[2..].parse::<usize>().unwrap()).collect_vec()
        };

        let jaccard = |a: &BTreeSet<usize>, b: &BTreeSet<usize>| (a ^ b).len() as f64 / (a | b).len().max(1) as f64;
        let distance = |test: usize, before: &[usize]| {
            before.iter().map(|&other| jaccard(&tests[test], &tests[other])).sum::<f64>() / before.len().max(1) as f64
        };
        // Only C0 changes: its one output is fresh, and so is its combination after one product.
        let targets = |test: usize| tests[test].iter().filter(|&n| n % 3 == 0);
        let priority = |test: usize| (0.2 + 0.2 / 2.0) * targets(test).count() as f64 / tests[test].len().max(1) as f64;
        let all = (0..tests.len()).collect_vec();
        let (retests, others): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&test| priority(test) > 0.0);
        let gain = |test, before: &[usize]| targets(test).filter(|n| !before.iter().any(|&it| tests[it].contains(n))).count() as f64;

        prop_assert_eq!(order(Technique::Db), greedily(all.clone(), distance));
        prop_assert_eq!(order(Technique::Sb), greedily(all.clone(), |test, _| priority(test)));
        prop_assert_eq!(order(Technique::SbDb), [greedily(retests, |test, before| priority(test) + distance(test, before)), others].concat());
        prop_assert_eq!(order(Technique::Greedy), greedily(all.clone(), gain));
        prop_assert_eq!(order(Technique::Random).into_iter().sorted().collect_vec(), all);
    }
}
