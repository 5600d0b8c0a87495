//! Delta-oriented test prioritization, after Lachmann et al. (FOSD 2016).
//!
//! The products of a [`ProductLine`] are tested one after the other. An [`Analysis`] finds what is
//! fresh in each. A [`Job`] then orders the tests that each product inherits, so that those come
//! first which touch what was never tested.
//!
//! ```
//! use sampline::Control;
//! use sampline::regression::prioritize::{Analysis, Job, Technique};
//! use sampline::regression::product_line::ProductLine;
//!
//! let (line, control) = (ProductLine::read("examples/lighting")?, Control::default());
//! let records = Analysis::of(&line, &control)?.run(&Job::new(Technique::SbDb), None, &control)?;
//! assert_eq!(records[3].order[0], "timeout");
//! # Ok::<(), sampline::Error>(())
//! ```

mod explain;
mod faults;
mod novelty;
mod order;
mod score;
mod settings;
mod suite;

use itertools::{Itertools, izip};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use explain::{Explanation, WeighedComponent, WeighedMessage};
pub use faults::Faults;
pub use novelty::Shares;
pub use settings::{Factors, Technique};

use super::Status;
use super::product_line::ProductLine;
use crate::support::bits::{self, Bits};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;
use crate::support::text::some_of;
use novelty::{Novelty, Seen};
use score::Reach;
use suite::Suite;

/// Rises whenever a job's records change for the same input, so that stored ones are made again.
pub(crate) const REVISION: u32 = 1;

/// One way to order the tests of every product.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The technique.
    pub technique: Technique,
    /// The factors in its formulas.
    pub factors: Factors,
    /// Decides the order of [`Technique::Random`], but not its scores, which are means over all orders.
    pub seed: u64,
}

impl Job {
    /// A technique with the factors of the paper.
    pub fn new(technique: Technique) -> Self {
        Self { technique, factors: Factors::default(), seed: 0 }
    }
}

/// The result of a job for one product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The name of the product.
    pub product: String,
    /// Its tests by status.
    pub counts: Counts,
    /// The tests that it inherits, in the order in which to run them.
    pub order: Vec<String>,
    /// The average percentage of changes covered, if the product has targets.
    pub apcc: Option<f64>,
    /// The average percentage of faults detected, if an inherited test detects any.
    pub apfd: Option<f64>,
}

/// The tests of a product by status. No technique or factor changes these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Those that fit for the first time.
    pub new: usize,
    /// Those that it inherits, retests included.
    pub reusable: usize,
    /// Those that it inherits and that meet a change.
    pub retest: usize,
    /// Those that only fitted earlier products.
    pub obsolete: usize,
    /// The connectors of changed components that an inherited test has: what APCC counts.
    pub targets: usize,
}

/// What is fresh in each product of a product line, and what that means for each test.
pub struct Analysis<'a> {
    line: &'a ProductLine,
    suite: Suite<'a>,
    steps: Vec<Step<'a>>,
}

/// One product in the sequence.
struct Step<'a> {
    novelty: Novelty<'a>,
    /// For each test that fitted so far.
    statuses: Vec<Option<Status>>,
    /// A set of messages.
    targets: Vec<u64>,
}

struct Ranking {
    order: Vec<usize>,
    /// Of all tests.
    priorities: Vec<f64>,
}

impl<'a> Analysis<'a> {
    /// Derives the products in turn, and compares each with those before it.
    pub fn of(line: &'a ProductLine, control: &Control) -> Result<Self> {
        if line.products().is_empty() {
            bail!("there are no products; add a `.configmanagement` file, or give a sample");
        }
        let suite = Suite::new(line.tests());
        let (mut seen, mut fitted) = (Seen::default(), vec![false; suite.tests.len()]);
        let mut steps = Vec::new();
        for product in line.products() {
            control.checkpoint("deriving products", steps.len(), line.products().len())?;
            let architecture = line.architecture(product);
            let novelty = seen.meet(&architecture, &line.behaviors(product));
            let carried = suite.carried(&architecture);
            // With all factors positive, this priority is positive if that of any technique can be.
            let priorities = suite.priorities(&novelty, Technique::Sb, &Factors::default());
            let mut inherited = bits::empty(suite.messages.len());
            let mut statuses = Vec::with_capacity(suite.tests.len());
            for (test, fitted, priority) in izip!(&suite.tests, &mut fitted, priorities) {
                let fits = test.messages.iter().all(|&message| carried[message]);
                statuses.push(match (*fitted, fits) {
                    (false, false) => None,
                    (false, true) => Some(Status::New),
                    (true, false) => Some(Status::Obsolete),
                    (true, true) => {
                        test.messages.iter().for_each(|&message| inherited.add(message));
                        Some(if priority > 0.0 { Status::Retest } else { Status::Reusable })
                    }
                });
                *fitted |= fits;
            }
            let is_target = |&number: &usize| {
                let message = suite.messages[number];
                [&message.sender, &message.receiver].iter().any(|end| novelty.components.contains_key(end.as_str()))
                    && architecture.connectors.contains(message)
            };
            let targets = bits::set_of(suite.messages.len(), inherited.ones().filter(is_target));
            steps.push(Step { novelty, statuses, targets });
        }
        Ok(Self { line, suite, steps })
    }

