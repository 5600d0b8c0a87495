//! Random variability models against brute force, and the subsumption of criteria.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::Control;
use sampline::coverage::{Criterion, Group, Judge, NONE, Relation, enforcing};
use sampline::model::{FeatureScope, Model};
use sampline::sample::BitMatrix;
use sampline::sample::Sample;
use sampline::samplers::{Budget, Compact, Sampler, Task};

use crate::reading::is_valid;
use crate::support::seeded;

/// The bound variants.
type Product = BTreeSet<String>;

#[derive(Clone, Debug)]
struct Point {
    name: String,
    is_required: bool,
    mandatory: Vec<String>,
    optional: Vec<String>,
    choices: Vec<(Vec<String>, usize, usize)>,
}

#[derive(Clone, Debug)]
struct Ovm {
    points: Vec<Point>,
    /// A subject, whether it requires or excludes, and a target.
    rules: Vec<(String, bool, String)>,
}

impl Point {
    fn variants(&self) -> impl Iterator<Item = &String> {
        self.mandatory.iter().chain(&self.optional).chain(self.choices.iter().flat_map(|choice| &choice.0))
    }

    fn allows(&self, product: &Product) -> bool {
        let count = |names: &[String]| names.iter().filter(|&name| product.contains(name)).count();
        let is_left_out = !self.is_required && !self.variants().any(|name| product.contains(name));
        let is_within = |(names, min, max): &(Vec<String>, usize, usize)| (*min..=*max).contains(&count(names));
        is_left_out || count(&self.mandatory) == self.mandatory.len() && self.choices.iter().all(is_within)
    }
}

impl Ovm {
    fn model(&self) -> Model {
        let mut text = "ovm = 1\n".to_owned();
        for Point { name, is_required, mandatory, optional, choices } in &self.points {
            text += &format!("[[point]]\nname = {name:?}\nrequired = {is_required}\n");
            text += &format!("mandatory = {mandatory:?}\noptional = {optional:?}\n");
            for (variants, min, max) in choices {
                text += &format!("[[point.choice]]\nvariants = {variants:?}\nmin = {min}\nmax = {max}\n");
            }
        }
        for (subject, requires, target) in &self.rules {
            let verb = if *requires { "requires" } else { "excludes" };
            text += &format!("[[constraint]]\nif = {subject:?}\n{verb} = {target:?}\n");
        }
        Model::parse(&text, "random.ovm", FeatureScope::Concrete).unwrap()
    }

    fn obeys_rules(&self, product: &Product) -> bool {
        let is_bound = |name: &String| match self.points.iter().find(|point| point.name == *name) {
            Some(point) => point.variants().any(|variant| product.contains(variant)),
            None => product.contains(name),
        };
        self.rules.iter().all(|(subject, requires, target)| !is_bound(subject) || is_bound(target) == *requires)
    }

    /// By the meaning of the notation, without any factors.
    fn products(&self) -> BTreeSet<Product> {
        let subsets = self.points.iter().flat_map(Point::variants).cloned().powerset().map(Product::from_iter);
        subsets.filter(|it| self.points.iter().all(|point| point.allows(it)) && self.obeys_rules(it)).collect()
    }

    /// The variants in a row of factors, and those that every product has.
    fn product_of(&self, row: &[&str]) -> Product {
        let constant = self.points.iter().filter(|point| point.is_required).flat_map(|point| point.mandatory.clone());
        row.iter().filter(|&&value| value != NONE).map(ToString::to_string).chain(constant).collect()
    }
}

/// Whether a point is required, its numbers of mandatory and optional variants, and the size and
/// bounds of each choice.
type Shape = (bool, usize, usize, Vec<(usize, usize, usize)>);

fn ovms() -> impl Strategy<Value = Ovm> {
    let choice = (1..=3_usize).prop_flat_map(|size| (Just(size), 0..=size, 1..=size));
    let point = (prop::bool::weighted(0.7), 0..=1_usize, 0..=1_usize, vec(choice, 0..=2));
    let ovms = (vec(point, 1..=3), vec(any::<(usize, bool, usize)>(), 0..=3)).prop_map(|(shapes, rules)| {
        let mut numbers = 0..;
        let mut names = |count: usize| numbers.by_ref().take(count).map(|number| format!("v{number}")).collect_vec();
        let point = |(at, (is_required, mandatory, optional, choices)): (usize, Shape)| Point {
            name: format!("p{at}"),
            is_required,
            mandatory: names(mandatory),
            optional: names(optional.max(usize::from(choices.is_empty()))),
            choices: choices.into_iter().map(|(size, min, max)| (names(size), min.min(max), min.max(max))).collect(),
        };
        let points = shapes.into_iter().enumerate().map(point).collect_vec();
        let all = points.iter().flat_map(|point| point.variants().chain([&point.name])).collect_vec();
        let pick = |at: usize| all[at % all.len()].clone();
        Ovm { rules: rules.into_iter().map(|(from, requires, to)| (pick(from), requires, pick(to))).collect(), points }
    });
    ovms.prop_filter("small", |ovm| ovm.points.iter().flat_map(Point::variants).count() <= 8)
}

fn configurations(model: &Model) -> Vec<u64> {
    (0..1 << model.features().len()).filter(|&row| is_valid(model, &[row])).collect()
}

fn sample_of(model: &Model, rows: &[u64]) -> Sample {
    Sample::new(model.features().clone(), BitMatrix::from_rows(model.features().len(), rows.iter().map(|&row| [row])))
}

fn drawn(model: &Model, criterion: &Criterion) -> Sample {
    let sampler = Compact { budget: Budget::Effort(0), ..Compact::default() };
    sampler.sample(&Task::new(model, criterion)).unwrap().sample
}

