//! The commands of the README and of the page on samplers, as they are written.

mod support;

use support::{Sandbox, in_repository};

#[test]
fn the_sampling_commands_in_the_manual_work() {
    for page in ["README.md", "docs/samplers.md"] {
        let sandbox = Sandbox::new();
        let text = std::fs::read_to_string(in_repository(page)).unwrap();
        let commands: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("sampline ")).collect();
        assert!(!commands.is_empty(), "{page}");
        for command in commands {
            let words = command.split_whitespace().take_while(|&word| word != "#");
            let locate = |word: &str| if word.starts_with("data/") { in_repository(word) } else { word.to_owned() };
            let arguments: Vec<String> = words.map(locate).collect();
            sandbox.succeed(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }
}
