//! Tables and figures in a paper.

use itertools::Itertools;

use crate::support::{Sandbox, in_repository, public_data};
use crate::{HISTORY, RUN, YASA, history, python};

#[test]
fn an_experiment_chooses_columns_labels_and_decimals() {
    let sandbox = history(3);
    let style = "[report]\nwidth = 300\nlabels = { yasa = 'YASA', mean_size = 'Rows' }\ndecimals = { stability = 1 }\n\
                 columns.stability = ['mean_size', 'sampler', 'stability']";
    let study = format!("{HISTORY}{YASA}{style}");
    sandbox.write("e.toml", &study).succeed(&RUN);
    let table = sandbox.read("out/tables/stability.md");
    let [header, _, row] = table.lines().skip(2).collect_array().unwrap();
    assert_eq!(header, "| Rows | sampler | stability |");
    assert_eq!(row.split_once(" | YASA | 0.").unwrap().1.len(), "5 |".len());
    let figure = sandbox.read("out/figures/h-size.svg");
    assert!(figure.contains("width=\"300pt\"") && figure.contains(">YASA<"));

    for (right, wrong, phrase) in [
        ("yasa = ", "yas = ", "did you mean `yasa`"),
        ("['mean_size'", "['meansize'", "did you mean `mean_size`"),
        ("columns.stability", "columns.samples", "choose one of stability"),
        ("stability = 1", "stability = 99", "at most 12"),
        ("300", "3", "in points"),
    ] {
        sandbox.write("e.toml", study.replace(right, wrong)).refuse(&RUN, &["e.toml", phrase]);
    }
}

#[test]
#[ignore = "needs the public data, pdflatex with acmart, and Python with pdfminer"]
fn all_tables_and_figures_fit_a_two_column_paper() {
    let sandbox = Sandbox::new();
    let measures = "[[measure]]\nname = 'prefix'\n[[measure]]\nname = 'faults'\ncount = 100\n";
    let monthly = std::fs::read_to_string(in_repository("experiments/pett-2021-monthly.toml")).unwrap();
    sandbox.write("monthly.toml", monthly + measures).succeed(&["run", "monthly.toml", "-o", "monthly"]);

    let models = [
        "APL",
        "PPU",
        "dell",
        "axTLS",
        "Violet",
        "BattleofTanks",
        "WaterlooGenerated",
        "soletta_2015-06-26_18-38-56",
        "uclibc_2020-12-24_11-54-53",
        "toybox_2020-12-06_00-02-46",
    ];
    let entries =
        models.map(|name| format!("[[model]]\npath = {:?}\n", public_data(&format!("benchmark/{name}.dimacs"))));
    let samplers = "[[sampler]]\nname = 'compact'\neffort = [0, 3]\n[[sampler]]\nname = ['chvatal', 'icpl', 'incling', 'yasa']\n\
                    [[sampler]]\nlabel = 'a-tool-with-a-long-name'\ncommand = ['false']\n";
    sandbox.write(
        "ten.toml",
        format!("repetitions = 2\nmemory_limit = '2 GiB'\n{}{samplers}{measures}", entries.concat()),
    );
    assert_eq!(sandbox.run(&["run", "ten.toml", "-o", "ten"]).code, Some(1));
    python(&sandbox, "paper.py", &["monthly", "ten"]);
}
