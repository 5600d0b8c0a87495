//! The example that is built into the binary.

use std::fs;
use std::path::{Path, PathBuf};

use super::file::schema;
use crate::support::error::{Locate, Result};
use crate::support::files::{FileKind, OutputFile, Recognizer};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../", $path)))),*]
    };
}

const EXPERIMENT: &str = include_str!("../../experiments/example.toml");

/// What the experiment reads, and the credit for it.
const MODELS: &[(&str, &str)] = embedded![
    "data/body-comfort/v1.xml",
    "data/body-comfort/v2.xml",
    "data/body-comfort/v3.xml",
    "data/body-comfort/v4.xml",
    "data/polars/README.md",
    "data/polars/0.44.2.dimacs",
    "data/polars/0.45.1.dimacs",
    "data/polars/0.46.0.dimacs",
    "data/polars/0.47.1.dimacs",
    "data/polars/0.48.1.dimacs",
    "data/polars/0.49.1.dimacs",
    "data/polars/0.50.0.dimacs",
    "data/polars/0.51.0.dimacs",
    "data/polars/0.52.0.dimacs",
    "data/polars/0.53.0.dimacs",
    "data/polars/0.54.4.dimacs",
    "data/polars/0.55.2.dimacs",
];

/// Writes the built-in example into a folder, and returns the path of its experiment file `name.toml`.
/// If any other content is in the way, it fails and writes nothing.
pub fn write_example(folder: &Path, name: &str) -> Result<PathBuf> {
    let experiment = folder.join(name).with_extension("toml");
    let text = format!("#:schema ./schema.json\n{}", EXPERIMENT.replace("../data/", "data/"));
    let schema = format!("{:#}\n", schema());
    let models = MODELS.iter().map(|&(path, content)| (folder.join(path), content));
    let files: Vec<_> =
        [(experiment.clone(), &*text), (folder.join("schema.json"), &*schema)].into_iter().chain(models).collect();
    let claim = |(path, content): &(PathBuf, &str)| {
        let kind = FileKind { name: "the example's own", is_one: Recognizer::Whole(&|found| found == *content) };
        OutputFile::claim(path, kind)
    };
    files.iter().filter(|(path, _)| path.exists()).try_for_each(|file| claim(file).map(drop))?;
    for file @ (path, content) in &files {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).in_file(parent)?;
        claim(file)?.write(|out| Ok(out.write_all(content.as_bytes())?))?;
    }
    Ok(experiment)
}
