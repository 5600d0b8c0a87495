//! `sampline generate`, on the board games and on small designs of its own.

mod refusals;
mod running;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs;

use itertools::Itertools;
use sampline::model::FeatureScope;
use sampline::regression::generation::{Combination, Design};
use support::{Sandbox, in_repository};

const FILES: [&str; 5] = ["design.toml", "games.uvl", "classes.puml", "piece-movement.puml", "joining.puml"];
const JAVA: [&str; 6] = ["generate", "games", "--language", "java", "-o", "out"];
const MOVEMENT: &str = "out/product-001/boardgames/PieceMovementTest.java";

fn example(file: &str) -> String {
    fs::read_to_string(in_repository(&format!("examples/board-games/{file}"))).unwrap()
}

/// A sandbox with the example's design in `games`.
fn games() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in FILES {
        sandbox.write(&format!("games/{file}"), example(file));
    }
    sandbox
}

/// Replaces text in a file, and returns the line on which it stood.
#[track_caller]
fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) -> usize {
    let text = sandbox.read(file);
    let at = text.find(old).unwrap_or_else(|| panic!("`{old}` is not in {file}"));
    sandbox.write(file, text.replacen(old, new, 1));
    1 + text[..at].matches('\n').count()
}

fn java_with(sandbox: &Sandbox, more: &[&str]) -> String {
    sandbox.succeed(&[&JAVA, more].concat());
    sandbox.read(MOVEMENT)
}

/// The statements of a generated Java method.
fn body<'a>(code: &'a str, method: &str) -> Vec<&'a str> {
    let lines = code.lines().map(str::trim).skip_while(|line| !line.contains(&format!("void {method}(")));
    lines.skip(1).take_while(|&line| line != "}").filter(|line| !line.is_empty()).collect()
}

fn scenarios(code: &str) -> Vec<&str> {
    code.split("private void run_").skip(1).map(|rest| rest.split_once('(').unwrap().0).collect()
}

#[test]
fn the_functional_scenario_is_the_published_one() {
    let printed = games().succeed(&["generate", "games", "--scenarios", "--level", "functional"]).stdout;
    let table = "\
Piece movement: functional
  Lifelines                 Pre-state
  g:Game                    Playing
  d:Dice <<Optional>>       ReadyToThrow
  b:Board                   ReadyToMove
  Messages                  Post-state
  1:throwDice <<Optional>>  g:Game Playing
                            d:Dice WithScore
  6:move                    g:Game Playing
                            b:Board ReadyToMove <<Variable>>
";
    assert!(printed.ends_with(table), "{printed}");
    assert!(fs::read_to_string(in_repository("docs/generation.md")).unwrap().contains(table));
}

#[test]
fn only_games_with_dice_mention_them() {
    let sandbox = games();
    for (language, file) in [("java", "boardgames/PieceMovementTest.java"), ("csharp", "PieceMovementTest.cs")] {
        sandbox.succeed(&["generate", "games", "--language", language, "-o", language]);
        sandbox.succeed(&["check", "games/games.uvl", &format!("{language}/products.csv")]);
        for (row, product) in sandbox.table(&format!("{language}/products.csv")).iter().zip(1..) {
            let code = sandbox.read(&format!("{language}/product-{product:03}/{file}"));
            assert_eq!(code.to_lowercase().contains("dice"), row["Ludo"] == "1" || row["Trivial"] == "1");
            for game in ["Chess", "Checkers", "Ludo", "Trivial"] {
                assert_eq!(code.contains(&format!("new {game}Board()")), row[game] == "1");
            }
        }
    }
}

#[test]
fn chess_has_the_published_test_case() {
    let code = java_with(&games(), &["--select", "Chess", "--select", "Online"]);
    assert!(!code.to_lowercase().contains("dice"));
    assert_eq!(body(&code, "functional_case1"), ["movement = new Movement(14, 18);", "run_functional();"]);
    assert_eq!(
        body(&code, "run_functional").join(" "),
        "g = new Game(); b = new ChessBoard(); put_g_Playing(); put_b_ReadyToMove(); check_g_Playing(); \
         check_b_ReadyToMove(); g.move(movement); check_g_Playing(); check_b_ReadyToMove();"
    );
}

