//! The example that is built into the binary.

use std::path::{Path, PathBuf};

use crate::error::{Locate, Result};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../", $path)))),*]
    };
}

/// The experiment file, then what it reads.
const FILES: &[(&str, &str)] = embedded![
    "experiments/example.toml",
    "data/body-comfort/v1.xml",
    "data/body-comfort/v2.xml",
    "data/body-comfort/v3.xml",
    "data/body-comfort/v4.xml",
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

/// Writes the built-in example into a folder, and returns the path of its experiment file.
pub fn write_example(folder: &Path) -> Result<PathBuf> {
    for (name, content) in FILES {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder)).in_file(&path)?;
        std::fs::write(&path, content).in_file(&path)?;
    }
    Ok(folder.join(FILES[0].0))
}
