//! A random feature tree, and its edits.

use std::io::Write;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::EditKind;
use crate::support::error::Result;
use crate::support::seed::Random;

/// The first version has one cross-tree constraint for so many features.
const FEATURES_PER_CONSTRAINT: usize = 10;

/// An edit that fits nowhere in so many tries is left out.
const TRIES: usize = 1_000;

/// How many of its members a selected feature takes. Members are the children that are not mandatory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Group {
    #[default]
    Optional,
    Or,
    Alternative,
}

#[derive(Default)]
struct Feature {
    parent: usize,
    children: Vec<usize>,
    group: Group,
    is_mandatory: bool,
    /// The witness is a configuration that no edit may break, so that the model stays satisfiable.
    in_witness: bool,
}

/// `feature` requires or excludes `other`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Rule {
    feature: usize,
    other: usize,
    requires: bool,
}

pub(super) struct Tree {
    /// The root, and then every feature that there ever was.
    features: Vec<Feature>,
    present: Vec<usize>,
    rules: Vec<Rule>,
    random: Random,
}

/// Edits the tree at a feature, if the edit fits there.
type Edit = fn(&mut Tree, usize) -> bool;

impl Tree {
    pub(super) fn grow(size: usize, mandatory: f64, random: Random) -> Self {
        let root = Feature { is_mandatory: true, in_witness: true, ..Feature::default() };
        let mut tree = Self { features: vec![root], present: vec![0], rules: Vec::new(), random };
        for feature in 1..size {
            // Only the older half become parents, which gives groups a useful size.
            let parent = tree.random.random_range(0..feature.div_ceil(2));
            tree.add_child(parent);
        }
        let mut order = (1..size).collect_vec();
        order.shuffle(&mut tree.random);
        for &feature in &order[..(mandatory * order.len() as f64).round() as usize] {
            tree.features[feature].is_mandatory = true;
        }
        for parent in 0..size {
            let members = tree.members(parent).collect_vec();
            let groups = [Group::Optional, Group::Optional, Group::Or, Group::Alternative];
            let group = groups[if members.len() > 1 { tree.random.random_range(0..groups.len()) } else { 0 }];
            tree.features[parent].group = group;
            for child in tree.features[parent].children.clone() {
                let is_needed = tree.features[child].is_mandatory || group != Group::Optional && child == members[0];
                tree.features[child].in_witness = is_needed && tree.features[parent].in_witness;
            }
        }
        (0..size / FEATURES_PER_CONSTRAINT).for_each(|_| tree.apply_one(&[Self::add_rule]));
        tree
    }

    pub(super) fn edit(&mut self, kind: EditKind, count: usize) {
        let edits: &[Edit] = match kind {
            EditKind::Refactoring => &[Self::reorder, Self::restate_mandatory, Self::add_implied_rule],
            EditKind::Generalisation => &[Self::add_child, Self::make_optional, Self::widen_group, Self::remove_rule],
            EditKind::Specialisation => &[Self::remove_leaf, Self::make_mandatory, Self::narrow_group, Self::add_rule],
            EditKind::Arbitrary => {
                // In the other order, the only specialisations of a rigid model would undo the generalisations.
                self.edit(EditKind::Specialisation, count);
                return self.edit(EditKind::Generalisation, count);
            }
        };
        (0..count).for_each(|_| self.apply_one(edits));
    }

    fn apply_one(&mut self, edits: &[Edit]) {
        for _ in 0..TRIES {
            let (edit, feature) = (edits[self.random.random_range(0..edits.len())], self.any_feature());
            if edit(self, feature) {
                return;
            }
        }
    }

    fn any_feature(&mut self) -> usize {
        self.present.choose(&mut self.random).copied().unwrap_or_default()
    }

    fn members(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.features[parent].children.iter().copied().filter(|&child| !self.features[child].is_mandatory)
    }