#[test]
fn inner_calls_start_in_the_states_that_the_product_has_reached() {
    let sandbox = games();
    let ludo = java_with(&sandbox, &["--select", "Ludo"]);
    assert_eq!(
        scenarios(&ludo).join(" "),
        "unit_1_throwDice unit_2_throw unit_4_grantSteps unit_6_move unit_7_checkLegality unit_8_takePiece \
         unit_9_movePiece integration_1_throwDice_d integration_6_move_b functional"
    );
    assert_eq!(
        body(&ludo, "run_unit_9_movePiece").join(" "),
        "b = new LudoBoard(); put_b_Cleared(); check_b_Cleared(); b.movePiece(movement); check_b_Moved();"
    );
    let integration = body(&ludo, "run_integration_1_throwDice_d");
    assert!(integration.ends_with(&["g.throwDice();", "check_g_Playing();", "check_d_WithScore();"]));
    assert!(body(&ludo, "run_unit_6_move").contains(&"put_d_WithScore();"));

    let trivial = java_with(&sandbox, &["--select", "Trivial"]);
    assert!(!trivial.contains("takePiece") && !trivial.contains("Movement(14, 60)"));
    assert!(body(&trivial, "run_unit_9_movePiece").contains(&"put_b_ReadyToMove();"));
}

#[test]
fn a_product_takes_the_first_branch_that_fits() {
    let sandbox = games();
    let branches = "alt <<Variable: Ludo>>\nClient -> b : place(1)\nelse <<Variable: Type>>\nClient -> b : place(2)\n\
                    else\nClient -> b : place(3)\nend\n@enduml";
    edit(&sandbox, "games/piece-movement.puml", "@enduml", branches);
    for (game, square) in [("Ludo", 1), ("Trivial", 2), ("Chess", 3)] {
        let code = java_with(&sandbox, &["--select", game]);
        let placed = body(&code, "run_functional").into_iter().filter(|line| line.contains("place")).collect_vec();
        assert_eq!(placed, [format!("b.place({square});")]);
    }
}

#[test]
fn a_call_back_in_a_branch_does_not_swallow_what_follows() {
    let sandbox = games();
    edit(&sandbox, "games/piece-movement.puml", "[Cleared]", "[Cleared]\nb -> g : grantSteps()");
    assert!(scenarios(&java_with(&sandbox, &["--select", "Chess"])).contains(&"unit_10_movePiece"));
}

#[test]
fn objects_are_made_as_the_design_says() {
    let sandbox = games();
    edit(&sandbox, "games/classes.puml", "+board : Board", "+Game(board : Board)\n+Game()\n+board : Board");
    let design = example("design.toml") + "[create]\nGame = ['new Game(Board) <<Variable: Chess>>', 'new Game()']\n";
    sandbox.write("games/design.toml", design);
    sandbox.refuse(&JAVA, &["design.toml:", "one lifeline of that class", "joining.puml:1 has 0"]);
    fs::remove_file(sandbox.path("games/joining.puml")).unwrap();
    let chess = java_with(&sandbox, &["--select", "Chess"]);
    assert_eq!(body(&chess, "run_functional")[..2], ["b = new ChessBoard();", "g = new Game(b);"]);
    assert!(java_with(&sandbox, &["--select", "Ludo"]).contains("g = new Game();"));
}

#[test]
fn decorations_and_other_spellings_change_nothing() {
    let sandbox = games();
    let plain = java_with(&sandbox, &[]);
    decorate(&sandbox);
    assert_eq!(java_with(&sandbox, &[]), plain);
}

fn decorate(sandbox: &Sandbox) {
    let decorations = "' comment\n/' long\ncomment '/\nskinparam sequence {\nArrowColor red\n}\nhide footbox\n\
                       == Moving ==\nnote over g : short\nnote left of b\na -> long note\nend note\n...\n|||\n";
    edit(sandbox, "games/piece-movement.puml", "Client -> g : move", &format!("{decorations}g <- Client ++ : move"));
    edit(sandbox, "games/piece-movement.puml", "g -> d : throw()", "g->d:throw");
    edit(
        sandbox,
        "games/piece-movement.puml",
        "participant \"b:Board [ReadyToMove]\" as b",
        "Entity b as \"b : Board\\n[ReadyToMove]\"",
    );
    edit(
        sandbox,
        "games/classes.puml",
        "+checkLegality(m : Movement) : boolean",
        "--\n{abstract} bool checkLegality(Movement m)",
    );
    edit(sandbox, "games/classes.puml", "Board <|-- ChessBoard", "ChessBoard -up-|> Board");
    edit(sandbox, "games/classes.puml", "+score : int", "int score\nnote : String");
    edit(sandbox, "games/classes.puml", "Board <|-- LudoBoard\n", "");
    edit(sandbox, "games/classes.puml", "<<Variable: Ludo>>", "<<Variable: Ludo>> extends Board");
}

