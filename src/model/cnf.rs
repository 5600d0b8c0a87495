//! Clauses in one flat list.

use super::Lit;

/// A conjunction of clauses over numbered variables. `cnf[i]` is clause `i`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cnf {
    variables: usize,
    literals: Vec<Lit>,
    ends: Vec<usize>,
}

impl Cnf {
    /// No clauses over `variables` variables.
    pub(crate) fn new(variables: usize) -> Self {
        Self { variables, ..Self::default() }
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Adds a variable and returns its number.
    pub(crate) fn add_variable(&mut self) -> usize {
        self.variables += 1;
        self.variables - 1
    }

    /// The clauses, in order.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        (0..self.ends.len()).map(|clause| &self[clause])
    }

    /// Appends a clause.
    pub(crate) fn push(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.literals.extend(clause);
        self.ends.push(self.literals.len());
    }

    /// Gives each variable `v` the number `numbers[v]`.
    pub(crate) fn renumber(&mut self, numbers: &[usize]) {
        for literal in &mut self.literals {
            *literal = Lit::new(numbers[literal.variable()], literal.is_selected());
        }
    }
}

impl std::ops::Index<usize> for Cnf {
    type Output = [Lit];

    #[inline(always)]
    fn index(&self, clause: usize) -> &[Lit] {
        let start = if clause == 0 { 0 } else { self.ends[clause - 1] };
        &self.literals[start..self.ends[clause]]
    }
}

/// Sorts a clause and drops repeated literals. Returns `false` for a clause that always holds.
pub(crate) fn normalize(clause: &mut Vec<Lit>) -> bool {
    clause.sort_unstable();
    clause.dedup();
    !clause.windows(2).any(|pair| pair[0] == !pair[1])
}
