//! Makes up a history from a seed, and writes its versions as UVL for other tools.
//!
//! `cargo run --example generate_history -- FOLDER SEED FEATURES VERSIONS`

use std::error::Error;
use std::fs;
use std::path::Path;

use sampline::Control;
use sampline::model::history::Generator;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, seed, features, versions] = &arguments[..] else {
        return Err("usage: generate_history FOLDER SEED FEATURES VERSIONS".into());
    };
    let generator = Generator {
        model_seed: seed.parse()?,
        initial_features: features.parse()?,
        versions: versions.parse()?,
        rate: 0.01,
        ..Generator::default()
    };
    let history = generator.history(&Control::default())?;

    fs::create_dir_all(folder)?;
    for version in history.versions() {
        fs::write(Path::new(folder).join(format!("{}.uvl", version.name)), history.text(version)?)?;
    }
    Ok(())
}
