//! Each model reader against a brute-force evaluation of random trees and constraints.

mod reading;
mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use reading::{configurations, is_valid};
use sampline::coverage::{Violation, conflicting_constraints};
use sampline::model::{FeatureScope, Model};
use support::oracle::{SmallModel, small_models};
use support::seeded;

const FEATURES: usize = 8;

/// Names that each format has to quote or escape in its own way.
const NAMES: [&str; FEATURES] = ["__Root__", "Gear Box", "a,b", "Größe", "変速機", "Integer", "x<y&z", "it's"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Mandatory,
    Optional,
    Between(usize, usize),
}

const OR: Kind = Kind::Between(1, FEATURES);
const ALTERNATIVE: Kind = Kind::Between(1, 1);

#[derive(Clone, Debug)]
struct Group {
    parent: usize,
    kind: Kind,
    members: Vec<usize>,
}

#[derive(Clone, Debug)]
enum Rule {
    Feature(usize),
    Not(Box<Rule>),
    /// An index into [`OPERATORS`].
    Binary(usize, Box<[Rule; 2]>),
    AtMostOne(Vec<Rule>),
}

/// In UVL and XML, from the tightest.
const OPERATORS: [(&str, &str); 4] = [("&", "conj"), ("|", "disj"), ("=>", "imp"), ("<=>", "eq")];

#[derive(Clone, Debug)]
struct Tree {
    groups: Vec<Group>,
    rules: Vec<Rule>,
    /// A bit per feature.
    abstracts: u64,
}

fn has(set: u64, feature: usize) -> bool {
    set >> feature & 1 == 1
}

fn escaped(feature: usize) -> String {
    NAMES[feature].replace('&', "&amp;").replace('<', "&lt;")
}

impl Rule {
    fn holds(&self, set: u64) -> bool {
        match self {
            Self::Feature(feature) => has(set, *feature),
            Self::Not(rule) => !rule.holds(set),
            Self::Binary(operator, sides) => {
                let (a, b) = (sides[0].holds(set), sides[1].holds(set));
                [a && b, a || b, !a || b, a == b][*operator]
            }
            Self::AtMostOne(rules) => rules.iter().filter(|rule| rule.holds(set)).count() <= 1,
        }
    }

    /// With only the parentheses that it needs where operators from `limit` on would bind too loosely.
    fn uvl(&self, limit: usize) -> String {
        match self {
            Self::Feature(feature) => format!("\"{}\"", NAMES[*feature]),
            Self::Not(rule) => format!("!{}", rule.uvl(0)),
            Self::Binary(operator, sides) => {
                let text =
                    format!("{} {} {}", sides[0].uvl(operator + 1), OPERATORS[*operator].0, sides[1].uvl(*operator));
                if *operator < limit { text } else { format!("({text})") }
            }
            Self::AtMostOne(_) => unreachable!("UVL has no such operator"),
        }
    }

    fn xml(&self) -> String {
        let (tag, content) = match self {
            Self::Feature(feature) => ("var", escaped(*feature)),
            Self::Not(rule) => ("not", rule.xml()),
            Self::Binary(operator, sides) => (OPERATORS[*operator].1, sides.iter().map(Self::xml).join("")),
            Self::AtMostOne(rules) => ("atmost1", rules.iter().map(Self::xml).join("")),
        };
        format!("<{tag}>{content}</{tag}>")
    }

    /// For a rule that is a clause.
    fn sxfm(&self) -> String {
        match self {
            Self::Feature(feature) => format!("id{feature}"),
            Self::Not(rule) => format!("~{}", rule.sxfm()),
            Self::Binary(_, sides) => sides.iter().map(Self::sxfm).join(" or "),
            Self::AtMostOne(_) => unreachable!("SXFM has no such operator"),
        }
    }
}

impl Tree {
    fn is_valid(&self, set: u64) -> bool {
        let holds = |group: &Group| {
            let selected = group.members.iter().filter(|&&member| has(set, member)).count();
            match (has(set, group.parent), group.kind) {
                (false, _) => selected == 0,
                (true, Kind::Mandatory) => selected == group.members.len(),
                (true, Kind::Optional) => true,
                (true, Kind::Between(least, most)) => (least..=most).contains(&selected),
            }
        };
        has(set, 0) && self.groups.iter().all(holds) && self.rules.iter().all(|rule| rule.holds(set))
    }

    fn configurations(&self, scope: FeatureScope) -> BTreeSet<BTreeSet<String>> {
        let counted = if scope == FeatureScope::All { !0 } else { !self.abstracts };
        let names = |set: u64| (0..FEATURES).filter(|&f| has(set & counted, f)).map(|f| NAMES[f].to_owned()).collect();
        (0..1 << FEATURES).filter(|&set| self.is_valid(set)).map(names).collect()
    }

