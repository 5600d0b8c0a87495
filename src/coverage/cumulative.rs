//! What the products that were tested so far cover, along the life of a product line.

use itertools::Itertools;

use super::criterion::ensure_supported;
use super::estimate::Draws;
use super::oracle::BATCH;
use super::row_index::RowIndex;
use super::scan::Survey;
use super::steps::{Basis, Firsts, Level, Product, Step};
use super::{Criterion, Demand, Judge};
use crate::model::{Lit, LiteralSet, Model, row_to_literals};
use crate::sample::{Sample, positions};
use crate::support::bits::{BitMatrix, Bits, Matrix, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use crate::support::text::excerpt;

/// Up to this strength, counts are always exact.
pub(crate) const ALWAYS_EXACT: usize = 3;

/// Above it, they are exact up to so many sets of literals.
const CHEAP_TO_COUNT: f64 = 2e7;

/// The products that were tested so far, and the coverage after each.
///
/// ```
/// use sampline::Control;
/// use sampline::coverage::{Criterion, Cumulative, Judge};
/// use sampline::model::{FeatureScope, Model};
/// use sampline::sample::Sample;
///
/// let model = Model::parse("c 1 A\nc 2 B\np cnf 2 0\n", "two.dimacs", FeatureScope::Concrete)?;
/// let tested = [("tested.csv".to_owned(), Sample::parse("A,B\n1,1\n1,0\n")?)];
/// let mut life = Cumulative::new(Criterion::t_wise(2));
/// life.add("v1", &Judge::new(model)?, &tested, &Control::default())?;
/// let pairs = |step: usize| life.steps()[step].levels[1].percent();
/// assert_eq!((pairs(0), pairs(1)), (25.0, 50.0));
/// # Ok::<(), sampline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cumulative {
    criterion: Criterion,
    is_exact: bool,
    seed: u64,
    /// The valid products of each version so far.
    tested: Vec<Sample>,
    steps: Vec<Step>,
}

impl Cumulative {
    /// What to tell readers of a [table](Self::table) with estimates.
    pub(crate) const ESTIMATE_NOTE: &str =
        "~ marks an estimate from valid interactions drawn at random, with its 95% confidence interval.";

    /// Follows each strength up to the criterion's, and each of its groups.
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, is_exact: false, seed: 0, tested: Vec::new(), steps: Vec::new() }
    }

    /// Never estimates, however long counting takes.
    #[must_use]
    pub fn exact(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Sets the source of the draws for estimates.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The steps so far, oldest first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The products so far that their own version allowed, as one sample for each version.
    pub fn tested(&self) -> &[Sample] {
        &self.tested
    }

    /// Gives the products so far the names that their features have in the next version.
    pub fn rename(&mut self, renamed: impl Fn(&Sample) -> Result<Sample>) -> Result<()> {
        self.tested = self.tested.iter().map(renamed).try_collect()?;
        Ok(())
    }

    /// Whether any coverage is an estimate.
    pub fn is_estimated(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.levels).any(|level| matches!(level.basis, Basis::Estimated { .. }))
    }

    /// Whether the steps span several versions.
    pub(crate) fn has_versions(&self) -> bool {
        self.tested.len() > 1
    }

    /// The title of each strength and group, with its level at each step whose version has it.
    pub(crate) fn series(&self) -> Vec<(String, Vec<Option<&Level>>)> {
        let kinds = self.steps.iter().flat_map(|step| &step.levels).unique_by(|level| (level.t, &level.group));
        let levels = |kind: &Level| {
            let is_alike = |level: &&Level| level.t == kind.t && level.group == kind.group;
            self.steps.iter().map(|step| step.levels.iter().find(is_alike)).collect()
        };
        kinds.map(|kind| (kind.title(), levels(kind))).collect()
    }

    /// A header and a row of text for each step. The last columns are the [series](Self::series).
    pub(crate) fn table(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let (series, hidden) = (self.series(), usize::from(!self.has_versions()));
        let row = |(at, step): (usize, &Step)| {
            let product = match &step.product {
                Some(Product { sample, row, valid: true }) => format!("{sample}, row {row}"),
                Some(Product { sample, row, valid: false }) => format!("{sample}, row {row} (invalid)"),
                None => "(carried over)".to_owned(),
            };
            let labels = [excerpt(&step.version), step.products.to_string(), excerpt(&product)];
            let levels = series.iter().map(|(_, levels)| levels[at].map_or_else(String::new, Level::to_string));
            labels.into_iter().skip(hidden).chain(levels).collect()
        };
        let labels = ["version", "tested", "product"].map(str::to_owned).into_iter().skip(hidden);
        let header = labels.chain(series.iter().map(|(title, _)| excerpt(title))).collect();
        (header, self.steps.iter().enumerate().map(row).collect())
    }

    /// Moves on to a version, and adds the products of its named samples in order.
    ///
    /// An earlier product keeps each interaction whose features the version still has by name and
    /// which is still valid, even if the product as a whole no longer is.
    pub fn add(&mut self, version: &str, judge: &Judge, samples: &[(String, Sample)], control: &Control) -> Result<()> {
        let (model, features) = (judge.model(), judge.model().features().len());
        let mut rows = carried(&self.tested, model);
        let (earlier, mut trusted) = (rows.height(), judge.completions(&rows));
        let (mut products, mut valid_rows) = (Vec::new(), BitMatrix::new(0, features));
        for (name, sample) in samples {
            let sample = sample.aligned_to(model).in_file(name)?;
            let invalid = judge.invalid_rows(&sample)?;
            for (row, configuration) in sample.rows().rows().enumerate() {
                let valid = invalid.binary_search(&row).is_err();
                let literals = if valid { row_to_literals(configuration, features) } else { SetBuf::default() };
                rows.push(&literals);
                if valid {
                    trusted.push(&literals);
                    valid_rows.push(configuration);
                }
                products.push(Some(Product { sample: name.clone(), row: row + 1, valid }));
            }
        }
        let (rows, trusted) = (RowIndex::new(rows), RowIndex::new(trusted));

        let before = self.steps.last().map(|step| step.products);
        let step = |(at, product)| Step {
            version: version.to_owned(),
            products: before.unwrap_or(0) + at,
            product,
            levels: Vec::new(),
        };
        let mut steps = [None].into_iter().chain(products).enumerate().map(step).collect_vec();
        for (t, group, demand) in self.measures(judge).in_file(model.source())? {
            let firsts = if self.is_exact || t <= ALWAYS_EXACT || demand.tuples_of(demand.strength) <= CHEAP_TO_COUNT {
                demand.ensure_countable().in_file(model.source())?;
                let survey = Survey { products: Some(&rows), ..judge.survey(&trusted, &demand) };
                let tally = judge.scan(survey, true, control)?;
                Firsts { by_row: tally.firsts, among: tally.covered + tally.uncovered, are_drawn: false }
            } else {
                judge.estimate(&rows, &trusted, &demand, Draws::for_an_estimate(self.seed), control)?
            };
            for (step, (coverage, mut basis)) in steps.iter_mut().zip(firsts.running().skip(earlier)) {
                if let (None, Basis::Exact { new_interactions, .. }) = (&step.product, &mut basis) {
                    *new_interactions = 0;
                }
                step.levels.push(Level { t, group: group.clone(), coverage, basis });
            }
        }
        // Before the first product there is nothing to carry over.
        self.steps.extend(steps.into_iter().skip(usize::from(before.is_none())));
        self.tested.push(Sample::new(model.features().clone(), valid_rows));
        Ok(())
    }

    /// What is measured in a version. A group has those of its features that the version has.
    fn measures(&self, judge: &Judge) -> Result<Vec<(usize, Option<String>, Demand)>> {
        let model = judge.model();
        let criterion = self.criterion.within(model);
        let demands = criterion.demands_of_any_size(model)?;
        let plain = (1..=criterion.strength).map(|t| (t, None, Demand::new(0..model.features().len(), t)));
        let groups = criterion.groups.into_iter().zip(demands.into_iter().skip(1));
        Ok(plain.chain(groups.map(|(group, demand)| (group.strength, Some(group.name), demand))).collect())
    }
}