    /// What looks wrong in the product line, though it can be used as it is.
    pub fn warnings(&self) -> Vec<String> {
        let last = self.steps.last().map_or(&[][..], |step| &step.statuses);
        let misfits = izip!(self.line.tests(), last).filter(|(_, status)| status.is_none());
        let misfits = misfits.map(|(test, _)| &test.name).collect_vec();
        let mut warnings = self.line.warnings();
        warnings.extend((!misfits.is_empty()).then(|| format!("these tests fit no product: {}", some_of(&misfits))));
        warnings
    }

    /// The names of the tests that have a status in a [`product`](Self::product).
    pub fn tests_with(&self, product: usize, status: Status) -> Vec<&'a str> {
        let tests = izip!(self.line.tests(), &self.steps[product].statuses);
        tests.filter(|(_, own)| **own == Some(status)).map(|(test, _)| test.name.as_str()).collect()
    }

    /// Orders and scores the tests of every product.
    pub fn run(&self, job: &Job, faults: Option<&Faults>, control: &Control) -> Result<Vec<Record>> {
        (0..self.steps.len()).into_par_iter().map(|product| self.run_on(product, job, faults, control)).collect()
    }

    /// Orders and scores the tests of one [`product`](Self::product).
    pub fn run_on(&self, product: usize, job: &Job, faults: Option<&Faults>, control: &Control) -> Result<Record> {
        let (step, order) = (&self.steps[product], self.rank(product, job, control)?.order);
        let score =
            |reach: Reach| if job.technique == Technique::Random { reach.expected_score() } else { reach.score() };
        let targets =
            |&test: &usize| self.suite.tests[test].messages.iter().copied().filter(|&id| step.targets.has(id));
        let count = |status| step.statuses.iter().filter(|&&own| own == Some(status)).count();
        Ok(Record {
            product: self.line.products()[product].name.clone(),
            counts: Counts {
                new: count(Status::New),
                reusable: order.len(),
                retest: count(Status::Retest),
                obsolete: count(Status::Obsolete),
                targets: step.targets.count(),
            },
            apcc: score(Reach::of(order.iter().map(targets))),
            apfd: faults
                .and_then(|faults| score(Reach::of(order.iter().map(|&test| faults.detected_by(product, test))))),
            order: order.iter().map(|&test| self.line.tests()[test].name.clone()).collect(),
        })
    }

    fn rank(&self, product: usize, job: &Job, control: &Control) -> Result<Ranking> {
        job.factors.check()?;
        let (step, tests) = (&self.steps[product], &self.suite.tests);
        let priorities = self.suite.priorities(&step.novelty, job.technique, &job.factors);
        let mut inherited =
            step.statuses.iter().positions(|status| status.is_some_and(Status::is_inherited)).collect_vec();
        let order = match job.technique {
            Technique::Unordered => inherited,
            Technique::Random => {
                inherited.shuffle(&mut seed::random(seed::derive(job.seed, &[&self.line.products()[product].name])));
                inherited
            }
            Technique::Db => order::by_dissimilarity(&inherited, tests, &priorities, 1.0, control)?,
            Technique::Greedy => order::by_new_targets(&inherited, tests, step.targets.clone()),
            weighted => {
                let (retests, others): (Vec<_>, _) = inherited.into_iter().partition(|&test| priorities[test] > 0.0);
                let retests = match weighted {
                    Technique::CbDb | Technique::SbDb => {
                        order::by_dissimilarity(&retests, tests, &priorities, job.factors.dissimilarity, control)?
                    }
                    _ => order::by_priority(retests, &priorities),
                };
                [retests, others].concat()
            }
        };
        Ok(Ranking { order, priorities })
    }
}

/// A share, which is 0 if there is nothing to share.
fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
