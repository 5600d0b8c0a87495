//! Doing the jobs that order tests, and reading their results back.

use std::time::Instant;

use super::{LineInput, OrderingJob, OrderingRecord};
use crate::experiment::folder::ResultFolder;
use crate::experiment::plan::Shard;
use crate::experiment::read::Experiment;
use crate::experiment::schedule::drain;
use crate::experiment::store::Key;
use crate::regression::prioritize::Analysis;
use crate::support::control::Control;
use crate::support::error::Result;

impl Experiment {
    /// How many ordering jobs there are, and how many of them a run would do after [forgetting](Self::forget) `rerun`.
    pub(crate) fn ordering_workload(
        &self,
        folder: &ResultFolder,
        shard: Option<Shard>,
        rerun: &[String],
    ) -> (usize, usize) {
        let jobs = self.plan.ordering_jobs(shard);
        (jobs.len(), jobs.iter().filter(|job| self.is_labelled(job, rerun) || !folder.store.contains(job.key)).count())
    }

    pub(in crate::experiment) fn is_labelled(&self, job: &OrderingJob, labels: &[String]) -> bool {
        labels.iter().any(|label| self.plan.prioritizers[job.prioritizer].label.eq_ignore_ascii_case(label))
    }

    pub(in crate::experiment) fn due_orderings(&self, folder: &ResultFolder, shard: Option<Shard>) -> Vec<OrderingJob> {
        self.plan.ordering_jobs(shard).into_iter().filter(|job| !folder.store.contains(job.key)).collect()
    }

    /// Does the jobs. The products of each line are derived once for all of its jobs.
    pub(in crate::experiment) fn order(
        &self,
        jobs: &[OrderingJob],
        folder: &ResultFolder,
        run: Key,
        control: &Control,
    ) -> Result<()> {
        let quiet = control.silenced();
        for jobs in jobs.chunk_by(|a, b| a.product_line == b.product_line) {
            let LineInput { line, faults } = &self.lines[jobs[0].product_line];
            let analysis = Analysis::of(line, control)?;
            drain(jobs.iter().copied(), ("ordering tests", jobs.len()), control, |(): &mut (), job| {
                let start = Instant::now();
                let products = analysis.run(&self.plan.prioritizers[job.prioritizer].job, faults.as_ref(), &quiet)?;
                folder
                    .store
                    .put(job.key, &OrderingRecord { products, seconds: start.elapsed().as_secs_f64(), run })
                    .map(|()| None)
            })?;
        }
        Ok(())
    }
}