/// The sets of `strength` factors with their values that some rows have.
fn tuples<'a>(relation: &'a Relation, rows: &[u64], strength: usize) -> BTreeSet<Vec<(usize, &'a str)>> {
    let strength = strength.min(relation.factors().len());
    rows.iter().flat_map(|&row| relation.row([row]).unwrap().into_iter().enumerate().combinations(strength)).collect()
}

/// The same with each variant wherever it stands, which is what permuting the factors leaves.
fn unordered<'a>(relation: &'a Relation, rows: &[u64], strength: usize) -> BTreeSet<BTreeSet<(usize, &'a str)>> {
    let anywhere = |(at, value)| (if value == NONE { at } else { 0 }, value);
    tuples(relation, rows, strength).into_iter().map(|tuple| tuple.into_iter().map(anywhere).collect()).collect()
}

fn words(sample: &Sample) -> Vec<u64> {
    sample.rows().rows().map(|row| row[0]).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_products_are_the_rows_of_the_relational_model(ovm in ovms()) {
        let (model, products) = (ovm.model(), ovm.products());
        let relation = Relation::of(&model);
        // The paper's feasible model: all tuples, less those that break an inequality or a constraint.
        let tuples = relation.factors().into_iter().map(|factor| factor.values).multi_cartesian_product();
        let feasible = tuples.filter(|row| {
            let product = ovm.product_of(row);
            let mut optional_points = ovm.points.iter().filter(|point| !point.is_required);
            row.iter().filter(|&&value| value != NONE).all_unique()
                && ovm.obeys_rules(&product)
                && optional_points.all(|point| point.allows(&product))
        }).collect_vec();
        prop_assert_eq!(&feasible.iter().map(|row| ovm.product_of(row)).collect::<BTreeSet<_>>(), &products);

        let rows = configurations(&model).into_iter().map(|row| relation.row([row]).unwrap()).collect_vec();
        prop_assert!(rows.iter().all(|row| feasible.contains(row)));
        prop_assert_eq!(rows.iter().map(|row| ovm.product_of(row)).sorted().collect_vec(), Vec::from_iter(products));
    }

    #[test]
    fn coverage_counts_the_values_of_factors(ovm in ovms(), strength in 1..=4_usize, picks in vec(any::<usize>(), 1..6)) {
        let model = ovm.model();
        let (relation, all) = (Relation::of(&model), configurations(&model));
        prop_assume!(!all.is_empty());
        let criterion = Criterion::t_wise(strength);
        let complete = words(&drawn(&model, &criterion));
        prop_assert_eq!(unordered(&relation, &complete, strength), unordered(&relation, &all, strength));

        if ovm.points.iter().flat_map(|point| &point.choices).all(|&(_, _, max)| max == 1) {
            let rows = picks.iter().map(|pick| all[pick % all.len()]).collect_vec();
            let judge = Judge::new(model.shuffled(1)).unwrap();
            let coverage = judge.measure(&sample_of(&model, &rows), &criterion, 0, &Control::default()).unwrap();
            let counts = [&rows, &all].map(|rows| tuples(&relation, rows, strength).len() as u64);
            prop_assert_eq!([coverage.covered_interactions, coverage.valid_interactions], counts);
        }
    }

    #[test]
    fn fewer_constraints_subsume_more(ovm in ovms(), cuts in (0..=3_usize, 0..=3_usize), strength in 1..=3_usize) {
        let model = ovm.model();
        let texts = model.constraints().filter(|it| !it.in_tree).map(|it| it.text).collect_vec();
        let under = |count: usize| {
            let selectors = texts.iter().take(count).cloned().chain(["none".to_owned()]).collect_vec();
            let enforced = enforcing(&model, &selectors).unwrap();
            let expected = Ovm { rules: ovm.rules.iter().take(count).cloned().collect(), ..ovm.clone() };
            assert_eq!(configurations(&enforced).len(), expected.products().len());
            enforced
        };
        let (looser, stricter) = (under(cuts.0.min(cuts.1)), under(cuts.0.max(cuts.1)));
        prop_assume!(!configurations(&looser).is_empty());
        let (relation, rows) = (Relation::of(&model), words(&drawn(&looser, &Criterion::t_wise(strength))));
        prop_assert!(rows.iter().all(|&row| is_valid(&looser, &[row])));
        let demanded = unordered(&relation, &configurations(&stricter), strength);
        prop_assert!(demanded.is_subset(&unordered(&relation, &rows, strength)));
    }

    #[test]
    fn higher_strengths_subsume_lower(ovm in ovms(), low in 1..=2_usize, gap in 1..=2_usize, mask in any::<u16>()) {
        let model = ovm.model();
        let (relation, all, high) = (Relation::of(&model), configurations(&model), low + gap);
        prop_assume!(!all.is_empty());
        let chosen = relation.factors().into_iter().enumerate().filter(|(at, _)| (mask | 1) >> at & 1 == 1);
        let features = chosen.map(|(_, factor)| factor.name.to_owned()).collect_vec();
        let variable = |strength, inner| {
            Criterion { strength, groups: vec![Group { name: "g".into(), features: features.clone(), strength: inner }] }
        };
        let chain = [variable(high, high + 1), Criterion::t_wise(high), variable(low, high), Criterion::t_wise(low)];
        let judge = Judge::new(model.clone()).unwrap();
        for (at, criterion) in chain.iter().enumerate() {
            let sample = drawn(&model, criterion);
            for weaker in &chain[at..] {
                prop_assert!(judge.measure(&sample, weaker, 0, &Control::default()).unwrap().is_complete());
                let [covered, valid] = [&words(&sample), &all].map(|rows| unordered(&relation, rows, weaker.strength));
                prop_assert_eq!(covered, valid);
            }
        }
    }
}
