//! Designs that are wrong.

use crate::{JAVA, edit, games};

/// Each edit must be refused at its own line.
fn refuse_edits(file: &str, edits: &[(&str, &str, &str)]) {
    for (old, new, cause) in edits {
        let (sandbox, file) = (games(), format!("games/{file}"));
        let line = edit(&sandbox, &file, old, new);
        sandbox.refuse(&JAVA, &[&format!("{file}:{line}: "), cause]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn faults_in_a_sequence_diagram() {
    refuse_edits(
        "piece-movement.puml",
        &[
            ("g:Game", "g:Gmae", "no class `Gmae` (did you mean `Game`?)"),
            ("throw()", "roll()", "`Dice` has no method `roll`"),
            ("[Playing]", "[Paying]", "`Game` has no state `Paying`"),
            ("d: WithScore", "d: Playing", "`Dice` has no state `Playing`"),
            ("!Trivial", "!Trivia", "no feature `Trivia`"),
            ("g -> d", "g -> e", "no lifeline `e`"),
            ("move(movement)", "move(step)", "test values `step`"),
            ("move(movement)", "move(rating)", "takes (Movement), not (int)"),
            ("returns true", "returns 1", "does not apply to boolean and int"),
            ("g -> g", "d -> g", "none of its methods runs"),
            ("g -> d", "g ->> d", "outside the subset"),
            ("g -> d", "g ->x d", "outside the subset"),
            ("opt <<Optional: !Trivial>>", "loop 3 times", "outside the subset"),
            ("opt <<Optional: !Trivial>>", "opt occupied", "outside the subset"),
            ("autonumber", "!include other.puml", "outside the subset"),
            ("autonumber", "opt <<Optional: Dice>>", "lacks its `end`"),
            ("autonumber", "note over g", "lacks its"),
            ("move(movement)", "move(movement) <<Optional>>", "nothing ties"),
            ("<<Optional>>", "<<Optinal>>", "no known stereotype"),
            ("[Moved]", "[Moved <<Variable>>]", "no part of it depends"),
            ("[Moved]", "[Moved", "lacks its `]`"),
        ],
    );
}

#[test]
fn faults_in_a_class_diagram() {
    refuse_edits(
        "classes.puml",
        &[
            ("winner : Player", "winner : Person", "no class `Person`"),
            ("<|-- LudoBoard", "<|-- Ludo", "no class `Ludo`"),
            ("<<Variable: Ludo>>", "<<Variable: Go>>", "no feature `Go`"),
            ("class Player", "class Player <<Optional>>", "no feature `Player`"),
            ("class Movement", "class Player", "declared already"),
            ("+score : int", "{static} score : int", "outside the subset"),
            ("+score : int", "+score", "needs a type"),
            ("title Board games", "package games {", "outside the subset"),
        ],
    );
}

#[test]
fn faults_in_states_and_values() {
    let nested = format!("{}true{}", "(".repeat(9999), ")".repeat(9999));
    let chained = vec!["true"; 9999].join(" && ");
    refuse_edits(
        "design.toml",
        &[
            ("states.Dice.WithScore", "states.Die.WithScore", "no class `Die`"),
            ("this.winner", "this.loser", "`Game` has no field `loser`"),
            ("this.place(14)", "this.put(14)", "`Board` has no method `put`"),
            ("<<Optional: More>>", "<<Optional: Many>>", "no feature `Many`"),
            ("Chess | Ludo", "Chess | Go", "no feature `Go`"),
            ("this.score == 0", "this.score = 0", "must be true or false"),
            ("this.score = 4", "this.score == 4", "must be a call or an assignment"),
            ("this.score == 0", "this.score ==", "at the end of"),
            ("this.score == 0", &nested, "nested more than"),
            ("this.score == 0", &chained, "nested more than"),
            ("[0, 1500", "[\"0\", 1500", "not [String, int]"),
            ("[0, 1500", "[nan, 1500", "no number"),
            ("Control.HUMAN", "Control.ROBOT", "no constant `ROBOT`"),
            ("<<Variable: Chess>>", "<<Variable: Ludo>>", "none of the variants"),
            ("package", "pakage", "unknown field"),
        ],
    );
}

#[test]
fn invalid_products() {
    let sandbox = games();
    sandbox
        .refuse(&[&JAVA[..], &["--select", "Chess", "--select", "Dice"]].concat(), &["--select", "no valid product"]);
    let header = "Chess,Checkers,Ludo,Trivial,Computer,Online,Two,More,Dice,Quiz";
    sandbox.write("rows.csv", format!("{header}\n1,0,0,0,1,0,1,0,0,0\n1,0,0,0,1,0,0,1,0,0\n"));
    sandbox.refuse(&[&JAVA[..], &["--sample", "rows.csv"]].concat(), &["rows.csv", "configuration 2", "More =>"]);
}

#[test]
fn an_object_that_the_caller_never_gets_cannot_change() {
    let sandbox = games();
    edit(&sandbox, "games/design.toml", "\"this.dice = Dice <<Optional>>\",", "");
    let line = edit(&sandbox, "games/piece-movement.puml", "g -> d", "g -> d");
    let place = format!("piece-movement.puml:{line}: ");
    sandbox.refuse(&JAVA, &[&place, "expects `d` to become WithScore, but nothing gives `d` to `g`"]);

    // It may also get there through another object.
    edit(&sandbox, "games/classes.puml", "+squares : int", "+squares : int\n+dice : Dice");
    edit(
        &sandbox,
        "games/design.toml",
        "\"this.place(14)\",",
        "\"this.dice = Dice <<Optional>>\", \"this.place(14)\",",
    );
    sandbox.succeed(&JAVA);
}
