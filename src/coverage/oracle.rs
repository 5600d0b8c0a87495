//! Whether some solution has given literals, decided without trust in the samplers' solver.
//!
//! That solver is fast, so it may offer a solution, which counts once it has passed the model's own
//! clauses. Its word that there is none never counts: that takes a conflict in the checker's own
//! propagation, which may first prove that solver's lemmas, or the backend.

use std::borrow::Cow;

use itertools::Itertools;

use super::propagation::Propagation;
use crate::model::{Cnf, Lit, LiteralSet, literals_to_row, row_to_literals};
use crate::solver::{Backend, LANES, Propagator, Solver};
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet, SetBuf};
use crate::support::seed;

/// The most questions in one batch.
pub(super) const BATCH: usize = LANES;

/// From so many clauses on, a whole solution is costly, and leaving out the needless clauses pays.
const LARGE: usize = 100_000;

/// A real model has a first solution after far less than one conflict for so many variables. On a formula that
/// is harder, the backend finds the backbone sooner.
const VARIABLES_PER_CONFLICT: usize = 16;

/// What is known of a formula before any question.
#[derive(Debug)]
pub(super) struct Facts {
    /// What holds in every solution, as far as it is proven.
    pub root: Propagation,
    /// Where the samplers' solver starts. Nothing in it is believed.
    hints: Propagator,
    is_hard: bool,
}

impl Facts {
    /// The facts of a formula, or `None` if it has no solution.
    pub fn of(cnf: &Cnf) -> Option<Self> {
        let facts = Self { root: Propagation::of(cnf)?, hints: Propagator::new(cnf), is_hard: false };
        let mut oracle = facts.oracle(cnf);
        oracle.solve(&[], |_| false)?;
        let is_hard = oracle.hints().conflicts() * VARIABLES_PER_CONFLICT > cnf.variables();
        drop(oracle);
        Some(Self { is_hard, ..facts })
    }

    pub fn oracle<'a>(&'a self, cnf: &'a Cnf) -> Oracle<'a> {
        Oracle { cnf, facts: self, root: Cow::Borrowed(&self.root), hints: None, backend: None, verified: None }
    }

    /// The facts with the backbone: every value that all solutions share. It is sought among the
    /// `unseen` literals, since each of the others is known to be in some solution.
    pub fn with_backbone(&self, cnf: &Cnf, mut unseen: SetBuf<LiteralSet>) -> Self {
        let (mut oracle, mut random) = (self.oracle(cnf), seed::random(0));
        let is_large = cnf.clauses().len() >= LARGE;
        unseen.rule_out(self.root.literals());
        while let Some(lowest) = unseen.lowest() {
            let answers = if is_large {
                vec![(lowest, oracle.solve_nearby(&[lowest]))]
            } else if self.is_hard {
                vec![(lowest, oracle.decide(&LiteralSet::of(2 * cnf.variables(), [lowest])))]
            } else {
                // Literals far apart tend to be unrelated, so that one solution shows many others.
                let sought: Vec<Lit> = unseen.ones().step_by(unseen.count().div_ceil(BATCH)).collect();
                let questions = sought.iter().map(|&literal| LiteralSet::of(2 * cnf.variables(), [literal]));
                let answers = oracle.solve_batch(questions, |_| rand::Rng::next_u64(&mut random));
                sought.into_iter().zip(answers).collect()
            };
            for (literal, answer) in answers {
                match answer {
                    Some(solution) => _ = unseen.subtract(&solution),
                    None => {
                        oracle.root.to_mut().assume([!literal]);
                        oracle.hints().learn_conflict(&[literal]);
                    }
                }
                unseen.discard(literal);
            }
            unseen.rule_out(oracle.root.literals());
        }
        let facts = oracle.into_facts();
        if !is_large {
            return facts;
        }
        let pruned = pruned(cnf, facts.root.literals());
        Propagation::of(&pruned).map_or(facts, |root| Self { root, hints: Propagator::new(&pruned), ..*self })
    }
}