    /// The feature, its parent and so on, without the root.
    fn lineage(&self, feature: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(feature), |&above| Some(self.features[above].parent)).take_while(|&above| above > 0)
    }

    /// Whether the feature can change between mandatory and optional without joining or leaving a group.
    fn is_solitary(&self, feature: usize) -> bool {
        feature > 0 && self.features[self.features[feature].parent].group == Group::Optional
    }

    fn insert(&mut self, rule: Rule) -> bool {
        let is_new = !self.rules.contains(&rule);
        self.rules.extend(is_new.then_some(rule));
        is_new
    }

    fn reorder(&mut self, parent: usize) -> bool {
        let children = &mut self.features[parent].children;
        children.shuffle(&mut self.random);
        children.len() > 1
    }

    fn restate_mandatory(&mut self, feature: usize) -> bool {
        let rule = Rule { feature: self.features[feature].parent, other: feature, requires: true };
        self.make_optional(feature) && self.insert(rule)
    }

    fn add_implied_rule(&mut self, feature: usize) -> bool {
        let grandparent = self.lineage(feature).nth(2);
        grandparent.is_some_and(|other| self.insert(Rule { feature, other, requires: true }))
    }

    fn add_child(&mut self, parent: usize) -> bool {
        let child = self.features.len();
        self.features.push(Feature { parent, ..Feature::default() });
        self.features[parent].children.push(child);
        self.present.push(child);
        true
    }

    fn make_optional(&mut self, feature: usize) -> bool {
        self.is_solitary(feature) && std::mem::take(&mut self.features[feature].is_mandatory)
    }

    fn widen_group(&mut self, parent: usize) -> bool {
        let group = &mut self.features[parent].group;
        let wider = if *group == Group::Alternative { Group::Or } else { Group::Optional };
        std::mem::replace(group, wider) != wider
    }

    fn remove_rule(&mut self, feature: usize) -> bool {
        self.rules.iter().position(|rule| rule.feature == feature).map(|at| self.rules.remove(at)).is_some()
    }

    /// Leaves the configurations that lack the feature.
    fn remove_leaf(&mut self, leaf: usize) -> bool {
        let Feature { parent, ref children, is_mandatory, in_witness, .. } = self.features[leaf];
        let is_last_member = !self.is_solitary(leaf) && self.members(parent).count() == 1;
        let is_required = || self.rules.iter().any(|rule| rule.requires && rule.other == leaf);
        if is_mandatory || in_witness || !children.is_empty() || is_last_member || is_required() {
            return false;
        }
        self.features[parent].children.retain(|&child| child != leaf);
        self.present.retain(|&feature| feature != leaf);
        self.rules.retain(|rule| rule.feature != leaf && rule.other != leaf);
        true
    }

    fn make_mandatory(&mut self, feature: usize) -> bool {
        let keeps_witness =
            self.features[feature].in_witness == self.features[self.features[feature].parent].in_witness;
        self.is_solitary(feature) && keeps_witness && !std::mem::replace(&mut self.features[feature].is_mandatory, true)
    }

    /// The witness never has two members of a group, so it survives.
    fn narrow_group(&mut self, parent: usize) -> bool {
        let group = &mut self.features[parent].group;
        *group == Group::Or && std::mem::replace(group, Group::Alternative) == Group::Or
    }

    fn add_rule(&mut self, feature: usize) -> bool {
        let (other, requires) = (self.any_feature(), self.random.random());
        let are_related = self.lineage(feature).contains(&other) || self.lineage(other).contains(&feature);
        let is_free = |feature: usize| !self.features[feature].in_witness;
        is_free(feature) && is_free(other) && !are_related && self.insert(Rule { feature, other, requires })
    }

    pub(super) fn to_uvl(&self) -> Result<Vec<u8>> {
        let mut text = b"features\n".to_vec();
        self.write_subtree(0, 1, &mut text)?;
        if !self.rules.is_empty() {
            writeln!(text, "constraints")?;
        }
        for Rule { feature, other, requires } in &self.rules {
            writeln!(text, " F{feature} => {}F{other}", if *requires { "" } else { "!" })?;
        }
        Ok(text)
    }

    fn write_subtree(&self, feature: usize, depth: usize, text: &mut Vec<u8>) -> Result<()> {
        writeln!(text, "{:depth$}F{feature}", "")?;
        let group = match self.features[feature].group {
            Group::Optional => "optional",
            Group::Or => "or",
            Group::Alternative => "alternative",
        };
        for (keyword, is_mandatory) in [("mandatory", true), (group, false)] {
            let children = self.features[feature].children.iter();
            for (at, &child) in children.filter(|&&child| self.features[child].is_mandatory == is_mandatory).enumerate()
            {
                if at == 0 {
                    writeln!(text, "{:depth$} {keyword}", "")?;
                }
                self.write_subtree(child, depth + 2, text)?;
            }
        }
        Ok(())
    }
}
