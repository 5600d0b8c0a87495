//! `stable`: yesterday's configurations, changed only where the model forces it.
//!
//! The earlier rows are carried over by name and mended. What is missing goes into the cells of
//! new features and into new rows. Then `compact`'s search, with a price on every flip, edits the
//! old rows until the new ones are not needed.

mod carrying;
mod tuning;

use std::num::NonZeroUsize;

use itertools::Itertools;

use super::compact::{Budget, BudgetMeter, Compact, Shrinking, checked_limit, unit_of_effort};
use super::problem::{Draft, Problem};
use super::search::{Anchors, Search, Thresholds};
use super::{Configurable, Outcome, Sampler, Task};
use crate::model::Lit;
use crate::sample::{Sample, positions};
use crate::stability::compare;
use crate::support::bits::{BitMatrix, Bits, Row, RowSet};
use crate::support::error::{Result, bail};
use tuning::{
    DEFAULT_EFFORT, DEFAULT_SLACK, ESTIMATING_EFFORT, EXPECTED_GROWTH, FIRST_EFFORT_FACTOR, LEAST_SLACK_SHARE,
    MAX_EDITED_CELLS, MAX_SURPLUS, WORK_PER_CELL,
};

/// The sampler that follows a model through time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stable {
    /// How many spare rows to put up with. The unit is the square root of what the model needs, or 6%
    /// of it if that is more: one row of few costs much more similarity than one of many.
    pub slack: f64,
    /// How long to try editing before a row is added, in the units of [`Budget::Effort`].
    pub effort: u32,
    /// The most configurations. If a complete sample needs more, the carried rows cover what they can.
    pub limit: Option<usize>,
}

impl Default for Stable {
    fn default() -> Self {
        Self { slack: DEFAULT_SLACK, effort: DEFAULT_EFFORT, limit: None }
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// How many spare rows to put up with; more makes samples larger but steadier [default: 2]
    slack: Option<f64>,
    /// How long to try editing before a row is added, in steps [default: 3]
    effort: Option<u32>,
    /// The most configurations that the sample may have
    limit: Option<NonZeroUsize>,
}

impl Configurable for Stable {
    type Settings = Settings;

    fn configured(settings: Settings) -> Result<Self> {
        Ok(Self {
            slack: checked_slack(settings.slack.unwrap_or(DEFAULT_SLACK))?,
            effort: settings.effort.unwrap_or(DEFAULT_EFFORT),
            limit: settings.limit.map(NonZeroUsize::get),
        })
    }
}

impl Sampler for Stable {
    fn revision(&self) -> u32 {
        3
    }

    fn promises_coverage(&self) -> bool {
        self.limit.is_none()
    }

    fn follows_history(&self) -> bool {
        true
    }

    fn keeps_rows(&self) -> bool {
        true
    }

    fn is_quick(&self) -> bool {
        self.effort == 0
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        self.sample_with(task, Thresholds::default())
    }
}

impl Stable {
    pub(super) fn sample_with(&self, task: &Task, thresholds: Thresholds) -> Result<Outcome> {
        let slack = checked_slack(self.slack)?;
        let Some(earlier) = task.earlier else {
            let first = self.compact(self.full_effort()).sample_with(task, thresholds)?;
            let settled = self.sample_with(&Task { earlier: Some(&first.sample), ..task.clone() }, thresholds)?;
            return Ok(Outcome { witness: first.witness, ..settled });
        };
        let limit = checked_limit(self.limit, task)?;
        let problem = Problem::new(task, thresholds)?;
        let anchors = carrying::anchors(&problem, earlier);
        let carried = anchors.values.height();
        let carry_all = || -> Result<_> {
            let draft = carrying::draft(&problem, &anchors)?;
            Ok((self.edit(&problem, &draft, &anchors, carried)?, draft))
        };
        let most_for = |needed: usize| {
            let needed = needed as f64;
            limit.min((needed + slack * needed.sqrt().max(needed * LEAST_SLACK_SHARE)) as usize)
        };
        // A fresh sample that is too large to search only grows, so its start may show that all rows can stay.
        let expected = carried + carried / EXPECTED_GROWTH;
        let enough = (0..expected).find(|&needed| most_for(needed) >= expected).filter(|_| limit >= expected);
        let enough =
            enough.map_or(usize::MAX, |enough| enough.max(thresholds.max_cells / problem.reduction.features.max(1)));
        let estimate = |enough| fresh_rows(&problem, enough, ESTIMATING_EFFORT, |_, _| false);
        let (fresh, carried_over) = rayon::join(|| estimate(enough), carry_all);
        let (mut rows, draft) = carried_over?;
        let fresh = match fresh? {
            Some(fresh) => fresh,
            None if rows.height() <= expected => return Ok(problem.sample(&rows).into()),
            None => estimate(usize::MAX)?.expect("no sample has more rows"),
        };
        let most = most_for(fresh.height());
        if carried > most.saturating_mul(MAX_SURPLUS) {
            let first = anchors.first(most * MAX_SURPLUS);
            rows = self.edit(&problem, &carrying::draft(&problem, &first)?, &first, most)?;
        } else if carried > most {
            rows = self.edit(&problem, &draft, &anchors, most)?;
        }
        Ok(if rows.height() <= most {
            problem.sample(&rows)
        } else if fresh.height() <= limit {
            in_order_of(earlier, &problem.sample(&fresh), task)?
        } else {
            self.within_limit(
                &problem,
                limit,
                earlier,
                &problem.sample(&draft.rows.select_rows(0..carried.min(limit))),
            )?
        }
        .into())
    }