    fn groups_of(&self, parent: usize) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| group.parent == parent)
    }

    fn uvl_tree(&self, feature: usize, depth: usize) -> String {
        let group = |group: &Group| {
            let keyword = match group.kind {
                Kind::Mandatory => "mandatory".to_owned(),
                Kind::Optional => "optional".to_owned(),
                OR => "or".to_owned(),
                ALTERNATIVE => "alternative".to_owned(),
                Kind::Between(least, FEATURES) => format!("[{least}..*]"),
                Kind::Between(least, most) if least == most => format!("[{least}]"),
                Kind::Between(least, most) => format!("[{least}..{most}]"),
            };
            let members = group.members.iter().map(|&member| self.uvl_tree(member, depth + 2)).join("");
            format!("{}{keyword}\n{members}", "\t".repeat(depth + 1))
        };
        // The first rule is an attribute of the root.
        let rule = self.rules.first().filter(|_| feature == 0).map(|rule| format!(", constraint {}", rule.uvl(4)));
        let attributes = format!("abstract {}{}", has(self.abstracts, feature), rule.unwrap_or_default());
        let groups = self.groups_of(feature).map(group).join("");
        format!("{}\"{}\" {{{attributes}}}\n{groups}", "\t".repeat(depth), NAMES[feature])
    }

    fn uvl(&self) -> String {
        let rules = self.rules.iter().skip(1).map(|rule| format!("\t{}\n", rule.uvl(4))).join("");
        format!("features\n{}constraints\n{rules}", self.uvl_tree(0, 1))
    }

    fn xml_tree(&self, feature: usize, mandatory: bool) -> String {
        let tag = match self.groups_of(feature).next().map(|group| group.kind) {
            None => "feature",
            Some(OR) => "or",
            Some(ALTERNATIVE) => "alt",
            Some(_) => "and",
        };
        // Below `or` and `alt`, the attribute means nothing.
        let members =
            self.groups_of(feature).flat_map(|group| group.members.iter().map(|&member| (member, group.kind)));
        let members = members.map(|(member, kind)| self.xml_tree(member, kind != Kind::Optional)).join("");
        let (name, is_abstract) = (escaped(feature), has(self.abstracts, feature));
        format!("<{tag} name=\"{name}\" mandatory=\"{mandatory}\" abstract=\"{is_abstract}\">{members}</{tag}>")
    }

    fn xml(&self) -> String {
        let rules = self.rules.iter().map(|rule| format!("<rule>{}</rule>", rule.xml())).join("");
        format!(
            "<featureModel><struct>{}</struct><constraints>{rules}</constraints></featureModel>",
            self.xml_tree(0, false)
        )
    }

    fn sxfm_tree(&self, feature: usize, marker: &str, depth: usize) -> String {
        let group = |group: &Group| {
            let members =
                |marker, depth| group.members.iter().map(|&member| self.sxfm_tree(member, marker, depth)).join("");
            match group.kind {
                Kind::Mandatory => members("m", depth + 1),
                Kind::Optional => members("o", depth + 1),
                Kind::Between(least, most) => {
                    let most = if most == FEATURES { "*".to_owned() } else { most.to_string() };
                    format!("{}:g [{least},{most}]\n{}", "\t".repeat(depth + 1), members("", depth + 2))
                }
            }
        };
        let groups = self.groups_of(feature).map(group).join("");
        format!("{}:{marker} {} (id{feature})\n{groups}", "\t".repeat(depth), escaped(feature))
    }

    fn sxfm(&self) -> String {
        let (tree, rules) = (self.sxfm_tree(0, "r", 0), self.rules.iter().map(|rule| format!("c: {}\n", rule.sxfm())));
        format!(
            "<feature_model><feature_tree>\n{tree}</feature_tree><constraints>\n{}</constraints></feature_model>",
            rules.format("")
        )
    }

    /// The text must have the tree's configurations, and so must what we export of it.
    fn assert_read_from(&self, text: &str) {
        for scope in [FeatureScope::Concrete, FeatureScope::All] {
            let model = Model::parse(text, "random", scope).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let expected = self.configurations(scope);
            assert_eq!(configurations(&model), expected, "{text}");
            for write in [Model::write_dimacs, Model::write_xml] {
                let mut written = Vec::new();
                write(&model, &mut written).unwrap();
                let again = Model::parse(str::from_utf8(&written).unwrap(), "again", FeatureScope::Concrete).unwrap();
                assert_eq!((again.features(), configurations(&again)), (model.features(), expected.clone()), "{text}");
            }
        }
    }
}

