//! The checker's own unit propagation, by counting the false literals of each clause.
//!
//! It knows the model's clauses, and the lemmas that it has proven itself. So a conflict here is a proof.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, SetBuf};
use crate::support::graph::Graph;

/// The clauses, by the literals whose truth takes one of theirs away.
#[derive(Debug)]
struct Occurrences {
    /// What a literal implies through clauses of one or two literals.
    implied: Graph<Lit>,
    /// The numbers in `long` of the clauses that have its negation.
    weakened: Graph<u32>,
    long: Cnf,
}

/// An assignment that is closed under unit propagation.
#[derive(Clone, Debug)]
pub(super) struct Propagation {
    occurrences: Arc<Occurrences>,
    literals: SetBuf<LiteralSet>,
    /// The literals in the order of their assignment. The first `counted` are reflected in `left`.
    trail: Vec<Lit>,
    counted: usize,
    /// For each long clause, how many of its literals are not false.
    left: Vec<u32>,
    /// For each literal, the lemmas that have its negation. Empty until there is one.
    lemmas: Vec<Vec<Arc<[Lit]>>>,
}

impl Propagation {
    /// What the unit clauses imply, or `None` if they conflict.
    pub fn of(cnf: &Cnf) -> Option<Self> {
        let (mut units, mut implications, mut long) = (Vec::new(), Vec::new(), Cnf::new(cnf.variables()));
        let against = |literal: Lit| (!literal).index() as u32;
        for clause in cnf.clauses() {
            match *clause {
                [] => return None,
                [unit] => {
                    units.push(unit);
                    implications.push((against(unit), unit));
                }
                [a, b] => implications.extend([(against(a), b), (against(b), a)]),
                _ => long.push(clause.iter().copied()),
            }
        }
        let members =
            long.clauses().zip(0..).flat_map(|(clause, number)| clause.iter().map(move |&it| (against(it), number)));
        let weakened = Graph::from_edges(2 * cnf.variables(), members);
        let implied = Graph::from_edges(2 * cnf.variables(), implications.iter().copied());
        let mut root = Self {
            left: long.clauses().map(|clause| clause.len() as u32).collect(),
            occurrences: Arc::new(Occurrences { implied, weakened, long }),
            literals: LiteralSet::empty(2 * cnf.variables()),
            trail: Vec::new(),
            counted: 0,
            lemmas: Vec::new(),
        };
        root.assume(units).then_some(root)
    }

    /// The literals that are true.
    pub fn literals(&self) -> &LiteralSet {
        &self.literals
    }

    /// A point to [`backtrack`](Self::backtrack) to.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// The literals that were assigned after a mark.
    pub fn since(&self, mark: usize) -> &[Lit] {
        &self.trail[mark..]
    }

    /// Makes `literals` true with all that they imply. On a conflict it changes nothing, and returns `false`.
    pub fn assume(&mut self, literals: impl IntoIterator<Item = Lit>) -> bool {
        let mark = self.mark();
        let holds = literals.into_iter().all(|literal| assign(&mut self.literals, &mut self.trail, literal))
            && self.propagate();
        if !holds {
            self.backtrack(mark);
        }
        holds
    }

    /// Whether [`assume`](Self::assume) would succeed.
    pub fn allows(&mut self, literals: impl IntoIterator<Item = Lit>) -> bool {
        let mark = self.mark();
        let holds = self.assume(literals);
        self.backtrack(mark);
        holds
    }

    /// Adds a lemma if its negation leads to a conflict. Only what holds in every solution may be assumed.
    pub fn learn(&mut self, lemma: &[Lit]) {
        if self.allows(lemma.iter().map(|&literal| !literal)) {
            return;
        }
        let lemma: Arc<[Lit]> = lemma.iter().copied().filter(|&literal| !self.literals.has(!literal)).collect();
        if let [unit] = lemma[..] {
            self.assume([unit]);
        } else {
            self.lemmas.resize(2 * self.occurrences.long.variables(), Vec::new());
            lemma.iter().for_each(|&literal| self.lemmas[(!literal).index()].push(lemma.clone()));
        }
    }

    /// Takes back what was assigned after a mark.
    pub fn backtrack(&mut self, mark: usize) {
        for literal in &self.trail[mark..self.counted] {
            self.occurrences.weakened[literal.index() as u32]
                .iter()
                .for_each(|&clause| self.left[clause as usize] += 1);
        }
        self.counted = mark;
        self.trail.drain(mark..).for_each(|literal| self.literals.discard(literal));
    }

    /// Whether `solution` satisfies each clause that has the negation of `literal`.
    pub fn survives(&self, literal: Lit, solution: &LiteralSet) -> bool {
        let (Occurrences { implied, weakened, long }, node) = (&*self.occurrences, literal.index() as u32);
        implied[node].iter().all(|&other| solution.has(other))
            && weakened[node].iter().all(|&clause| long[clause as usize].iter().any(|&other| solution.has(other)))
    }

    fn propagate(&mut self) -> bool {
        let Self { occurrences, literals, trail, counted, left, lemmas } = self;
        let mut holds = true;
        while holds && *counted < trail.len() {
            let node = trail[*counted].index() as u32;
            *counted += 1;
            holds = occurrences.implied[node].iter().all(|&implied| assign(literals, trail, implied));
            // Even after a conflict, so that backtracking finds every count lowered.
            for &clause in &occurrences.weakened[node] {
                left[clause as usize] -= 1;
                if holds && left[clause as usize] < 2 {
                    let last = occurrences.long[clause as usize].iter().find(|&&other| !literals.has(!other));
                    holds = last.is_some_and(|&last| assign(literals, trail, last));
                }
            }
            for lemma in lemmas.get(node as usize).into_iter().flatten() {
                let open = lemma.iter().filter(|&&other| !literals.has(!other)).at_most_one().ok();
                if let Some(last) = open {
                    holds = holds && last.is_some_and(|&last| assign(literals, trail, last));
                }
            }
        }
        holds
    }
}

/// Makes a literal true, unless it is false.
#[inline(always)]
fn assign(literals: &mut LiteralSet, trail: &mut Vec<Lit>, literal: Lit) -> bool {
    if !literals.has(literal) && !literals.has(!literal) {
        literals.add(literal);
        trail.push(literal);
    }
    literals.has(literal)
}
