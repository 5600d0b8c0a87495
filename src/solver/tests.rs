//! The search near a known solution, beside brute force.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::index;

use super::Solver;
use super::nearby::Fit;
use crate::model::{Cnf, Lit};
use crate::support::bits::Bits;
use crate::support::seed::{self, Random};

const VARIABLES: usize = 14;

fn draw(random: &mut Random, count: usize) -> Vec<Lit> {
    index::sample(random, VARIABLES, count).into_iter().map(|variable| Lit::new(variable, random.random())).collect()
}

fn satisfies(row: u64, clause: &[Lit]) -> bool {
    clause.iter().any(|literal| literal.holds_in([row]))
}

/// A random formula, and all its solutions.
fn formula(random: &mut Random) -> (Cnf, Vec<u64>) {
    let mut cnf = Cnf::new(VARIABLES);
    (0..50).for_each(|clause| cnf.push(draw(random, if clause < 3 { 2 } else { 3 })));
    let all = (0..1 << VARIABLES).filter(|&row| cnf.clauses().all(|clause| satisfies(row, clause))).collect();
    (cnf, all)
}

#[test]
fn questions_that_share_a_prefix_get_the_answers_of_brute_force() {
    let mut answers = [0, 0];
    for seed in 0..200 {
        let mut random = seed::random(seed);
        let (cnf, all) = formula(&mut random);
        let mut solver = Solver::new(&cnf).recording_lemmas();
        for length in [1, 0, 2, 1, 1] {
            let prefix = draw(&mut random, length);
            for last in (0..VARIABLES).flat_map(Lit::both) {
                let question = [&prefix[..], &[last]].concat();
                let has_it = |row: &u64| question.iter().all(|literal| literal.holds_in([*row]));
                let answer = solver.solve_near_latest(&question).map(|solution| solution[0]);
                assert_eq!(answer.is_some(), all.iter().any(has_it), "seed {seed}");
                assert!(answer.iter().all(|row| all.contains(row) && has_it(row)), "seed {seed}");
                answers[usize::from(answer.is_some())] += 1;
            }
        }
        assert!(solver.take_lemmas().iter().all(|lemma| all.iter().all(|&row| satisfies(row, lemma))), "seed {seed}");
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

#[test]
fn a_row_takes_exactly_what_leaves_it_satisfiable() {
    let (mut lemmas, mut refusals) = (0, 0);
    for seed in 0..300 {
        let mut random = seed::random(seed);
        let (cnf, all) = formula(&mut random);
        let mut draw = |count| draw(&mut random, count);
        let mut solver = Solver::new(&cnf).recording_lemmas();
        let first = solver.solve_near_latest(&[]).map(ToOwned::to_owned);
        assert_eq!(first.is_some(), !all.is_empty());
        let Some(first) = first else { continue };
        // The rows take turns, so each lacks what the solver has learned from the others.
        let mut rows = vec![(solver.propagator().root().to_owned(), first, all.clone()); 8];
        for turn in 0..64 {
            let ((row, solution, left), literals) = (&mut rows[turn % 8], draw(1 + turn % 3 / 2));
            let fitting =
                left.iter().copied().filter(|&it| literals.iter().all(|lit| lit.holds_in([it]))).collect_vec();
            let fit = solver.extend(row, solution, &literals, &mut Vec::new());
            assert_eq!(fit, if fitting.is_empty() { Fit::No } else { Fit::Yes }, "seed {seed}");
            if fit == Fit::Yes {
                *left = fitting;
            }
            refusals += usize::from(fit == Fit::No);
            assert!(left.contains(&solution[0]), "seed {seed}");
            assert!(left.iter().all(|&it| row.ones().all(|literal| literal.holds_in([it]))), "seed {seed}");
        }
        for lemma in solver.take_lemmas() {
            lemmas += 1;
            assert!(all.iter().all(|&row| satisfies(row, &lemma)), "seed {seed}");
        }
    }
    assert!(lemmas > 1000 && refusals > 1000, "{lemmas} lemmas, {refusals} refusals");
}