fn rules(with_at_most_one: bool) -> impl Strategy<Value = Rule> {
    (0..FEATURES).prop_map(Rule::Feature).prop_recursive(4, 12, 2, move |rule| {
        let not = rule.clone().prop_map(|rule| Rule::Not(Box::new(rule)));
        let binary =
            (0..4_usize, [rule.clone(), rule.clone()]).prop_map(|(op, sides)| Rule::Binary(op, Box::new(sides)));
        let common = prop_oneof![1 => not, 4 => binary];
        if with_at_most_one {
            prop_oneof![5 => common, 1 => vec(rule, 0..4).prop_map(Rule::AtMostOne)].boxed()
        } else {
            common.boxed()
        }
    })
}

fn clauses() -> impl Strategy<Value = Rule> {
    let literal = (0..FEATURES, any::<bool>()).prop_map(|(feature, selected)| match selected {
        true => Rule::Feature(feature),
        false => Rule::Not(Box::new(Rule::Feature(feature))),
    });
    vec(literal, 1..4).prop_map(|parts| parts.into_iter().reduce(|a, b| Rule::Binary(1, Box::new([a, b]))).unwrap())
}

/// The kinds of the two groups that a feature may have, as far as XML can say them.
fn plain_kinds() -> impl Strategy<Value = [Kind; 2]> {
    prop_oneof![2 => Just([Kind::Optional, Kind::Mandatory]), 1 => Just([OR, OR]), 1 => Just([ALTERNATIVE, ALTERNATIVE])]
}

fn any_kinds() -> impl Strategy<Value = [Kind; 2]> {
    let bounded = || {
        (0..3_usize, 0..4_usize)
            .prop_map(|(least, more)| Kind::Between(least, if more == 3 { FEATURES } else { least + more }))
    };
    prop_oneof![plain_kinds(), [bounded(), bounded()], bounded().prop_map(|kind| [kind, Kind::Optional])]
}

/// Feature 0 is the root, and the last one is always concrete.
fn trees(kinds: impl Strategy<Value = [Kind; 2]>, rules: impl Strategy<Value = Rule>) -> impl Strategy<Value = Tree> {
    let places = vec((0..FEATURES, 0..2_usize), FEATURES - 1);
    (vec(kinds, FEATURES), places, vec(rules, 0..3), 0..1_u64 << (FEATURES - 1)).prop_map(
        |(kinds, places, rules, abstracts)| {
            let mut groups: Vec<Group> = Vec::new();
            for (member, (parent, slot)) in (1..).zip(places) {
                let parent = parent / 2 % member;
                let kind = kinds[parent][slot];
                match groups.iter_mut().find(|group| (group.parent, group.kind) == (parent, kind)) {
                    Some(group) => group.members.push(member),
                    None => groups.push(Group { parent, kind, members: vec![member] }),
                }
            }
            Tree { groups, rules, abstracts }
        },
    )
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn uvl_has_the_configurations_of_its_tree(tree in trees(any_kinds(), rules(false))) {
        tree.assert_read_from(&tree.uvl());
    }

    #[test]
    fn featureide_xml_has_the_configurations_of_its_tree(tree in trees(plain_kinds(), rules(true))) {
        tree.assert_read_from(&tree.xml());
    }

    #[test]
    fn sxfm_has_the_configurations_of_its_tree(tree in trees(any_kinds(), clauses())) {
        let tree = Tree { abstracts: 0, ..tree };
        tree.assert_read_from(&tree.sxfm());
    }

    #[test]
    fn dimacs_has_the_configurations_of_its_clauses_however_lines_break(small in small_models(), breaks in any::<u64>()) {
        let text = small.dimacs();
        let (head, body) = text.split_at(text.find("p cnf").unwrap());
        let (header, body) = body.split_once('\n').unwrap();
        let gap = |place: usize| if has(breaks, place % 64) { " \r\n\nc between\n\t" } else { "  " };
        let body = body.split_whitespace().enumerate().map(|(place, word)| format!("{word}{}", gap(place))).join("");
        let model = Model::parse(&format!("{header}\n{body}\n{head}"), "random", FeatureScope::Concrete).unwrap();
        let names = |set: u64| (0..small.features).filter(|&f| has(set, f)).map(|f| format!("F{}", f + 1)).collect();
        prop_assert_eq!(configurations(&model), small.configurations().into_iter().map(names).collect());
    }

    #[test]
    fn added_constraints_narrow_a_model_and_dropped_ones_widen_it(tree in trees(any_kinds(), rules(false))) {
        let bare = Tree { rules: Vec::new(), ..tree.clone() };
        let read = |tree: &Tree| Model::parse(&tree.uvl(), "random", FeatureScope::Concrete).unwrap().shuffled(1);
        let narrowed = read(&bare).constrained(&tree.rules.iter().map(|rule| rule.uvl(4)).join("\n"), "more").unwrap();
        prop_assert_eq!(narrowed.features().clone(), read(&bare).features().clone());
        prop_assert_eq!(configurations(&narrowed), tree.configurations(FeatureScope::Concrete));
        let widened = read(&tree).retaining(|constraint| constraint.in_tree);
        prop_assert_eq!(configurations(&widened), bare.configurations(FeatureScope::Concrete));
    }

    #[test]
    fn a_conflict_is_one_and_has_nothing_to_spare(small in small_models(), more in vec(vec(-3..=3_i32, 1..3), 2..9)) {
        let fit = |clause: Vec<i32>| clause.into_iter().map(|n| if n == 0 { 1 } else { n.signum() * n.abs().min(small.variables as i32) }).collect();
        let small = SmallModel { clauses: small.clauses.iter().cloned().chain(more.into_iter().map(fit)).collect(), ..small };
        let is_satisfiable = |indices: &[usize]| {
            let clauses = indices.iter().map(|&index| small.clauses[index].clone()).collect();
            !SmallModel { clauses, ..small.clone() }.configurations().is_empty()
        };
        let conflict = conflicting_constraints(&small.parsed());
        prop_assert_eq!(conflict.is_none(), !small.configurations().is_empty());
        if let Some(conflict) = conflict {
            let indices = conflict.iter().map(|constraint| constraint.index).collect_vec();
            prop_assert!(!is_satisfiable(&indices));
            prop_assert!(indices.iter().copied().combinations(indices.len() - 1).all(|fewer| is_satisfiable(&fewer)));
        }
    }

    #[test]
    fn a_violation_names_choices_and_constraints_that_exclude_each_other(small in small_models(), row in 0..256_u64) {
        let row = row % (1 << small.features);
        let violation = Violation::of_row(&small.parsed(), [row]);
        prop_assert_eq!(violation.is_none(), small.configurations().contains(&row));
        if let Some(Violation { constraints, choices }) = violation {
            prop_assert!(choices.iter().all(|choice| choice.holds_in([row])));
            let clauses = constraints.iter().map(|constraint| small.clauses[constraint.index].clone()).collect();
            let left = SmallModel { clauses, ..small }.configurations();
            prop_assert!(!left.iter().any(|&set| choices.iter().all(|choice| choice.holds_in([set]))));
        }
    }
}

