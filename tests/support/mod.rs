//! What the tests share: running the binary, and plain oracles for small models.
#![allow(dead_code, reason = "each test file uses a part")]

pub mod oracle;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A scratch folder in which the binary runs.
pub struct Sandbox(tempfile::TempDir);

/// What a run of the binary left.
#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A row of a result table, by column name.
pub type Record = BTreeMap<String, String>;

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies a file or folder of this repository, under the same path.
    pub fn copy(&self, name: &str) -> &Self {
        let paths = walkdir::WalkDir::new(in_repository(name)).into_iter().map(|entry| entry.unwrap().into_path());
        for path in paths.filter(|path| path.is_file()) {
            self.write(path.strip_prefix(in_repository("")).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Record> {
        read_table(&self.path(name))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sampline"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ended {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ended { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs a script that must succeed, and returns what it prints. It finds programs in `bin` first, then our binary.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let ours = Path::new(env!("CARGO_BIN_EXE_sampline")).parent().unwrap().display();
        let path = format!("{}:{ours}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.0.path()).env("PATH", path);
        shell.env("CARGO_TARGET_DIR", self.path("target")).env("GITHUB_OUTPUT", "outputs");
        let output = shell.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Commits all files, in a repository that is made on the first call.
    pub fn commit(&self) -> &Self {
        self.shell("git init; git add .; git -c user.name=t -c user.email=t@localhost commit -m c");
        self
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> Ended {
        let ended = self.run(arguments);
        assert_eq!(ended.code, Some(0), "{arguments:?}: {ended:?}");
        ended
    }

    /// Runs a command that must refuse its input with a message that has all of `phrases`.
    #[track_caller]
    pub fn refuse(&self, arguments: &[&str], phrases: &[&str]) {
        let ended = self.run(arguments);
        assert_eq!(ended.code, Some(2), "{arguments:?}: {ended:?}");
        for phrase in phrases {
            assert!(ended.stderr.contains(phrase), "`{phrase}` is not in: {}", ended.stderr);
        }
    }
}

impl Ended {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn read_table(path: &Path) -> Vec<Record> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// A number in a row of a table.
pub fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}

/// The absolute path of a file of this repository.
pub fn in_repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The code blocks in one language on a page of the manual.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = std::fs::read_to_string(in_repository(page)).unwrap();
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// The absolute path of a file of the public data.
pub fn public_data(path: &str) -> String {
    format!("{}/{path}", std::env::var("SAMPLINE_DATA").expect("SAMPLINE_DATA names the public data"))
}

/// The configuration of a property test that is the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// DIMACS with clauses of three random literals, nearly as many as leave a solution. One is planted.
pub fn random_three_sat(variables: usize, seed: u64) -> String {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    let planted: Vec<bool> = (0..variables).map(|_| random.random()).collect();
    let mut clauses = Vec::new();
    while clauses.len() < 7 * variables / 2 {
        let chosen = rand::seq::index::sample(&mut random, variables, 3).into_vec();
        let literals: Vec<(usize, bool)> = chosen.into_iter().map(|variable| (variable, random.random())).collect();
        if literals.iter().any(|&(variable, value)| planted[variable] == value) {
            let word =
                |&(variable, value): &(usize, bool)| format!("{}{} ", if value { "" } else { "-" }, variable + 1);
            clauses.push(literals.iter().map(word).collect::<String>() + "0\n");
        }
    }
    format!("p cnf {variables} {}\n{}", clauses.len(), clauses.concat())
}

/// The clauses of one pigeon more than `holes`, over the variables from `first` on. No solver of our kind shows in
/// any time that fourteen do not fit. The first clauses, one per pigeon, say that each sits somewhere.
pub fn pigeonhole_clauses(holes: usize, first: usize) -> Vec<String> {
    use itertools::{Itertools, iproduct};
    let sits = |pigeon: usize, hole: usize| first + holes * pigeon + hole;
    let somewhere = (0..=holes).map(|pigeon| (0..holes).map(|hole| sits(pigeon, hole)).join(" "));
    let alone = iproduct!(0..holes, (0..=holes).array_combinations())
        .map(|(hole, [a, b])| format!("-{} -{}", sits(a, hole), sits(b, hole)));
    somewhere.chain(alone).map(|clause| clause + " 0\n").collect()
}

/// DIMACS that keeps a solver busy for hours.
pub fn endless_formula() -> String {
    let clauses = pigeonhole_clauses(13, 1);
    format!("p cnf 182 {}\n{}", clauses.len(), clauses.concat())
}