#[test]
fn combinations_cover_what_they_promise() {
    for sizes in [&[][..], &[3], &[2, 3], &[3, 3, 3], &[1, 4, 2, 2, 5], &[2; 7]] {
        for (combination, strength) in [(Combination::EachChoice, 1), (Combination::Pairwise, 2), (Combination::All, 9)]
        {
            let rows = combination.rows(sizes).unwrap();
            for columns in (0..sizes.len()).combinations(strength.min(sizes.len())) {
                let seen: BTreeSet<Vec<usize>> =
                    rows.iter().map(|row| columns.iter().map(|&c| row[c]).collect()).collect();
                assert_eq!(
                    seen.len(),
                    columns.iter().map(|&c| sizes[c]).product::<usize>(),
                    "{sizes:?} {combination:?}"
                );
            }
        }
    }
    assert_eq!(Combination::EachChoice.rows(&[1, 4, 2, 2, 5]).unwrap().len(), 5);
    assert_eq!(Combination::Pairwise.rows(&[3; 4]).unwrap().len(), 9);
    assert_eq!(Combination::All.rows(&[10; 30]).unwrap_err().kind(), sampline::ErrorKind::TooLarge);

    let sandbox = games();
    for (combination, cases) in [("all", 12), ("pairwise", 6), ("each-choice", 3)] {
        java_with(&sandbox, &["--combine", combination, "--level", "functional"]);
        assert_eq!(sandbox.read("out/product-001/boardgames/JoiningAGameTest.java").matches("@Test").count(), cases);
    }
}

#[test]
fn another_language_is_a_template() {
    let sandbox = games();
    let template = "{% macro expression(e) %}{{ e.name }}{% endmacro %}\n\
                    {% macro path(suite) %}{{ suite.name }}.txt{% endmacro %}\n\
                    {% macro file(suite) %}{{ suite.tests[-1].steps | map(attribute='code') | join(' ') }}{% endmacro %}";
    let arguments = ["generate", "games", "--template", "plan.jinja", "--select", "Ludo", "-o", "out"];
    sandbox.write("plan.jinja", template).succeed(&arguments);
    assert_eq!(sandbox.read("out/product-001/PieceMovement.txt"), "throwDice move");

    sandbox.write("plan.jinja", template.replace("suite.name", "suite.nmae")).refuse(&arguments, &["plan.jinja:2:"]);
    sandbox
        .write("plan.jinja", template.replace("{{ suite.name }}", "../a"))
        .refuse(&arguments, &["inside the output"]);
    sandbox.write("plan.jinja", template.replace("{{ suite.name }}", "a")).refuse(&arguments, &["two suites"]);
    sandbox.write("plan.jinja", "").refuse(&arguments, &["plan.jinja", "lacks the macro"]);
}

#[test]
fn diagrams_are_charts_too() {
    let design = Design::read(in_repository("examples/board-games"), FeatureScope::Concrete).unwrap();
    assert_eq!(design.charts()[1].messages[1].to_string(), "g -> throw -> d");
}

#[test]
fn only_files_that_were_generated_are_replaced() {
    let sandbox = games();
    sandbox.write(MOVEMENT, "mine").refuse(&JAVA, &[MOVEMENT, "not written by Sampline"]);
    assert_eq!(sandbox.read(MOVEMENT), "mine");
    assert!(!sandbox.path("out/products.csv").exists());

    fs::remove_file(sandbox.path(MOVEMENT)).unwrap();
    let generated = java_with(&sandbox, &[]);
    sandbox.write(MOVEMENT, "edited").refuse(&JAVA, &[MOVEMENT, "changed since"]);
    assert_eq!(sandbox.read(MOVEMENT), "edited");

    let outdated = "out/product-003/boardgames/PieceMovementTest.java";
    sandbox.write(MOVEMENT, generated).write("out/product-002/notes.txt", "mine").write(outdated, "edited");
    assert!(java_with(&sandbox, &["--select", "Checkers"]).contains("CheckersBoard"));
    assert_eq!([sandbox.read("out/product-002/notes.txt"), sandbox.read(outdated)], ["mine", "edited"]);
    assert!(!sandbox.path("out/product-002/boardgames").exists() && !sandbox.path("out/product-004").exists());
}
