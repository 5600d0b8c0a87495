//! The smaller problem that is really solved: core and dead features are set aside, equivalent
//! features are one variable, and most helper variables are gone.

use rayon::prelude::*;

use crate::coverage::Demand;
use crate::model::{Cnf, Lit, normalize};
use crate::solver::{Propagator, Solver, simplify};
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet};
use crate::support::graph::Graph;

/// What a feature has become.
#[derive(Clone, Copy, Debug)]
enum Image {
    Fixed(bool),
    Follows(Lit),
}

/// A formula whose first variables decide all features of a model.
#[derive(Clone, Debug)]
pub(crate) struct Reduction {
    pub cnf: Cnf,
    /// The number of variables that stand for features.
    pub features: usize,
    /// See [`Solver::has_weak_propagation`].
    pub has_weak_propagation: bool,
    images: Vec<Image>,
}

impl Reduction {
    /// Reduces a formula whose first `features` variables count. `None` if that shows it to be
    /// unsatisfiable.
    pub fn of(cnf: &Cnf, features: usize) -> Option<Self> {
        let images: Vec<Image> = (0..features).map(|variable| Image::Follows(Lit::new(variable, true))).collect();
        let merged = merge(cnf, features, &images)?;
        let reduction = merged.simplified()?;
        if Solver::new(&reduction.cnf).has_weak_propagation() {
            let reduction = reduction.with_backbone()?.simplified()?;
            Some(Self { has_weak_propagation: Solver::new(&reduction.cnf).has_weak_propagation(), ..reduction })
        } else {
            Some(reduction)
        }
    }

    fn simplified(&self) -> Option<Self> {
        merge(&simplify(&self.cnf, self.features), self.features, &self.images)
    }

    /// Also sets aside the variables that only a search shows to be fixed.
    fn with_backbone(&self) -> Option<Self> {
        let (mut cnf, threads) = (self.cnf.clone(), rayon::current_num_threads());
        let fixed_in_share = |share: usize| {
            let mut solver = Solver::new(&self.cnf);
            let variables = (share..self.cnf.variables()).step_by(threads);
            solver.learn_backbone_nearby(variables).then(|| solver.propagator().root().to_owned())
        };
        // Whatever the split, the shares add up to the same backbone.
        let shares: Vec<_> = (0..threads).into_par_iter().map(fixed_in_share).collect::<Option<_>>()?;
        shares.iter().flat_map(|fixed| fixed.ones()).for_each(|literal| cnf.push([literal]));
        merge(&cnf, self.features, &self.images)
    }

    /// A demand on the model's features as one on the reduced variables.
    pub fn demand(&self, demand: &Demand) -> Demand {
        let variables = demand.variables.iter().filter_map(|&feature| match self.images[feature] {
            Image::Fixed(_) => None,
            Image::Follows(literal) => Some(literal.variable()),
        });
        Demand::new(variables, demand.strength)
    }

    /// For each reduced variable, the literals of `features` that hold exactly when it is selected.
    pub fn representatives(&self, features: impl Iterator<Item = usize>) -> Vec<Vec<Lit>> {
        let mut literals = vec![Vec::new(); self.features];
        for feature in features {
            if let Image::Follows(literal) = self.images[feature] {
                literals[literal.variable()].push(Lit::new(feature, literal.is_selected()));
            }
        }
        literals
    }

    /// Literals of features in the reduced variables, or `None` if one cannot hold.
    pub fn reduce(&self, literals: &[Lit]) -> Option<Vec<Lit>> {
        let mut reduced = Vec::new();
        for literal in literals {
            match self.images.get(literal.variable())?.signed(literal.is_selected()) {
                Image::Fixed(holds) => holds.then_some(())?,
                Image::Follows(literal) => reduced.push(literal),
            }
        }
        Some(reduced)
    }

