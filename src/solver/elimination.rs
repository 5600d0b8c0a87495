//! Making a formula smaller without changing its solutions on the features: subsumption, shortening
//! by resolution, and elimination of variables that need no coverage.

use crate::model::{Cnf, Lit, normalize};

/// A variable is not eliminated if that means trying more resolutions than this.
const MAX_RESOLUTIONS: usize = 2_000;

/// Nor if a resolvent is longer than this.
const MAX_RESOLVENT: usize = 40;

/// A smaller formula with the same solutions on the first `kept` variables.
pub(crate) fn simplify(cnf: &Cnf, kept: usize) -> Cnf {
    let mut formula = Formula { occurs: vec![Vec::new(); 2 * cnf.variables()], ..Formula::default() };
    cnf.clauses().for_each(|clause| formula.add(clause.to_vec()));
    formula.unchecked.sort_by_key(|&id| std::cmp::Reverse(formula.clauses[id].len()));
    formula.subsume();

    let mut candidates: Vec<Lit> = (kept..cnf.variables()).map(|variable| Lit::new(variable, true)).collect();
    loop {
        let before = candidates.len();
        candidates.sort_by_cached_key(|&lit| formula.occurs[lit.index()].len() * formula.occurs[(!lit).index()].len());
        candidates.retain(|&literal| !formula.eliminate(literal));
        if candidates.len() == before {
            break;
        }
    }

    let mut result = Cnf::new(cnf.variables());
    let remaining = formula.clauses.iter().zip(&formula.signatures).filter(|(_, signature)| **signature != REMOVED);
    remaining.for_each(|(clause, _)| result.push(clause.iter().copied()));
    result
}

/// The signature of a removed clause, which passes no subset test.
const REMOVED: u64 = 0;

#[derive(Default)]
struct Formula {
    /// Each one sorted.
    clauses: Vec<Vec<Lit>>,
    /// For each clause, its variables folded into one word.
    signatures: Vec<u64>,
    /// For each literal, the clauses that have it, and some removed ones.
    occurs: Vec<Vec<usize>>,
    /// The clauses that have not been tried against the others.
    unchecked: Vec<usize>,
}

impl Formula {
    fn add(&mut self, clause: Vec<Lit>) {
        let id = self.clauses.len();
        clause.iter().for_each(|literal| self.occurs[literal.index()].push(id));
        // The top bit keeps the empty clause apart from removed ones.
        self.signatures
            .push(clause.iter().fold(1 << 63, |signature, literal| signature | 1 << (literal.variable() % 63)));
        self.clauses.push(clause);
        self.unchecked.push(id);
    }

    /// Removes or shortens every clause that an unchecked one makes redundant.
    fn subsume(&mut self) {
        while let Some(id) = self.unchecked.pop() {
            let signature = self.signatures[id];
            let occurrences =
                |&&literal: &&Lit| self.occurs[literal.index()].len() + self.occurs[(!literal).index()].len();
            let Some(&rarest) = self.clauses[id].iter().min_by_key(occurrences).filter(|_| signature != REMOVED) else {
                continue;
            };
            for literal in [rarest, !rarest] {
                for place in 0..self.occurs[literal.index()].len() {
                    let other = self.occurs[literal.index()][place];
                    if signature & !self.signatures[other] == 0 && other != id {
                        self.reduce(other, id);
                    }
                }
            }
        }
    }

    /// Removes `target` if it contains `by`, and shortens it if it does but for one sign.
    fn reduce(&mut self, target: usize, by: usize) {
        let mut rest = self.clauses[target].iter();
        let mut opposed = None;
        for literal in &self.clauses[by] {
            match rest.find(|other| other.variable() >= literal.variable()) {
                Some(other) if other == literal => {}
                Some(&other) if other == !*literal && opposed.is_none() => opposed = Some(other),
                _ => return,
            }
        }
        let mut clause = self.remove(target);
        if let Some(opposed) = opposed {
            clause.retain(|&literal| literal != opposed);
            self.add(clause);
        }
    }

    fn remove(&mut self, id: usize) -> Vec<Lit> {
        self.signatures[id] = REMOVED;
        std::mem::take(&mut self.clauses[id])
    }

    /// Replaces a variable's clauses by their resolvents, if those are no more.
    fn eliminate(&mut self, pivot: Lit) -> bool {
        for literal in [pivot, !pivot] {
            self.occurs[literal.index()].retain(|&id| self.signatures[id] != REMOVED);
        }
        let (with, without) = (&self.occurs[pivot.index()], &self.occurs[(!pivot).index()]);
        if with.len() * without.len() > MAX_RESOLUTIONS {
            return false;
        }
        let (mut resolvents, mut resolvent) = (Vec::new(), Vec::new());
        for (&a, &b) in itertools::iproduct!(with, without) {
            resolvent.clear();
            resolvent.extend(
                self.clauses[a].iter().chain(&self.clauses[b]).filter(|lit| lit.variable() != pivot.variable()),
            );
            if normalize(&mut resolvent) {
                if resolvent.len() > MAX_RESOLVENT || resolvents.len() == with.len() + without.len() {
                    return false;
                }
                resolvents.push(resolvent.clone());
            }
        }
        for literal in [pivot, !pivot] {
            for id in std::mem::take(&mut self.occurs[literal.index()]) {
                self.remove(id);
            }
        }
        resolvents.into_iter().for_each(|resolvent| self.add(resolvent));
        self.subsume();
        true
    }
}
