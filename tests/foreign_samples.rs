//! Samples as FeatureIDE and ddnnife save them.

mod support;

use itertools::Itertools;
use sampline::ErrorKind::{Malformed, Mismatch, Partial};
use sampline::model::{FeatureScope, Model};
use sampline::sample::{PartialSample, Sample};
use support::Sandbox;

const BIKE: &str = "\
features
  Bike {abstract}
    optional
      Bell
      Lights {abstract}
        mandatory
          Lamp
      Rack
";

fn configuration(features: &[(&str, &str)]) -> String {
    let lines = features.iter().map(|(name, how)| format!("<feature name=\"{name}\" manual=\"{how}\"/>\n"));
    format!("<configuration>\n{}</configuration>\n", { lines }.join(""))
}

#[test]
fn featureide_builds_what_is_selected_and_what_follows() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bike.uvl", BIKE)
        .write("saved/a.xml", configuration(&[("Bike", "selected"), ("Bell", "selected"), ("Lamp", "undefined")]))
        .write("saved/b.xml", configuration(&[("Lights", "selected")]));
    let read = |more: &[&str]| sandbox.succeed(&[&["convert", "saved"], more].concat()).stdout;
    assert_eq!(read(&["--model", "bike.uvl"]), "Bell,Lamp,Rack\n1,0,0\n0,1,0\n");
    assert_eq!(
        read(&["--model", "bike.uvl", "--features", "all"]),
        "Bike,Bell,Lights,Lamp,Rack\n1,1,0,0,0\n1,0,1,1,0\n"
    );
    assert_eq!(read(&[]), "Bike,Bell,Lamp,Lights\n1,1,0,0\n0,0,0,1\n");

    // As a row to keep, it is still open to choice.
    let partial = PartialSample::read_as(sandbox.path("saved/a.xml"), None, None).unwrap();
    assert_eq!(partial.decided(0).collect_vec(), [("Bike", true), ("Bell", true)]);

    sandbox
        .write("saved/b.xml", configuration(&[("Lights", "selected"), ("Lamp", "unselected"), ("Rakc", "selected")]));
    sandbox.refuse(&["check", "bike.uvl", "saved"], &["`Rakc`"]);
}

#[test]
fn rows_of_literals_count_variables_as_the_model_file_does() {
    let model = Model::parse("c 1 A\nc 2$ helper\nc 3 B\np cnf 3 0\n", "m", FeatureScope::All).unwrap();
    let read = |text| Sample::parse_as(text, None, Some(&model));
    for text in ["1 2 -3\n-1 -2 3", "0,1 2 -3\r\n1,-1 -2 3\r\n", "-3 1 0\n\n3 -1 0\n", "1 0 -3\n-1 0 3\n"] {
        assert_eq!(read(text), Sample::parse("A,B\n1,0\n0,1\n"), "{text}");
    }
    for (last, kind) in [("1 2", Partial), ("1 3 4", Mismatch), ("1 3 -1", Malformed), ("1 x", Malformed)] {
        let error = Sample::parse_as(&format!("1 3\n1 -3\n{last}\n"), None, Some(&model)).unwrap_err();
        assert_eq!((error.kind(), error.line()), (kind, Some(3)), "{error}");
    }
    assert_eq!(Sample::parse("1\t2\t3\n1\t0\t1\n").unwrap().selected(0).collect_vec(), ["1", "3"]);
}

#[test]
fn rows_of_literals_replace_their_like_and_no_other_numbers_or_names() {
    let sandbox = Sandbox::new();
    let draw = ["sample", "m.dimacs", "--to", "literals", "-o", "out.txt"];
    sandbox.write("m.dimacs", "p cnf 2 2\n1 0\n-2 0\n");
    for _ in 0..2 {
        sandbox.succeed(&draw);
        assert_eq!(sandbox.read("out.txt"), "1 -2\n");
    }
    for theirs in ["10 20\n30 40\n", "Product,A,B\nShed,1,0\n"] {
        sandbox.write("out.txt", theirs).refuse(&draw, &["out.txt"]);
        assert_eq!(sandbox.read("out.txt"), theirs);
    }
}
