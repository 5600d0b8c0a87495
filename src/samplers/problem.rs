//! A task in the variables of its reduced model, which is where `compact` and `stable` work.

use super::Task;
use super::construction::construct;
use super::open_rows::OpenRows;
use super::reduction::Reduction;
use super::search::{Interaction, Rules, Targets, Thresholds};
use crate::coverage::{Criterion, Demand, Witness};
use crate::model::{Lit, LiteralSet, Model};
use crate::sample::Sample;
use crate::solver::{self, Compatibility, Propagator, Solver};
use crate::support::bits::{BitMatrix, Bits, Matrix};
use crate::support::control::Control;
use crate::support::error::{ErrorKind, Locate, Result, bail};

/// Placing an interaction reads all rows, so a sample of more than these is slow to construct.
const QUICK_ROWS: usize = 4096;

/// With more features, even finding that out takes long, and pays only where solutions are hard to find.
const QUICK_FEATURES: usize = 8192;

pub(super) struct Problem<'a> {
    pub task: &'a Task<'a>,
    pub reduction: Reduction,
    /// What the task asks for, in the model's own variables.
    pub asked: Vec<Demand>,
    demands: Vec<Demand>,
    compatibility: Compatibility,
    /// Knows what probing has learned.
    pub propagator: Propagator,
    /// What the kept rows decide.
    pub kept: Vec<Vec<Lit>>,
    pub thresholds: Thresholds,
}

/// A complete sample of the reduced model, with a bit per variable.
pub(super) struct Draft {
    pub rows: BitMatrix,
    /// Rows, and the interactions for whose sake they were opened.
    pub seeds: Vec<(usize, Interaction)>,
    /// Knows all that the construction has learned.
    pub propagator: Propagator,
}

impl<'a> Problem<'a> {
    pub fn new(task: &'a Task<'a>, thresholds: Thresholds) -> Result<Self> {
        task.control.waiting_for("reducing the model", || Self::reduced(task, thresholds))
    }

    fn reduced(task: &'a Task<'a>, thresholds: Thresholds) -> Result<Self> {
        let asked = task.demands()?;
        let reduction = Reduction::of(task.model.cnf(), task.model.features().len());
        let reduction = reduction.ok_or_else(|| solver::unsatisfiable(task.model))?;
        let mut solver = Solver::new(&reduction.cnf);
        if solver.solve(&[]).is_none() {
            return Err(solver::unsatisfiable(task.model));
        }
        let mut kept = Vec::new();
        for row in task.kept {
            match reduction.reduce(row).filter(|literals| solver.solve(literals).is_some()) {
                Some(literals) => kept.push(literals),
                None => {
                    bail!(InvalidConfiguration, "kept row {} is no valid choice of counted features", kept.len() + 1)
                }
            }
        }
        let demands: Vec<Demand> = asked.iter().map(|demand| reduction.demand(demand)).collect();
        let strength = demands.iter().map(|demand| demand.strength).max().unwrap_or(0);
        let mut solver = Solver::new(&reduction.cnf);
        let compatibility =
            Compatibility::probe(&mut solver, reduction.features, strength).in_file(task.model.source())?;
        Ok(Self {
            task,
            demands,
            compatibility,
            propagator: solver.into_propagator(),
            reduction,
            asked,
            kept,
            thresholds,
        })
    }

    /// The kept rows as sets of literals.
    pub fn kept_rows(&self) -> Matrix<LiteralSet> {
        let width = 2 * self.reduction.cnf.variables();
        Matrix::from_rows(width, self.kept.iter().map(|row| LiteralSet::of(width, row.iter().copied())))
    }

    /// Fills in the `given` rows, which are satisfiable sets of literals, and adds rows until the
    /// sample is complete.
    pub fn construct(&self, given: Matrix<LiteralSet>, seed: u64, control: &Control) -> Result<Draft> {
        Ok(self.construct_within(usize::MAX, given, seed, control)?.expect("no sample has more rows"))
    }

    /// The same, unless it takes more than `max_rows`.
    pub fn construct_within(
        &self,
        max_rows: usize,
        given: Matrix<LiteralSet>,
        seed: u64,
        control: &Control,
    ) -> Result<Option<Draft>> {
        let mut open = OpenRows::new(Solver::with_propagator(&self.reduction.cnf, self.propagator.clone()), given);
        let rows = construct(&mut open, &self.compatibility, &self.demands, max_rows, seed, control)?;
        Ok(rows.map(|rows| Draft { seeds: open.seeds(&rows), propagator: open.solver.into_propagator(), rows }))
    }

    /// Rows of the reduced model as a sample of the task's.
    pub fn sample(&self, rows: &BitMatrix) -> Sample {
        Sample::new(self.task.model.features().clone(), self.reduction.expand(rows))
    }

    /// How much there is to search: the rows of a draft times the interactions, valid or not. Each
    /// strength beyond pairs makes a gap harder to close, and so counts fourfold.
    pub fn extent(&self, draft: &Draft) -> f64 {
        let weighted =
            |demand: &Demand| demand.tuples_of(demand.strength) * 4_f64.powi(demand.strength.max(2) as i32 - 2);
        draft.rows.height() as f64 * self.demands.iter().map(weighted).sum::<f64>()
    }

    pub fn rules<'r>(&'r self, propagator: &'r Propagator) -> Rules<'r> {
        Rules { cnf: &self.reduction.cnf, propagator, kept: &self.kept, thresholds: self.thresholds }
    }

    /// What a search from a draft has to keep covered.
    pub fn targets(&self, draft: &Draft) -> Targets {
        Targets::essential(&self.demands, self.reduction.features, &draft.rows, &draft.propagator)
    }

    /// Exclusive interactions of the reduced variables as interactions that the task asks for.
    pub fn witness(&self, interactions: &[Interaction]) -> Witness {
        let liftings: Vec<_> = self
            .asked
            .iter()
            .map(|demand| (demand.strength, self.reduction.representatives(demand.variables.iter().copied())))
            .collect();
        let lift = |interaction: &Interaction| {
            liftings.iter().filter(|(strength, _)| interaction.len() <= *strength).find_map(|(_, representatives)| {
                interaction
                    .iter()
                    .map(|lit| Some(representatives[lit.variable()].first()?.signed(lit.is_selected())))
                    .collect()
            })
        };
        let lifted: Vec<_> = interactions.iter().filter_map(lift).collect();
        Witness(if lifted.is_empty() { vec![Vec::new()] } else { lifted })
    }
}

/// A first pairwise sample, unless that needs so many rows that it is not quick.
pub(crate) fn quick_pairs(model: &Model, control: &Control) -> Result<Option<Sample>> {
    if model.features().len() > QUICK_FEATURES && !Solver::new(model.cnf()).has_weak_propagation() {
        return Ok(None);
    }
    let pairwise = Criterion::t_wise(2);
    let task = Task { control: control.clone(), ..Task::new(model, &pairwise) };
    let sample = Problem::new(&task, Thresholds::default()).and_then(|problem| {
        let draft = problem.construct_within(QUICK_ROWS, problem.kept_rows(), 0, control)?;
        Ok(draft.map(|draft| problem.sample(&draft.rows)))
    });
    match sample {
        Err(error) if matches!(error.kind(), ErrorKind::TooLarge | ErrorKind::OutOfMemory) => Ok(None),
        sample => sample,
    }
}
