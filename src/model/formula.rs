//! Propositional formulas, and their translation to clauses in linear size.
//!
//! Every helper variable is defined by an equivalence. So the valid configurations stay exactly
//! the same, and propagation alone finds the helpers' values.

use itertools::Itertools;

use super::{Lit, ModelBuilder};

/// Up to this size, a group's members exclude each other pair by pair, which propagates fastest.
const LARGEST_PAIRWISE_GROUP: usize = 256;

/// A longer condition gets a helper variable rather than being repeated in many clauses.
const LONGEST_REPEATED_CONDITION: usize = 4;

/// A constraint over the variables of a [`ModelBuilder`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// The literal holds.
    Literal(Lit),
    /// The operand does not hold.
    Not(Box<Formula>),
    /// All operands hold.
    And(Vec<Formula>),
    /// Some operand holds.
    Or(Vec<Formula>),
    /// Both operands hold, or neither.
    Iff(Box<[Formula; 2]>),
    /// No two operands hold.
    AtMostOne(Vec<Formula>),
}

impl Formula {
    /// `self => consequence`.
    #[must_use]
    pub fn implies(self, consequence: Self) -> Self {
        Self::Or(vec![!self, consequence])
    }

    /// Whether it holds, given which literals do.
    pub fn holds(&self, is_true: &impl Fn(Lit) -> bool) -> bool {
        let holds = |operand: &Self| operand.holds(is_true);
        match self {
            Self::Literal(literal) => is_true(*literal),
            Self::Not(operand) => !holds(operand),
            Self::And(operands) => operands.iter().all(holds),
            Self::Or(operands) => operands.iter().any(holds),
            Self::Iff(sides) => holds(&sides[0]) == holds(&sides[1]),
            Self::AtMostOne(operands) => operands.iter().filter(|operand| holds(operand)).count() <= 1,
        }
    }

    /// The highest of its variables.
    pub(super) fn last_variable(&self) -> usize {
        let operands = match self {
            Self::Literal(literal) => return literal.variable(),
            Self::Not(operand) => std::slice::from_ref(&**operand),
            Self::And(operands) | Self::Or(operands) | Self::AtMostOne(operands) => operands,
            Self::Iff(sides) => &sides[..],
        };
        operands.iter().map(Self::last_variable).max().unwrap_or(0)
    }
}

impl std::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl ModelBuilder {
    /// Requires that a formula holds.
    pub fn require(&mut self, formula: &Formula) {
        let mut text = String::new();
        self.write_formula(formula, false, &mut text);
        self.require_as(formula, text);
    }

    /// Requires that a formula holds, which messages show as `text`.
    pub fn require_as(&mut self, formula: &Formula, text: String) {
        self.begin(text, false);
        self.require_unless(formula, true, Vec::new());
    }

    /// Appends a formula in UVL's syntax.
    fn write_formula(&self, formula: &Formula, is_operand: bool, text: &mut String) {
        let (opening, operator, operands): (_, _, Vec<&Formula>) = match formula {
            Formula::Literal(literal) => return text.push_str(&self.wording(*literal)),
            Formula::Not(operand) => {
                text.push('!');
                return self.write_formula(operand, true, text);
            }
            Formula::And(parts) if parts.is_empty() => return text.push_str("true"),
            Formula::Or(parts) if parts.is_empty() => return text.push_str("false"),
            Formula::And(parts) => ("", " & ", parts.iter().collect()),
            Formula::Or(parts) => match &parts[..] {
                [Formula::Not(condition), consequence] => ("", " => ", vec![condition, consequence]),
                _ => ("", " | ", parts.iter().collect()),
            },
            Formula::Iff(sides) => ("", " <=> ", sides.iter().collect()),
            Formula::AtMostOne(parts) => ("at most 1 of ", ", ", parts.iter().collect()),
        };
        text.extend([if is_operand { "(" } else { "" }, opening]);
        for (place, operand) in operands.into_iter().enumerate() {
            text.push_str(if place > 0 { operator } else { "" });
            self.write_formula(operand, true, text);
        }
        text.push_str(if is_operand { ")" } else { "" });
    }

    /// Adds to the current constraint that no two of `members` hold.
    pub(super) fn exclude_each_other(&mut self, members: &[Lit]) {
        if members.len() <= LARGEST_PAIRWISE_GROUP {
            members.iter().array_combinations().for_each(|[&a, &b]| self.emit([!a, !b]));
        } else {
            for (earlier, member) in self.any_before(members) {
                self.emit([!earlier, !member]);
            }
        }
    }

