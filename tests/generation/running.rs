//! The generated tests, compiled and run with Debian's tools.

use std::process::Command;

use itertools::Itertools;

use crate::support::Sandbox;
use crate::{decorate, edit, example, games};

const JARS: [&str; 14] = [
    "apiguardian-api",
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-console",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-reporting",
    "opentest4j",
    "opentest4j-reporting-events",
    "opentest4j-reporting-schema",
    "picocli",
    "univocity-parsers",
];
const NUNIT: &str = "/usr/lib/cli/nunit.framework-2.6.3/nunit.framework.dll";

/// Whether a command line succeeds, and what it prints.
fn run(sandbox: &Sandbox, line: &str) -> (bool, String) {
    let mut words = line.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(sandbox.path("")).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

/// Runs a product's tests against an implementation. Returns how many passed and failed.
fn verdicts(sandbox: &Sandbox, language: &str, implementation: &str, product: usize) -> (usize, usize) {
    let files = walkdir::WalkDir::new(sandbox.path(&format!("{language}/product-{product:03}"))).into_iter();
    let files = files.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let files = files.map(|path| path.strip_prefix(sandbox.path("")).unwrap().display().to_string()).join(" ");
    let jars = JARS.map(|jar| format!("/usr/share/java/{jar}.jar")).join(":");
    let (compile, test) = if language == "java" {
        sandbox.write("Implementation.java", implementation);
        let launcher = "org.junit.platform.console.ConsoleLauncher --details summary --scan-classpath classes";
        (
            format!("javac -J-XX:TieredStopAtLevel=1 -cp {jars} -d classes Implementation.java {files}"),
            format!("java -XX:TieredStopAtLevel=1 -cp classes:{jars} {launcher}"),
        )
    } else {
        sandbox.write("Implementation.cs", implementation).write("nunit.framework.dll", std::fs::read(NUNIT).unwrap());
        (
            format!("mcs -target:library -r:{NUNIT} -out:tests.dll Implementation.cs {files}"),
            "nunit-console -nologo -noresult -noshadow tests.dll".to_owned(),
        )
    };
    let (compiles, messages) = run(sandbox, &compile);
    assert!(compiles, "{messages}");
    let (passes, report) = run(sandbox, &test);
    let words = report.split([' ', ',', '\n']).filter(|word| !word.is_empty()).collect_vec();
    let number = |phrase: &[&str], offset: isize| -> usize {
        let at = words.windows(phrase.len()).position(|found| found == phrase).expect(&report);
        words[at.strict_add_signed(offset)].parse().unwrap()
    };
    let (total, failed) = match language {
        "java" => (number(&["tests", "started"], -1), number(&["tests", "failed"], -1)),
        _ => (number(&["Tests", "run:"], 2), number(&["Errors:"], 1) + number(&["Failures:"], 1)),
    };
    assert_eq!(passes, failed == 0, "{report}");
    (total - failed, failed)
}

/// All products pass. Each fault fails in the game that it is planted for.
fn judge_example(language: &str, implementation: &str, faults: &[(&str, &str, &str)]) {
    let (sandbox, implementation) = (games(), example(implementation));
    let summary = sandbox.succeed(&["generate", "games", "--language", language, "-o", language]).stderr;
    let products = sandbox.table(&format!("{language}/products.csv"));
    let results =
        (1..=products.len()).map(|product| verdicts(&sandbox, language, &implementation, product)).collect_vec();
    assert!(results.iter().all(|&(passed, failed)| passed > 0 && failed == 0), "{results:?}");
    let passed: usize = results.iter().map(|(passed, _)| passed).sum();
    assert!(summary.starts_with(&format!("{passed} test cases")), "{passed} ran of {summary}");

    for (game, old, new) in faults {
        assert!(implementation.contains(old), "{old}");
        let product = 1 + products.iter().position(|row| row[*game] == "1").unwrap();
        let (passed, failed) = verdicts(&sandbox, language, &implementation.replace(old, new), product);
        assert!(passed > 0 && failed > 0, "`{new}` went unnoticed");
    }
}

#[test]
#[ignore = "needs a JDK and junit5"]
fn java_passes_and_finds_planted_faults() {
    let faults = [
        ("Ludo", "        dice.throw_();", ""),
        ("Chess", "pieces.remove(Integer.valueOf(m.to));", ""),
        ("Checkers", "super(32)", "super(64)"),
        ("Trivial", "player.rating = rating;", "player.rating = Math.min(rating, 2000);"),
    ];
    judge_example("java", "java/BoardGames.java", &faults);
}

#[test]
#[ignore = "needs mono-mcs and NUnit"]
fn csharp_passes_and_finds_planted_faults() {
    let faults = [
        ("Ludo", "Dice.Throw();", ""),
        ("Chess", "Pieces.Remove(m.To)", "Pieces.Remove(-1)"),
        ("Checkers", "base(32)", "base(64)"),
        ("Trivial", "Rating = rating", "Rating = Math.Min(rating, 2000)"),
    ];
    judge_example("csharp", "csharp/BoardGames.cs", &faults);
}

#[test]
#[ignore = "needs a JDK, junit5, mono-mcs and NUnit"]
fn awkward_names_and_values_arrive_unchanged() {
    let texts = ["\"); fail(); //", "\\u0022 \\", "a\nb\r\t\0\u{7f}", "é 🎲 \u{2028}\u{85}", "{0} {{ x }} %s */", ""];
    let checksum = |text: &str| text.encode_utf16().fold(7, |sum, unit| (sum * 31 + i64::from(unit)) % 1_000_003);
    let holds = texts.map(|text| format!("this.sum == {}", checksum(text))).join(" || ");
    let sandbox = Sandbox::new();
    sandbox.write("odd/one.dimacs", "c 1 odd name\np cnf 1 1\n1 0\n").write(
        "odd/design.toml",
        format!(
            "model = 'one.dimacs'\npackage = 'my.native'\n[values]\nclass = {}\n\
             big = [-9223372036854775808, 7]\nreal = [1e300, -0.5, 2]\n[states.Echo.'Größer']\n\
             holds = ['{holds}', 'this.final == class', 'this.final != \"<<\\\"\"', '-(-010) == 2 * (2 + 3)']\n",
            serde_json::to_string(&texts).unwrap().replace('\u{7f}', "\\u007f")
        ),
    );
    sandbox.write(
        "odd/all.puml",
        "@startuml\nclass Echo {\nfinal : String\nsum : int\nswitch(String, long, double)\n}\n@enduml\n\
         @startuml\ntitle 1 \"größe\" \\u000a */ ../ <<Optional: \"odd name\">>\nactor A\nparticipant \"Echo\" as static\n\
         A -> static : switch(class, big, real) [Größer]\n@enduml\n",
    );
    let java = "package my.native_; class Echo { String final_; int sum = 7; void switch_(String s, long b, double r) \
                { final_ = new String(s); for (char c : s.toCharArray()) sum = (sum * 31 + c) % 1000003; } }";
    let csharp = "namespace My.Native { class Echo { public string Final; public int Sum = 7; \
                  public void Switch(string s, long b, double r) \
                  { Final = s; foreach (char c in s) Sum = (Sum * 31 + c) % 1000003; } } }";
    for (language, implementation) in [("java", java), ("csharp", csharp)] {
        sandbox.succeed(&[
            "generate",
            "odd",
            "--language",
            language,
            "--level",
            "unit",
            "--combine",
            "all",
            "-o",
            language,
        ]);
        assert_eq!(verdicts(&sandbox, language, implementation, 1), (texts.len() * 2 * 3, 0));
    }
}

#[test]
#[ignore = "needs plantuml"]
fn plantuml_accepts_the_diagrams() {
    let (plain, decorated) = (games(), games());
    decorate(&decorated);
    let check = "plantuml -checkonly games/classes.puml games/piece-movement.puml games/joining.puml";
    for sandbox in [&plain, &decorated] {
        let (is_sound, messages) = run(sandbox, check);
        assert!(is_sound, "{messages}");
    }
    edit(&plain, "games/joining.puml", "actor", "acter");
    assert!(!run(&plain, check).0);
}
