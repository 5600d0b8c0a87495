//! One treatment on one subject, with its repetitions averaged.

use itertools::Itertools;
use serde_json::json;

use super::statistics::confidence_interval;
use crate::experiment::{JobRecord, PairRecord, Plan, Results, Series, SettingValues, Subject, Treatment, plain};
use crate::support::average::mean;

/// The settings under which treatments are compared with each other.
pub(super) const CONDITIONS: [&str; 3] = ["t", "shuffle", "reseed"];

pub(super) struct Cell<'a> {
    pub subject: &'a Subject,
    pub treatment: &'a Treatment,
    /// The label, and the settings that tell the treatment from the others.
    pub name: String,
    /// The same without the [`CONDITIONS`].
    pub short_name: String,
    /// One series per repetition.
    pub series: &'a [Series],
    /// For each step of the history, the mean similarity of the repetitions that have it.
    pub similarities: Vec<Option<f64>>,
    /// For each version, the mean size of its sound samples.
    pub sizes: Vec<Option<f64>>,
}

pub(super) fn cells(results: &Results) -> Vec<Cell<'_>> {
    let (names, short_names) = (treatment_names(&results.plan, true), treatment_names(&results.plan, false));
    let groups = results.series.chunk_by(|a, b| (a.subject, a.treatment) == (b.subject, b.treatment));
    let cells = groups.map(|series| {
        let (subject, treatment) = results.describe(&series[0]);
        let size =
            |at: usize| mean(series.iter().filter_map(|one| Some(one.samples[at].job.sound_sample()?.size as f64)));
        Cell {
            subject,
            treatment,
            name: names[series[0].treatment].clone(),
            short_name: short_names[series[0].treatment].clone(),
            series,
            similarities: by_step(series, |pair| pair.similarity),
            sizes: (0..subject.versions.len()).map(size).collect(),
        }
    });
    cells.collect()
}

fn by_step(series: &[Series], measure: fn(PairRecord) -> f64) -> Vec<Option<f64>> {
    (0..series[0].pairs.len()).map(|step| mean(series.iter().filter_map(|one| one.pairs[step].map(measure)))).collect()
}

/// The values that are there.
pub(super) fn present(values: &[Option<f64>]) -> Vec<f64> {
    values.iter().flatten().copied().collect()
}

impl Cell<'_> {
    pub fn stability(&self) -> Option<f64> {
        mean(present(&self.similarities))
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        confidence_interval(&present(&self.similarities)).map(|(low, high)| (low.max(0.0), high.min(1.0)))
    }

    pub fn ceiling(&self) -> Option<f64> {
        mean(present(&by_step(self.series, |pair| pair.ceiling)))
    }

    pub fn mean_size(&self) -> Option<f64> {
        mean(present(&self.sizes))
    }

    pub fn noise_floor(&self) -> Option<f64> {
        mean(self.series.iter().filter_map(|series| series.noise_floor))
    }

    /// The jobs of all versions and repetitions.
    pub fn jobs(&self) -> impl Iterator<Item = &JobRecord> {
        self.series.iter().flat_map(|series| &series.samples).map(|record| &record.job)
    }

    /// The times of the jobs that succeeded.
    pub fn seconds(&self) -> Vec<f64> {
        self.jobs().filter_map(|job| job.sound_sample().and(job.seconds)).collect()
    }

    /// How many repetitions differ from each other in some sample.
    pub fn distinct_repetitions(&self) -> usize {
        let samples = |series: &Series| series.samples.iter().map(|record| record.job.sound_sample()).collect_vec();
        self.series.iter().map(samples).filter(|samples| samples.iter().any(Option::is_some)).unique().count()
    }
}

/// All settings of each treatment. The root seed is one only where it varies.
pub(super) fn treatment_settings(plan: &Plan) -> Vec<SettingValues> {
    let is_seed_swept = !plan.treatments.iter().map(|treatment| treatment.seed).all_equal();
    let settings = |treatment: &Treatment| {
        let conditions = [json!(treatment.criterion.strength), json!(treatment.shuffle), json!(treatment.reseed)];
        let mut settings = treatment.settings.clone();
        settings.extend(CONDITIONS.map(str::to_owned).into_iter().zip(conditions));
        settings.extend(is_seed_swept.then(|| ("seed".to_owned(), json!(treatment.seed))));
        settings
    };
    plan.treatments.iter().map(settings).collect()
}

/// Each treatment's label, with the settings that vary among the treatments of that label and, if
/// asked for, the conditions that vary among all.
pub fn treatment_names(plan: &Plan, with_conditions: bool) -> Vec<String> {
    let settings = treatment_settings(plan);
    let varying = |among: Vec<&SettingValues>| {
        let keys = among.iter().flat_map(|settings| settings.keys()).unique();
        keys.filter(|&key| !among.iter().map(|settings| settings.get(key)).all_equal()).cloned().collect_vec()
    };
    let everywhere = varying(settings.iter().collect());
    let by_label = plan.treatments.iter().map(|treatment| &treatment.label).zip(&settings).into_group_map();
    let by_label: std::collections::HashMap<_, _> =
        by_label.into_iter().map(|(label, all)| (label, varying(all))).collect();
    let name = |(treatment, settings): (&Treatment, &SettingValues)| {
        let is_telling = |key: &String| match CONDITIONS.contains(&key.as_str()) {
            true => with_conditions && everywhere.contains(key),
            false => by_label[&treatment.label].contains(key),
        };
        labelled(&treatment.label, settings.iter().filter(|(key, _)| is_telling(key)))
    };
    plan.treatments.iter().zip(&settings).map(name).collect()
}

/// A subject's name, with the settings that tell it from others of that name.
pub fn subject_name(subject: &Subject) -> String {
    labelled(&subject.name, &subject.settings)
}

fn labelled<'a>(label: &str, settings: impl IntoIterator<Item = (&'a String, &'a serde_json::Value)>) -> String {
    settings.into_iter().fold(label.to_owned(), |name, (key, value)| format!("{name} {key}={}", plain(value)))
}