    /// The effort of a search that has nothing to build on.
    fn full_effort(&self) -> u32 {
        self.effort.saturating_mul(FIRST_EFFORT_FACTOR)
    }

    fn compact(&self, effort: u32) -> Compact {
        Compact { budget: Budget::Effort(effort), limit: self.limit, explore: false }
    }

    /// The step when the limit is below the estimate of what the model needs: a complete sample if
    /// a full search finds one, and else the `mended` rows with as much more as fits.
    fn within_limit(&self, problem: &Problem, limit: usize, earlier: &Sample, mended: &Sample) -> Result<Sample> {
        let task = problem.task;
        let searched =
            fresh_rows(problem, usize::MAX, self.full_effort(), |size, bound| size <= limit || bound > limit)?;
        if let Some(searched) = searched.filter(|searched| searched.height() <= limit) {
            return in_order_of(earlier, &problem.sample(&searched), task);
        }
        let known = positions(mended.features(), earlier.features()).iter().positions(Option::is_some).collect_vec();
        let pin = |(place, row): (usize, &Row)| {
            let old_values = known.iter().map(|&feature| Lit::new(feature, row.has(feature)));
            old_values.chain(task.kept.get(place).into_iter().flatten().copied()).collect()
        };
        let kept: Vec<Vec<Lit>> = mended.rows().rows().enumerate().map(pin).collect();
        // Only the cells of new features and of new rows are left to search.
        let free = 1.0 - (mended.size() * known.len()) as f64 / (limit * mended.features().len()) as f64;
        let effort = (free * f64::from(self.full_effort())).ceil() as u32;
        Ok(self.compact(effort).sample(&Task { kept: &kept, ..task.clone() })?.sample)
    }

    /// Drops the rows that the draft added, and then any until only `target` are left, as far as edits allow.
    fn edit(&self, problem: &Problem, draft: &Draft, anchors: &Anchors, target: usize) -> Result<BitMatrix> {
        let (task, carried) = (problem.task, anchors.values.height());
        let cells = draft.rows.height() * problem.reduction.features;
        let is_untouched = || (0..carried).all(|row| anchors.departures(row, &draft.rows[row]).is_empty());
        if (draft.rows.height() <= target && is_untouched()) || cells > MAX_EDITED_CELLS {
            return Ok(draft.rows.clone());
        }
        let (rules, searching) = (problem.rules(&draft.propagator), task.control.for_search());
        let mut search =
            match Search::new(rules, problem.targets(draft).into(), draft.rows.clone(), task.seed, &searching) {
                Err(_) if searching.is_stopped() && !task.control.is_stopped() => return Ok(draft.rows.clone()),
                search => search?,
            };
        search.stay_near(anchors);
        let patience = u64::from(self.effort) * (unit_of_effort(problem.extent(draft)) + WORK_PER_CELL * cells as u64);
        let surplus = draft.rows.height().saturating_sub(target);
        // An added row that takes the place of a spent one still changes less than one row more does.
        for (first_droppable, target) in [(carried, carried), (task.kept.len(), target)] {
            while search.size() > target && !task.control.has_cut_short() {
                task.control.checkpoint("editing configurations", draft.rows.height() - search.size(), surplus)?;
                let end = search.work() + patience;
                if !(search.drop_cheapest_row(first_droppable) && search.close_gaps(end)) {
                    search.roll_back();
                    break;
                }
            }
        }
        search.return_to(anchors);
        Ok(search.complete_rows().select_rows(in_place(search.alive())))
    }
}

fn checked_slack(slack: f64) -> Result<f64> {
    if slack >= 0.0 { Ok(slack) } else { bail!(BadRequest, "`slack` must be 0 or more, not {slack}") }
}

/// A fresh sample whose rows take the places of their likes in the earlier one.
fn in_order_of(earlier: &Sample, fresh: &Sample, task: &Task) -> Result<Sample> {
    let matched = compare(earlier, fresh, &task.control)?.pairs.into_iter().map(|pair| pair.new);
    let order = (0..task.kept.len()).chain(matched).chain(0..fresh.size()).unique();
    Ok(Sample::new(fresh.features().clone(), fresh.rows().select_rows(order)))
}

/// A sample whose size stands for what the model needs. It depends on the model and the kept rows alone,
/// so that a step on its own output finds nothing to drop. Its size and its lower bound may end the search.
/// There is none if its construction takes more than `max_rows`.
fn fresh_rows(
    problem: &Problem,
    max_rows: usize,
    effort: u32,
    is_settled: impl Fn(usize, usize) -> bool,
) -> Result<Option<BitMatrix>> {
    let control = problem.task.control.silenced();
    let Some(draft) = problem.construct_within(max_rows, problem.kept_rows(), 0, &control)? else { return Ok(None) };
    let mut meter = BudgetMeter::start(Budget::Effort(effort), &control);
    if draft.rows.height() * problem.reduction.features > problem.thresholds.max_cells {
        return Ok(Some(draft.rows));
    }
    meter.unit = unit_of_effort(problem.extent(&draft));
    let mut shrinking = Shrinking::new(problem, &draft, 0, &meter);
    shrinking.run(&mut meter, |size, bound, _| is_settled(size, bound));
    Ok(Some(shrinking.rows))
}

/// The order that keeps rows in their places: the last ones fill the gaps that dropped rows leave.
/// It numbers the rows among the living.
fn in_place(alive: &RowSet) -> Vec<usize> {
    let size = alive.count();
    let mut staying = 0..alive.ones().take_while(|&row| row < size).count();
    let mut moving = staying.end..size;
    (0..size).filter_map(|place| if alive.has(place) { staying.next() } else { moving.next() }).collect()
}
