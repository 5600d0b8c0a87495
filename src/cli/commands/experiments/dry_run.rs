//! `sampline run --dry-run`.

use crate::experiment::{Plan, Workload};
use crate::report::{subject_name, treatment_keys};
use indicatif::HumanCount;
use itertools::Itertools;

use crate::cli::output::emit;
use crate::support::error::Result;
use crate::support::text::{aligned, counted};

pub fn print(
    plan: &Plan,
    workload: &[Workload],
    (orderings, due_orderings): (usize, usize),
    measurements: usize,
) -> Result<()> {
    let names = treatment_keys(plan);
    let row = |&Workload { subject, treatment, jobs, due, failed }: &Workload| {
        let counts = [jobs, jobs - due - failed, failed, due].map(|count| count.to_string());
        [subject_name(&plan.subjects[subject]), names[treatment].clone()].into_iter().chain(counts)
    };
    let header = ["history", "sampler", "jobs", "done", "failed", "to run"];
    let table = aligned(header, workload.iter().map(row), |column| column >= 2);
    let sum = |count: fn(&Workload) -> usize| workload.iter().map(count).sum::<usize>();
    let (jobs, due, failed) =
        (orderings + sum(|part| part.jobs), due_orderings + sum(|part| part.due), sum(|part| part.failed));

    emit(None, |out| {
        for subject in &plan.subjects {
            // As in `inspect`, versions are distinct if their files are.
            let distinct = subject.versions.iter().unique_by(|version| version.file).count();
            let models = subject.versions.iter().unique_by(|it| it.model.as_ref().map_err(|_| it.file)).count();
            let alike =
                if models < distinct { format!(" ({} once read)", counted(models, "model")) } else { String::new() };
            let count = counted(subject.versions.len(), if subject.is_history { "version" } else { "model" });
            writeln!(out, "{}: {count}, {} distinct{alike}", subject_name(subject), HumanCount(distinct as u64))?;
            for version in &subject.versions {
                match &version.model {
                    Ok(_) => writeln!(out, "  {}  {}", version.name, counted(version.features, "feature")),
                    Err(fault) => writeln!(out, "  {}  {fault}", version.name),
                }?;
            }
        }
        if !workload.is_empty() {
            writeln!(out, "\n{table}\n")?;
        }
        for line in &plan.product_lines {
            let (products, tests) = (counted(line.products, "product"), counted(line.tests, "test"));
            writeln!(
                out,
                "{}: {products} and {tests}, ordered in {}",
                line.name,
                counted(plan.prioritizers.len(), "way")
            )?;
        }
        if plan.noise_floor && plan.subjects.iter().any(|subject| subject.is_history) {
            writeln!(out, "Each repetition has a job per version, and one for its noise floor.")?;
        }
        if !plan.measures.is_empty() {
            let labels = plan.measures.iter().map(|measure| &measure.label).join(", ");
            writeln!(
                out,
                "Each sample is measured for {labels}; those so far lack {}.",
                counted(measurements, "reading")
            )?;
        }
        Ok(writeln!(out, "{}: {} done, {failed} failed, {due} to run", counted(jobs, "job"), jobs - due - failed)?)
    })
}