/// Answers the questions of one thread. Its parts start on first use, since most checks need few.
pub(super) struct Oracle<'a> {
    cnf: &'a Cnf,
    facts: &'a Facts,
    root: Cow<'a, Propagation>,
    hints: Option<Solver<'a>>,
    backend: Option<Backend>,
    /// The last hint that passed by itself.
    verified: Option<SetBuf<LiteralSet>>,
}

impl<'a> Oracle<'a> {
    /// A solution with all of `literals`, if there is one. It tends to the `preferred` values.
    pub fn solve(&mut self, literals: &[Lit], preferred: impl FnMut(usize) -> bool) -> Option<SetBuf<LiteralSet>> {
        let question = LiteralSet::of(2 * self.cnf.variables(), literals.iter().copied());
        let mut hint = question.clone();
        let hint = self.hints().complete(&mut hint, preferred).then(|| literals_to_row(&hint));
        self.confirm(&question, hint)
    }

    /// Like [`solve`](Self::solve), but near the last such solution, which is much faster on a large formula.
    pub fn solve_nearby(&mut self, literals: &[Lit]) -> Option<SetBuf<LiteralSet>> {
        let hint = self.hints().solve_near_latest(literals).map(Row::to_owned);
        self.confirm(&LiteralSet::of(2 * self.cnf.variables(), literals.iter().copied()), hint)
    }

    /// The `hint` if it answers the question, and else an answer without it.
    fn confirm(&mut self, question: &LiteralSet, hint: Option<SetBuf<Row>>) -> Option<SetBuf<LiteralSet>> {
        let hint = hint.map(|hint| row_to_literals(&hint, self.cnf.variables()));
        let Some(hint) = hint.filter(|hint| question.is_subset(hint) && self.is_solution(hint)) else {
            return self.decide(question);
        };
        self.verified = Some(hint.clone());
        Some(hint)
    }

    /// Like [`solve`](Self::solve) for up to [`BATCH`] questions. Bit `i` of `preferred` is for question `i`.
    pub fn solve_batch(
        &mut self,
        questions: impl IntoIterator<Item: AsRef<LiteralSet>>,
        preferred: impl FnMut(usize) -> u64,
    ) -> Vec<Option<SetBuf<LiteralSet>>> {
        let variables = self.cnf.variables();
        let questions = Matrix::from_rows(2 * variables, questions);
        let mut hints = questions.clone();
        if hints.rows().any(|hint| hint.count() < variables) {
            self.hints().complete_batch(&mut hints, preferred);
        }
        let hints = BitMatrix::from_rows(variables, hints.rows().map(literals_to_row));
        let sound = [satisfying(self.cnf, &hints)];
        let answer = |(lane, question): (usize, &LiteralSet)| {
            let hint = row_to_literals(&hints[lane], variables);
            if sound.has(lane) && question.is_subset(&hint) { Some(hint) } else { self.decide(question) }
        };
        questions.rows().enumerate().map(answer).collect()
    }

    /// Proves the lemmas by which a quick search refutes `prefix` with each of `lasts`, up to the first that fits.
    pub fn learn_to_refute(&mut self, prefix: &[Lit], mut lasts: impl Iterator<Item = Lit>) {
        lasts.any(|last| self.hints().solve_near_latest(&[prefix, &[last]].concat()).is_some());
        self.prove_lemmas();
    }

    /// Whether the formula is large, and propagation misses many of its conflicts.
    pub fn hides_conflicts(&mut self) -> bool {
        self.cnf.clauses().len() >= LARGE && self.hints().has_weak_propagation()
    }

    /// Those of `lasts` that are proven to be in no solution with `hub`. It ends at the first that seems to be in one.
    pub fn refuted_beside(&mut self, hub: Lit, lasts: &[Lit]) -> Vec<Lit> {
        if lasts.is_empty() {
            return Vec::new();
        }
        let (mut refuted, open) = self.split_by_propagation(hub, lasts);
        let claimed = open.iter().take_while(|&&last| self.hints().solve_near_latest(&[hub, last]).is_none()).count();
        if claimed > 0 {
            self.prove_lemmas();
            refuted.extend(self.split_by_propagation(hub, &open[..claimed]).0);
        }
        refuted
    }

