//! `sampline prioritize`.

use std::path::PathBuf;

use crate::cli::choices::one_of;
use crate::model::{FeatureScope, Model};
use crate::regression::Status;
use crate::regression::prioritize::{Analysis, Counts, Explanation, Factors, Faults, Job, Record, Technique};
use crate::regression::product_line::{FeatureNames, ProductLine};
use itertools::{Itertools, chain};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::cli::Verdict;
use crate::cli::output::{emit, print, print_json, say};
use crate::support::average::mean;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, error};
use crate::support::text::aligned;

/// The best technique of the paper among those that look at changes.
const RECOMMENDED: Technique = Technique::SbDb;

const BASELINE_NOTE: &str = "greedy is a baseline that optimizes the very metric APCC";

/// Order the tests of each product so that those of untested changes run first
#[derive(clap::Args)]
pub struct Prioritize {
    /// The folder with the architecture (.darx), the tests (.dmsc), and perhaps state machines and products
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Leave out what matches this pattern: files or folders in DIR, such as '*/original'
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,

    /// The techniques to compare [default: all; with --product, sb-db]
    #[arg(long, value_parser = one_of::<Technique>(), value_delimiter = ',', ignore_case = true)]
    technique: Vec<Technique>,

    /// List the tests of this product in the order in which to run them
    #[arg(long, value_name = "NAME")]
    product: Option<String>,

    /// Say why this test ranks where it does in the product
    #[arg(long, value_name = "TEST", requires = "product")]
    explain: Option<String>,

    /// The products: the configurations of a sample, under their names or as P1, P2 and so on
    #[arg(long, value_name = "FILE")]
    sample: Option<PathBuf>,

    /// The model of the samples, for formats that do not list the features
    #[arg(long, value_name = "FILE", requires = "sample")]
    model: Option<PathBuf>,

    /// A table with the deltas' names under `feature`, and the sample's in the next column
    #[arg(long, value_name = "FILE", requires = "sample")]
    names: Option<PathBuf>,

    /// A fault matrix, for APFD: a column `test`, perhaps `product`, and one of 0 and 1 per fault
    #[arg(long, value_name = "FILE")]
    faults: Option<PathBuf>,

    /// The source of all random choices: the order of `random`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    factors: Factors,
}

/// The records of each technique, for the same products.
struct Comparison(Vec<(Technique, Vec<Record>)>);

type Metric = fn(&Record) -> Option<f64>;
const APCC: Metric = |record| record.apcc;
const APFD: Metric = |record| record.apfd;

impl Prioritize {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        self.factors.check()?;
        let line = self.read()?;
        let faults = self.faults.as_ref().map(|path| Faults::read(path, &line)).transpose()?;
        let analysis = Analysis::of(&line, control).in_file(&self.folder)?;
        analysis.warnings().iter().for_each(|warning| say!("warning: {warning}"));

        let product = self.product.as_ref().map(|name| analysis.product(name)).transpose()?;
        let techniques = match (&self.technique[..], product) {
            ([], None) => chain(Technique::PUBLISHED, [Technique::Greedy]).collect(),
            ([], Some(_)) => vec![RECOMMENDED],
            ([_, _, ..], Some(_)) => return Err(error!(BadRequest, "`--product` takes one technique at a time")),
            (chosen, _) => chosen.iter().copied().unique().collect_vec(),
        };
        let job = |technique| Job { technique, factors: self.factors, seed: self.seed };
        if let (Some(product), Some(test)) = (product, &self.explain) {
            let explanation = analysis.explain(product, test, &job(techniques[0]), control)?;
            if self.json { print_json(&explanation) } else { print(explained(test, techniques[0], &explanation)) }?;
            return Ok(Verdict::Passed);
        }

        let products = product.map_or(0..line.products().len(), |product| product..product + 1);
        let run = |technique| {
            let record = |product| analysis.run_on(product, &job(technique), faults.as_ref(), control);
            Ok((technique, products.clone().into_par_iter().map(record).collect::<Result<_>>()?))
        };
        let comparison = Comparison(techniques.into_par_iter().map(run).collect::<Result<_>>()?);
        match product {
            _ if self.json => print_json(&self.as_json(&comparison, &analysis, products.start)),
            Some(product) => list(&analysis, product, &comparison.0[0].1[0]),
            None => self.print_scores(&comparison),
        }?;
        Ok(Verdict::Passed)
    }

    fn read(&self) -> Result<ProductLine> {
        let line = ProductLine::read_without(&self.folder, &self.exclude)?;
        let Some(path) = &self.sample else { return Ok(line) };
        let model = self.model.as_ref().map(|path| Model::read(path, FeatureScope::Concrete)).transpose()?;
        let names = self.names.as_deref().map(FeatureNames::read).transpose()?;
        line.with_sample_at(path, model.as_ref(), &names.unwrap_or_default())
    }

    fn print_scores(&self, comparison: &Comparison) -> Result<()> {
        print(format_args!("APCC\n{}", comparison.table(APCC)))?;
        if self.faults.is_some() {
            print(format_args!("\nAPFD\n{}", comparison.table(APFD)))?;
        }
        if comparison.baseline().is_some() {
            say!("note: {BASELINE_NOTE}");
        }
        Ok(())
    }

    fn as_json(&self, comparison: &Comparison, analysis: &Analysis, first_product: usize) -> Value {
        let product = |(place, record): (usize, &Record)| {
            let statuses = [Status::New, Status::Retest, Status::Reusable, Status::Obsolete];
            let tests =
                statuses.map(|status| (status.to_string(), json!(analysis.tests_with(first_product + place, status))));
            json!({
                "product": record.product,
                "counts": record.counts,
                "tests": Map::from_iter(tests),
                "order": comparison.by_technique(|records| json!(records[place].order)),
                "apcc": comparison.by_technique(|records| json!(records[place].apcc)),
                "apfd": self.faults.as_ref().map(|_| comparison.by_technique(|records| json!(records[place].apfd))),
            })
        };
        let means = |metric| comparison.by_technique(|records| json!(mean(records.iter().map(metric))));
        let mut mean_apcc = means(APCC);
        // The baseline stands apart, since it does not compete fairly under this metric.
        let baseline = mean_apcc.remove(&Technique::Greedy.to_string());
        json!({
            "factors": self.factors,
            "mean_apcc": mean_apcc,
            "baseline": baseline.map(|apcc| json!({ "technique": Technique::Greedy, "mean_apcc": apcc, "note": BASELINE_NOTE })),
            "mean_apfd": self.faults.as_ref().map(|_| means(APFD)),
            "products": comparison.0[0].1.iter().enumerate().map(product).collect_vec(),
        })
    }
}