    /// Rows over the reduced variables as rows over the model's features.
    pub fn expand(&self, rows: &BitMatrix) -> BitMatrix {
        let (columns, all) = (rows.columns(), RowSet::full(rows.height()));
        let mut expanded = Matrix::<RowSet>::new(self.images.len(), rows.height());
        for (feature, image) in self.images.iter().enumerate() {
            match *image {
                Image::Fixed(false) => {}
                Image::Fixed(true) => expanded[feature].unite(&all),
                Image::Follows(literal) if literal.is_selected() => {
                    expanded[feature].unite(&columns[literal.variable()])
                }
                Image::Follows(literal) => {
                    expanded[feature].unite(&all);
                    expanded[feature].subtract(&columns[literal.variable()]);
                }
            }
        }
        BitMatrix::from_columns(&expanded)
    }
}

/// Drops the variables that are fixed, equivalent to an earlier one, or unused helpers.
fn merge(cnf: &Cnf, features: usize, earlier: &[Image]) -> Option<Reduction> {
    let propagator = Propagator::new(cnf);
    let root = propagator.root();
    // Propagation of the root can leave a long clause with only two open literals.
    let mut open = Cnf::new(cnf.variables());
    for clause in cnf.clauses().filter(|clause| !clause.iter().any(|&literal| root.has(literal))) {
        open.push(clause.iter().copied().filter(|&literal| !root.has(!literal)));
    }
    let representatives = class_representatives(&open);
    if propagator.is_contradictory() || representatives.chunks(2).any(|pair| pair[0] == pair[1]) {
        return None;
    }

    let is_used = Row::of(cnf.variables(), open.clauses().flatten().map(|lit| representatives[lit.index()].variable()));
    let mut reduction = Reduction { cnf: Cnf::new(0), features: 0, has_weak_propagation: false, images: Vec::new() };
    let mut images: Vec<Image> = Vec::new();
    for variable in 0..cnf.variables() {
        let (literal, representative) = (Lit::new(variable, true), representatives[2 * variable]);
        images.push(if root.has(literal) || root.has(!literal) {
            Image::Fixed(root.has(literal))
        } else if representative != literal {
            images[representative.variable()].signed(representative.is_selected())
        } else if variable < features || is_used.has(variable) {
            reduction.features += usize::from(variable < features);
            Image::Follows(Lit::new(reduction.cnf.add_variable(), true))
        } else {
            Image::Fixed(false)
        });
    }
    let image_of = |literal: Lit| images[literal.variable()].signed(literal.is_selected());
    let mut renamed = Vec::new();
    for clause in open.clauses() {
        renamed.clear();
        renamed.extend(clause.iter().filter_map(|&literal| image_of(literal).literal()));
        if normalize(&mut renamed) {
            reduction.cnf.push(renamed.iter().copied());
        }
    }
    reduction.images = earlier.iter().map(|&image| image.literal().map_or(image, image_of)).collect();
    Some(reduction)
}

impl Image {
    fn signed(self, keep: bool) -> Self {
        match self {
            Self::Fixed(value) => Self::Fixed(value == keep),
            Self::Follows(literal) => Self::Follows(literal.signed(keep)),
        }
    }

    fn literal(self) -> Option<Lit> {
        if let Self::Follows(literal) = self { Some(literal) } else { None }
    }
}

/// For each literal, the lowest one that the binary clauses make equivalent to it: the strongly
/// connected components of the implication graph.
fn class_representatives(cnf: &Cnf) -> Vec<Lit> {
    let node = |literal: Lit| literal.index() as u32;
    let binary = cnf.clauses().filter_map(|clause| clause.as_array());
    let implications = binary.flat_map(|&[a, b]| [(node(!a), node(b)), (node(!b), node(a))]);
    let (components, count) = Graph::from_edges(2 * cnf.variables(), implications).components();
    let mut lowest = vec![None; count];
    let representative =
        |(literal, component): (usize, u32)| *lowest[component as usize].get_or_insert(Lit::from_index(literal));
    components.into_iter().enumerate().map(representative).collect()
}