#[test]
fn every_group_cardinality_allows_exactly_its_counts() {
    for (members, least, most) in itertools::iproduct!([1, 5, 7], 0..=8, 0..=8).filter(|(_, least, most)| least <= most)
    {
        let names = (0..members).map(|member| format!("\t\t\t\t\tF{member}\n")).join("");
        let text = format!("features\n\tR {{abstract}}\n\t\toptional\n\t\t\tP\n\t\t\t\t[{least}..{most}]\n{names}");
        let model = Model::parse(&text, "group.uvl", FeatureScope::Concrete).unwrap();
        let allowed = (0..members)
            .map(|member| format!("F{member}"))
            .powerset()
            .filter(|set| (least..=most).contains(&set.len()));
        let expected = allowed.map(|set| set.into_iter().chain(["P".to_owned()]).collect()).chain([BTreeSet::new()]);
        assert_eq!(configurations(&model), expected.collect(), "{text}");
    }
}

#[test]
fn large_groups_cost_near_linear_clauses_and_still_count_right() {
    let names = (0..5000).map(|member| format!("F{member}")).collect_vec();
    for (group, most_clauses, valid_counts) in
        [("alternative", 30_000, 1..=1), ("[2..3]", 200_000, 2..=3), ("[2500..2501]", 1_500_000, 2500..=2501)]
    {
        let text = format!("features\n\tR {{abstract}}\n\t\t{group}\n\t\t\t{}\n", names.join("\n\t\t\t"));
        let model = Model::parse(&text, "group.uvl", FeatureScope::Concrete).unwrap();
        assert!(model.cnf().clauses().len() <= most_clauses, "{group}: {}", model.cnf().clauses().len());
        let counts = [valid_counts.start() - 1, *valid_counts.start(), *valid_counts.end(), valid_counts.end() + 1];
        let row = |count: usize| (0..5000).map(|member| u8::from(member * 7 % 5000 < count)).join(",");
        let sample =
            sampline::sample::Sample::parse(&format!("{}\n{}", names.join(","), counts.map(row).join("\n"))).unwrap();
        let valid = sample.rows().rows().map(|row| is_valid(&model, row)).collect_vec();
        assert_eq!(valid, [false, true, true, false], "{group}");
    }
}
