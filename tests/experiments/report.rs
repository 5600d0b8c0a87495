//! Tables, statistics, figures and the page.

use std::process::Command;

use itertools::Itertools;

use crate::support::{Sandbox, number};
use crate::{HISTORY, RUN, YASA, column, free_model, history, python};

const AWKWARD: &str = "=<script>alert(1)</script> a&b_c 5% |[x]";
const THREE: &str = "[[sampler]]\nname = [\"icpl\", \"yasa\", \"random\"]\n";

/// Results in which the history, a version, a sampler and a source have an awkward name.
fn awkward() -> Sandbox {
    let sandbox = history(2);
    sandbox.write("h/=<script>&_%.cnf", free_model(0..8));
    let published = format!("[[published]]\nsource = '{AWKWARD}'\nvalues = {{ '{AWKWARD}' = 0.5, absent = 1 }}\n");
    let odd = "[[sampler]]\nname = \"icpl\"\nlabel = \"[*]\\u0001\\n\\\\end{tabular}#$~^--\"\n";
    sandbox
        .write("e.toml", format!("{HISTORY}name = '{AWKWARD}'\n{YASA}label = '{AWKWARD}'\n{odd}{published}"))
        .succeed(&RUN);
    sandbox
}

#[test]
fn names_stay_text() {
    let sandbox = awkward();
    assert_eq!(column(&sandbox, "stability", "sampler")[0], format!("'{AWKWARD}"));
    assert!(column(&sandbox, "samples", "version").contains(&"'=<script>&_%".to_owned()));
    let latex = r"=\textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} a\&b\_c 5\% \textbar{}{[}x]";
    assert!(sandbox.read("out/tables/stability.tex").replace(r"\allowbreak{}", "").contains(latex));
    assert!(sandbox.read("out/tables/stability.md").contains(r"| =\<script\>alert(1)\</script\> a\&b\_c 5% \|\[x\] |"));
    let page = sandbox.read("out/report.html");
    assert!(
        !page.contains("<script")
            && page.contains("<td class=\"\">=&lt;script&gt;alert(1)&lt;/script&gt; a&amp;b_c 5% |[x]</td>")
    );

    let figures =
        std::fs::read_dir(sandbox.path("out/figures")).unwrap().map(|entry| entry.unwrap().path()).collect_vec();
    let figures = figures.into_iter().filter(|path| path.extension().unwrap() == "svg").collect_vec();
    assert_eq!(figures.len(), 8);
    for figure in figures {
        let text = std::fs::read_to_string(&figure).unwrap();
        let svg = roxmltree::Document::parse(&text).unwrap();
        assert!(
            svg.descendants()
                .any(|node| node.text().is_some_and(|text| text.starts_with("=<script>") && text.ends_with("|[x]"))),
            "{figure:?}"
        );
    }
}

#[test]
fn published_values_stand_beside_ours() {
    let sandbox = awkward();
    let ([ours, absent], stability) =
        (sandbox.table("out/published.csv").try_into().unwrap(), sandbox.table("out/stability.csv"));
    assert_eq!((&ours["ours"], number(&ours, "published")), (&stability[0]["stability"], 0.5));
    assert_eq!((&absent["ours"][..], &absent["note"][..]), ("", "the experiment has no such row"));
}

#[test]
fn the_noise_floor_is_what_an_unchanged_model_scores() {
    let (changed, unchanged) = (history(2), history(2));
    unchanged.write("h/v2.cnf", free_model(0..8));
    for sandbox in [&changed, &unchanged] {
        sandbox.write("e.toml", format!("repetitions = 3\nshuffle = [false, true]\n{HISTORY}{THREE}")).succeed(&RUN);
    }
    assert_eq!(column(&changed, "stability", "noise_floor"), column(&unchanged, "stability", "stability"));
    assert_eq!(column(&changed, "versions", "features_added"), ["", "1"]);
}

#[test]
fn a_report_replaces_all_of_the_one_before_and_nothing_else() {
    let sandbox = history(2);
    sandbox.write("out/figures/mine.svg", "").write("e.toml", format!("{HISTORY}{YASA}")).succeed(&RUN);
    sandbox.write("e.toml", format!("[[model]]\npath = \"h\"\n{YASA}")).succeed(&RUN);
    let exist = ["stability.csv", "figures/h-timeline.svg", "sizes.csv", "figures/mine.svg"]
        .map(|file| sandbox.path("out").join(file).exists());
    assert_eq!(exist, [false, false, true, true]);
    let provenance: serde_json::Value = serde_json::from_str(&sandbox.read("out/provenance.json")).unwrap();
    let hash = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(free_model(0..8).as_bytes()));
    assert_eq!(provenance["experiment"]["subjects"][0]["versions"][0]["file"], hash);
    assert_eq!(provenance["experiment"]["text"], sandbox.read("e.toml"));
    assert_eq!(provenance["runs"][0]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
#[ignore = "needs pdflatex with booktabs"]
fn the_latex_tables_compile() {
    let sandbox = awkward();
    let inputs = ["stability", "published", "comparisons", "times"]
        .map(|name| format!("\\input{{out/tables/{name}}}\n\n"))
        .concat();
    sandbox.write(
        "paper.tex",
        format!("\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{inputs}\\end{{document}}"),
    );
    let output = Command::new("pdflatex")
        .args(["-halt-on-error", "-interaction=nonstopmode", "paper"])
        .current_dir(sandbox.path(""))
        .output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
#[ignore = "needs Chromium, and Python with playwright"]
fn the_page_works_offline_in_a_browser_for_short_and_long_histories() {
    python(&awkward(), "page.py", &["out/report.html", AWKWARD]);
    for versions in [2, 3714] {
        let sandbox = Sandbox::new();
        (0..versions).for_each(|at| _ = sandbox.write(&format!("h/v{at}.cnf"), free_model(0..8 + at / 15 % 7)));
        sandbox.write("e.toml", format!("{HISTORY}{THREE}")).succeed(&RUN);
        assert!(sandbox.read("out/report.html").len() < 5_000_000);
        python(&sandbox, "page.py", &["out/report.html", "random"]);
    }
}

#[test]
fn a_report_replaces_only_its_own_files() {
    let sandbox = Sandbox::new();
    let model = crate::support::in_repository("data/body-comfort/v1.xml");
    for (study, sampler) in [("a", "yasa"), ("b", "icpl")] {
        let file = format!("{study}/study.toml");
        sandbox.write(&file, format!("[[model]]\npath = {model:?}\n[[sampler]]\nname = {sampler:?}"));
        sandbox.succeed(&["run", &file]);
    }
    assert_eq!(sandbox.table("a/results/study/samples.csv")[0]["sampler"], "yasa");

    for file in ["mine/samples.csv", "mine/provenance.json"] {
        sandbox.write(file, "mine").refuse(&["run", "a/study.toml", "-o", "mine"], &[file, "not written by Sampline"]);
        assert_eq!(sandbox.read(file), "mine");
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    sandbox.succeed(&["run", "a/study.toml", "-o", "mine"]);
}