/// The rows of samples as sets of a model's literals. They say nothing of features that they lack.
pub(super) fn carried(samples: &[Sample], model: &Model) -> Matrix<LiteralSet> {
    let features = model.features().len();
    let mut rows = Matrix::new(0, 2 * features);
    for sample in samples.iter().filter(|sample| sample.size() > 0) {
        let columns = positions(model.features(), sample.features());
        let shared = columns.iter().positions(Option::is_some);
        let known = LiteralSet::of(2 * features, shared.flat_map(Lit::both));
        for row in sample.rows().select_columns(columns.iter().map(|column| column.unwrap_or(0))).rows() {
            let mut literals = row_to_literals(row, features);
            literals.intersect(&known);
            rows.push(&literals);
        }
    }
    rows
}

impl Judge {
    /// The share of the valid interactions of `strength` features that the first valid row of a sample covers,
    /// the first two, and so on. With `draws`, it is the share of some that are drawn at random.
    pub fn coverage_by_prefix(
        &self,
        sample: &Sample,
        strength: usize,
        draws: Option<Draws>,
        control: &Control,
    ) -> Result<Vec<f64>> {
        ensure_supported(strength)?;
        let ((rows, _), demand) = (self.valid_rows(sample)?, Demand::new(0..self.model.features().len(), strength));
        let firsts = match draws {
            Some(draws) => self.estimate(&rows, &rows, &demand, draws, control)?,
            None => {
                let among = self.measure(sample, &Criterion::t_wise(strength), 0, control)?.valid_interactions;
                let tally =
                    self.scan(Survey { products: Some(&rows), ..self.survey(&rows, &demand) }, false, control)?;
                Firsts { by_row: tally.firsts, among, are_drawn: false }
            }
        };
        Ok(firsts.running().skip(1).map(|(coverage, _)| coverage).collect())
    }

    /// A valid configuration for each of some sets of literals that has one.
    fn completions(&self, rows: &Matrix<LiteralSet>) -> Matrix<LiteralSet> {
        let (mut oracle, batches) = (self.oracle(), rows.rows().chunks(BATCH));
        Matrix::from_rows(
            rows.width(),
            batches.into_iter().flat_map(|batch| oracle.solve_batch(batch, |_| 0)).flatten(),
        )
    }
}