    /// Those of `lasts` that propagation refutes beside `hub`, and the others.
    fn split_by_propagation(&mut self, hub: Lit, lasts: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let propagation = self.propagation();
        let root = propagation.mark();
        let is_possible = propagation.assume([hub]);
        let split = lasts.iter().partition(|&&last| {
            let is_refuted = !is_possible || !propagation.allows([last]);
            if is_refuted {
                propagation.assume([!last]);
            }
            is_refuted
        });
        propagation.backtrack(root);
        split
    }

    /// The checker's propagation, with all that it has proven. Take back any assumption before the next question.
    pub fn propagation(&mut self) -> &mut Propagation {
        self.root.to_mut()
    }

    /// Answers without believing a hint.
    fn decide(&mut self, question: &LiteralSet) -> Option<SetBuf<LiteralSet>> {
        self.prove_lemmas();
        if !self.propagation().allows(question.ones()) {
            return None;
        }
        let backend = self.backend.get_or_insert_with(|| Backend::new(self.cnf));
        let solution = backend.solve(&question.ones().collect::<Vec<_>>()).ok()?;
        Some(LiteralSet::of(2 * self.cnf.variables(), solution))
    }

    fn prove_lemmas(&mut self) {
        let lemmas = self.hints.as_mut().map(Solver::take_lemmas).unwrap_or_default();
        lemmas.iter().for_each(|lemma| self.propagation().learn(lemma));
    }

    fn into_facts(mut self) -> Facts {
        self.prove_lemmas();
        let hints = self.hints.map_or_else(|| self.facts.hints.clone(), Solver::into_propagator);
        Facts { root: self.root.into_owned(), hints, is_hard: self.facts.is_hard }
    }

    fn is_solution(&self, assignment: &LiteralSet) -> bool {
        let Some(verified) = &self.verified else {
            return self.cnf.clauses().all(|clause| clause.iter().any(|&literal| assignment.has(literal)));
        };
        // Only a clause that has lost a literal since then can be broken.
        let mut changed = assignment.to_owned();
        changed.subtract(verified);
        changed.ones().all(|literal| self.root.survives(literal, assignment))
    }

    fn hints(&mut self) -> &mut Solver<'a> {
        self.hints.get_or_insert_with(|| Solver::with_propagator(self.cnf, self.facts.hints.clone()).recording_lemmas())
    }
}

/// A formula with the same solutions, given that all have `root`. It lacks what that settles, and the
/// clauses that contain another.
fn pruned(cnf: &Cnf, root: &LiteralSet) -> Cnf {
    let mut pruned = Cnf::new(cnf.variables());
    root.ones().for_each(|literal| pruned.push([literal]));
    let open = cnf.clauses().filter(|clause| !clause.iter().any(|&literal| root.has(literal)));
    let open = open.map(|clause| clause.iter().copied().filter(|&literal| !root.has(!literal)).collect_vec());
    // Each kept clause is listed under the one of its literals that has the shortest list.
    let mut kept: Vec<Vec<usize>> = vec![Vec::new(); 2 * cnf.variables()];
    for clause in open.sorted_by_key(Vec::len) {
        let is_contained = |&other: &usize| pruned[other].iter().all(|literal| clause.contains(literal));
        if !clause.iter().any(|literal| kept[literal.index()].iter().any(is_contained)) {
            let rarest = clause.iter().map(|literal| literal.index()).min_by_key(|&index| kept[index].len());
            rarest.inspect(|&index| kept[index].push(pruned.clauses().len()));
            pruned.push(clause);
        }
    }
    pruned
}

/// Which of up to 64 rows, with a bit for every variable, satisfy all clauses.
fn satisfying(cnf: &Cnf, rows: &BitMatrix) -> u64 {
    let columns = rows.columns();
    let both_values = |column: &RowSet| column.first().map_or([0, 0], |&selected| [selected, !selected]);
    let holding: Vec<u64> = columns.rows().flat_map(both_values).collect();
    let satisfying = |clause: &[Lit]| clause.iter().fold(0, |any, literal| any | holding[literal.index()]);
    cnf.clauses().fold(u64::MAX, |all, clause| all & satisfying(clause))
}
