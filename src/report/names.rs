//! What tables, figures and files call samplers and histories.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::experiment::{Plan, SettingValues, Subject, Treatment, plain};

/// The settings under which treatments are compared with each other.
pub(super) const CONDITIONS: [&str; 3] = ["t", "shuffle", "reseed"];

/// The names of a plan's treatments, in its order.
pub(super) struct Names {
    /// All settings of each. The root seed is one only where it varies.
    pub settings: Vec<SettingValues>,
    /// Those that tell it from the others.
    pub telling: Vec<SettingValues>,
    /// What all tables and paths know it by.
    pub keys: Vec<String>,
    /// What readers see.
    pub titles: Vec<String>,
}

impl Names {
    pub fn of(plan: &Plan) -> Self {
        let settings = treatment_settings(plan);
        let telling = telling_settings(plan, &settings);
        let keys = file_names(plan.treatments.iter().zip(&telling).map(|(it, telling)| labelled(&it.label, telling)));
        let title = |(treatment, key, telling): (&Treatment, &String, _)| {
            let own = plan.style.labels.get(key).cloned();
            own.unwrap_or_else(|| labelled(plan.style.label(&treatment.label), telling))
        };
        let titles = itertools::izip!(&plan.treatments, &keys, &telling).map(title).collect();
        Self { settings, telling, keys, titles }
    }

    /// Those of a treatment's settings that are [`CONDITIONS`] and vary in the experiment.
    pub fn varying_conditions(&self, treatment: usize) -> SettingValues {
        let mut conditions = self.telling[treatment].clone();
        conditions.retain(|key, _| CONDITIONS.contains(&key.as_str()));
        conditions
    }
}

fn treatment_settings(plan: &Plan) -> Vec<SettingValues> {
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

/// The settings that vary among the treatments of each label, and the conditions that vary among all.
fn telling_settings(plan: &Plan, settings: &[SettingValues]) -> Vec<SettingValues> {
    let varying = |among: Vec<&SettingValues>| {
        let keys = among.iter().flat_map(|settings| settings.keys()).unique();
        keys.filter(|&key| !among.iter().map(|settings| settings.get(key)).all_equal()).cloned().collect_vec()
    };
    let everywhere = varying(settings.iter().collect());
    let by_label = plan.treatments.iter().map(|treatment| &treatment.label).zip(settings).into_group_map();
    let by_label: HashMap<_, _> = by_label.into_iter().map(|(label, all)| (label, varying(all))).collect();
    let telling = |(treatment, settings): (&Treatment, &SettingValues)| {
        let mut telling = settings.clone();
        telling.retain(|key, _| match CONDITIONS.contains(&key.as_str()) {
            true => everywhere.contains(key),
            false => by_label[&treatment.label].contains(key),
        });
        telling
    };
    plan.treatments.iter().zip(settings).map(telling).collect()
}

/// What all tables and paths know each treatment by.
pub fn treatment_keys(plan: &Plan) -> Vec<String> {
    Names::of(plan).keys
}

/// A subject's name, with the settings that tell it from others of that name.
pub fn subject_name(subject: &Subject) -> String {
    labelled(&subject.name, &subject.settings)
}

/// The same for readers.
pub(super) fn subject_title(plan: &Plan, subject: &Subject) -> String {
    labelled(plan.style.label(&subject.name), &subject.settings)
}

/// What readers see for a column or measure.
pub(super) fn column_title(plan: &Plan, name: &str) -> String {
    let default = || match name {
        "ci_low" => "CI low".to_owned(),
        "ci_high" => "CI high".to_owned(),
        "p_holm" => "p (Holm)".to_owned(),
        "friedman_p" => "p (Friedman)".to_owned(),
        "peak_bytes" => "peak memory".to_owned(),
        _ => name.replace('_', " "),
    };
    plan.style.labels.get(name).cloned().unwrap_or_else(default)
}

pub(super) fn labelled<'a>(label: &str, settings: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    settings.into_iter().fold(label.to_owned(), |name, (key, value)| format!("{name} {key}={}", plain(value)))
}

/// Names that any file system and LaTeX take, and that differ even where letter case does not count.
pub(super) fn file_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    distinct(names.into_iter().map(|name| file_name(name.as_ref())))
}

pub(super) fn file_name(name: &str) -> String {
    let mut words = name.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).filter(|word| !word.is_empty());
    let joined: String = words.join("-").trim_matches(['.', '-']).chars().take(60).collect();
    if joined.is_empty() { "unnamed".to_owned() } else { joined }
}

/// The names, with a number after each that is taken.
pub(super) fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let (mut taken, mut numbers) = (HashSet::new(), HashMap::new());
    let unique = |stem: String| {
        // Going on from the last number keeps many equal names from taking quadratic time.
        let numbers = numbers.entry(stem.to_lowercase()).or_insert(1_usize..);
        let mut candidates = numbers.map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    names.into_iter().map(unique).collect()
}