    /// Requires that `formula` has `value`, unless one of `excuses` holds.
    fn require_unless(&mut self, formula: &Formula, value: bool, mut excuses: Vec<Lit>) {
        match (formula, value) {
            (Formula::Not(operand), _) => self.require_unless(operand, !value, excuses),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                if excuses.len() > LONGEST_REPEATED_CONDITION {
                    excuses = vec![self.define_any(&excuses)];
                }
                parts.iter().for_each(|part| self.require_unless(part, value, excuses.clone()));
            }
            (Formula::Or(_), true) | (Formula::And(_), false) => {
                let mut compounds = Vec::new();
                collect_options(formula, value, &mut excuses, &mut compounds);
                // One compound option can be multiplied out for free; more could explode.
                let last = compounds.pop();
                excuses.extend(compounds.iter().map(|&(part, value)| self.define(part).signed(value)));
                match last {
                    Some((part, value)) => self.require_unless(part, value, excuses),
                    None => self.emit(excuses),
                }
            }
            (Formula::Iff(sides), _) => {
                let (left, right) = (self.define(&sides[0]), self.define(&sides[1]).signed(value));
                self.emit(excuses.iter().copied().chain([!left, right]));
                self.emit(excuses.iter().copied().chain([left, !right]));
            }
            (Formula::AtMostOne(parts), true) if excuses.is_empty() => {
                let members = self.define_each(parts);
                self.exclude_each_other(&members);
            }
            (Formula::Literal(_) | Formula::AtMostOne(_), _) => {
                excuses.push(self.define(formula).signed(value));
                self.emit(excuses);
            }
        }
    }

    /// A literal that holds exactly when `formula` does.
    fn define(&mut self, formula: &Formula) -> Lit {
        match formula {
            Formula::Literal(literal) => *literal,
            Formula::Not(operand) => !self.define(operand),
            Formula::Or(parts) => {
                let options = self.define_each(parts);
                self.define_any(&options)
            }
            Formula::And(parts) => {
                let failures: Vec<Lit> = parts.iter().map(|part| !self.define(part)).collect();
                !self.define_any(&failures)
            }
            Formula::Iff(sides) => {
                let (left, right) = (self.define(&sides[0]), self.define(&sides[1]));
                let unequal = [!self.define_any(&[!left, right]), !self.define_any(&[left, !right])];
                !self.define_any(&unequal)
            }
            Formula::AtMostOne(parts) => {
                let members = self.define_each(parts);
                let steps = self.any_before(&members);
                let seconds: Vec<Lit> =
                    steps.iter().map(|&(earlier, member)| !self.define_any(&[!earlier, !member])).collect();
                !self.define_any(&seconds)
            }
        }
    }

    fn define_each(&mut self, formulas: &[Formula]) -> Vec<Lit> {
        formulas.iter().map(|formula| self.define(formula)).collect()
    }

    /// A literal that holds exactly when one of `options` does.
    pub(super) fn define_any(&mut self, options: &[Lit]) -> Lit {
        if let [only] = options {
            return *only;
        }
        let any = self.helper();
        options.iter().for_each(|&option| self.emit([!option, any]));
        self.emit(options.iter().copied().chain([!any]));
        any
    }

    /// Pairs each member but the first with a literal that says whether an earlier member holds.
    fn any_before(&mut self, members: &[Lit]) -> Vec<(Lit, Lit)> {
        let mut steps: Vec<(Lit, Lit)> = Vec::new();
        for pair in members.windows(2) {
            let earlier = steps.last().map_or(pair[0], |&(before, _)| self.define_any(&[before, pair[0]]));
            steps.push((earlier, pair[1]));
        }
        steps
    }
}

/// Flattens the ways in which `formula` can have `value` into literals and other formulas.
fn collect_options<'a>(
    formula: &'a Formula,
    value: bool,
    literals: &mut Vec<Lit>,
    compounds: &mut Vec<(&'a Formula, bool)>,
) {
    match (formula, value) {
        (Formula::Literal(literal), _) => literals.push(literal.signed(value)),
        (Formula::Not(operand), _) => collect_options(operand, !value, literals, compounds),
        (Formula::Or(parts), true) | (Formula::And(parts), false) => {
            parts.iter().for_each(|part| collect_options(part, value, literals, compounds));
        }
        _ => compounds.push((formula, value)),
    }
}