impl Comparison {
    fn baseline(&self) -> Option<&[Record]> {
        self.0.iter().find(|(technique, _)| *technique == Technique::Greedy).map(|(_, records)| &records[..])
    }

    fn by_technique(&self, value: impl Fn(&[Record]) -> Value) -> Map<String, Value> {
        self.0.iter().map(|(technique, records)| (technique.to_string(), value(records))).collect()
    }

    fn table(&self, metric: Metric) -> String {
        let titles = ["product", "new", "reusable", "retest", "obsolete", "targets"].map(String::from);
        let header = chain(titles, self.0.iter().map(|(technique, _)| technique.to_string())).collect_vec();
        let shown = |score: Option<f64>| score.map_or("-".into(), decimal);
        let rows = self.0[0].1.iter().enumerate().map(|(place, record)| {
            let Counts { new, reusable, retest, obsolete, targets } = record.counts;
            let counts = [new, reusable, retest, obsolete, targets].map(|count| count.to_string());
            let scores = self.0.iter().map(|(_, records)| shown(metric(&records[place])));
            chain!([record.product.clone()], counts, scores).collect()
        });
        let means = self.0.iter().map(|(_, records)| shown(mean(records.iter().map(metric))));
        let means = chain(["mean", "", "", "", "", ""].map(String::from), means).collect_vec();
        aligned(header, chain(rows, [means]), |column| column > 0)
    }
}

fn decimal(number: f64) -> String {
    format!("{number:.3}")
}

/// Prints a test and its status per line. New tests come first, since they have never run.
fn list(analysis: &Analysis, product: usize, record: &Record) -> Result<()> {
    let retests = analysis.tests_with(product, Status::Retest);
    emit(None, |out| {
        for test in analysis.tests_with(product, Status::New) {
            writeln!(out, "{test}\t{}", Status::New)?;
        }
        for test in &record.order {
            let is_retest = retests.binary_search(&test.as_str()).is_ok();
            writeln!(out, "{test}\t{}", if is_retest { Status::Retest } else { Status::Reusable })?;
        }
        Ok(())
    })
}

fn explained(test: &str, technique: Technique, explanation: &Explanation) -> String {
    let Explanation { status, position, priority, distance, components, messages } = explanation;
    let standing = match (status, position) {
        (Some(status), Some(position)) => {
            format!("{status}, at position {position} of the inherited tests under {technique}")
        }
        (Some(Status::New), None) => "new, so it runs before the inherited tests".into(),
        (Some(status), None) => format!("{status}: the product lacks a connector for it"),
        (None, _) => "fits neither this product nor an earlier one".into(),
    };
    let mean_weight = |parts| format!("priority {priority:.3}: the mean weight of its {parts}");
    let rule = match technique {
        Technique::OldCb | Technique::Cb | Technique::CbDb => mean_weight("components"),
        Technique::OldSb | Technique::Sb | Technique::SbDb => mean_weight("messages"),
        Technique::Random => "the order is shuffled".into(),
        Technique::Unordered => "the order is by name".into(),
        Technique::Db => "the order is by distance alone".into(),
        Technique::Greedy => "the order is by the changes that a test covers first".into(),
    };
    let distance = distance.map(|distance| format!("\ndistance {distance:.3}: the mean to the tests before it"));
    let components = components.iter().map(|component| {
        let fresh = component.fresh;
        let figures = [fresh.incoming, fresh.outgoing, fresh.combination, fresh.behavior, component.weight];
        chain([component.name.to_owned()], figures.map(decimal))
    });
    let messages = messages.iter().map(|step| {
        let note = if step.covers_first {
            "covers a change first"
        } else if step.fits {
            ""
        } else {
            "has no connector"
        };
        let figures = [step.direct, step.indirect, step.weight].map(decimal);
        chain!([step.message.to_string(), step.count.to_string()], figures, [note.into()])
    });
    format!(
        "{test}: {standing}\n{rule}{}\n\n{}\n\n{}",
        distance.unwrap_or_default(),
        aligned(
            ["component", "incoming", "outgoing", "combination", "behavior", "weight"],
            components,
            |column| column > 0
        ),
        aligned(["message", "times", "direct", "indirect", "weight", ""], messages, |column| column > 0),
    )
}
