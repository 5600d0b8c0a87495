//! Stored samples and logs, and generated models, as files.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::names::{file_names, subject_name, treatment_keys};
use crate::experiment::{Experiment, ResultFolder, Series};
use crate::sample::Format;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::{FileKind, OutputFile, OutputFolder, Recognizer};

/// Which jobs to export. What is not given does not narrow the choice.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only this history
    pub history: Option<String>,
    /// Only this version
    pub version: Option<String>,
    /// The sampler: only the one with this label or key
    pub sampler: Option<String>,
    /// Only this repetition, counted from 1
    pub repetition: Option<usize>,
}

/// Writes samples to `HISTORY/SAMPLER/REPETITION/VERSION` below `out`, each with its tool's
/// standard error beside it, and returns how many jobs had either. A sample that failed its check
/// has its status in its name.
pub fn export(
    folder: &ResultFolder,
    selection: &Selection,
    format: Format,
    out: &Path,
    control: &Control,
) -> Result<usize> {
    let results = folder.results(control)?;
    let plan = &results.plan;
    let (subjects, treatments) = (file_names(plan.subjects.iter().map(subject_name)), treatment_keys(plan));
    let versions = plan
        .subjects
        .iter()
        .map(|subject| file_names(subject.versions.iter().map(|version| &version.name)))
        .collect_vec();
    let allows =
        |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name));
    let is_chosen = |&(series, at): &(&Series, usize)| {
        let ((subject, treatment), job) = (results.describe(series), &series.samples[at].job);
        (job.sample.is_some() || job.log.is_some())
            && allows(&selection.history, &subject.name)
            && allows(&selection.version, &subject.versions[at].name)
            && [&treatment.label, &treatments[series.treatment]]
                .into_iter()
                .any(|name| allows(&selection.sampler, name))
            && selection.repetition.is_none_or(|wanted| wanted == series.repetition)
    };
    let all = results.series.iter().flat_map(|series| (0..series.samples.len()).map(move |at| (series, at)));
    let chosen = all.filter(is_chosen).collect_vec();
    if chosen.is_empty() {
        bail!(BadRequest, "no stored sample matches; samples.csv lists the histories, versions and samplers");
    }

    let extension = format.extension().map(|extension| format!(".{extension}")).unwrap_or_default();
    let progress = control.counter("exporting", chosen.len());
    chosen.par_iter().try_for_each(|&(series, at)| {
        let place =
            out.join(&subjects[series.subject]).join(&treatments[series.treatment]).join(series.repetition.to_string());
        std::fs::create_dir_all(&place).in_file(&place)?;
        let (job, version) = (&series.samples[at].job, &versions[series.subject][at]);
        if let Some(id) = job.sample {
            let status = if job.sound_sample().is_some() { String::new() } else { format!(".{}", job.status) };
            folder.sample(id)?.write_as(place.join(format!("{version}{status}{extension}")), format, None)?;
        }
        if let Some(log) = folder.log(job)? {
            // A tool may say anything, so only its name tells a log.
            let kind = FileKind { name: "a log", is_one: Recognizer::Start(&|_| true) };
            let file = OutputFile::claim(&place.join(format!("{version}.stderr.txt")), kind)?;
            file.write(|out| Ok(out.write_all(log.as_bytes())?))?;
        }
        progress.step()
    })?;
    Ok(chosen.len())
}

/// Writes the versions of an experiment's generated histories to `HISTORY/VERSION.uvl` below `out`, and
/// returns how many they are.
pub fn export_generated(experiment: &Experiment, out: &Path, control: &Control) -> Result<usize> {
    let names = file_names(experiment.plan().subjects.iter().map(subject_name));
    let mut files = BTreeMap::new();
    for (subject, history) in experiment.generated_histories() {
        for version in history.versions() {
            files.insert(format!("{}/{}.uvl", names[subject], version.name), history.text(version)?);
        }
    }
    OutputFolder::new(out, ".sampline-histories.json").replace(&files, String::as_bytes, control).map(|()| files.len())
}
