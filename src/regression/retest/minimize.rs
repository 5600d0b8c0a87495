//! Merging the states that no observer can tell apart.
//!
//! States and moves are both kept in classes, and each refines the other (after Valmari and
//! Lehtinen). Only the smaller half of a split class is looked at again, so the time is m log m.

use std::ops::Range;

use itertools::Itertools;

use super::behavior::{Behavior, Move};
use crate::support::graph::{Graph, Numbering};

pub(super) fn minimize(behavior: &Behavior) -> Behavior {
    let moves = &behavior.moves;
    let sources = moves.with_sources().map(|(source, _)| source).collect_vec();
    let arriving = Graph::from_edges(moves.states(), moves.edges().iter().map(|step| step.target).zip(0..));
    let mut blocks = Partition::by_key(behavior.may_be_silent.iter().map(|&silent| u32::from(silent)));
    let mut bundles =
        Partition::by_key(moves.edges().iter().map(|step| 2 * step.action.0 + u32::from(step.is_certain)));
    // What does not arrive in any other block arrives in the first.
    let mut block = 1;
    let mut bundle = 0;
    while bundle < bundles.classes.len() && blocks.classes.len() < moves.states() {
        blocks.split_off(bundles.members(bundle).iter().map(|&step| sources[step as usize]));
        bundle += 1;
        while block < blocks.classes.len() {
            bundles.split_off(blocks.members(block).iter().flat_map(|&state| &arriving[state]).copied());
            block += 1;
        }
    }

    let mut minimal = Behavior { moves: Graph::new(), may_be_silent: Vec::new(), composed: behavior.composed };
    let mut numbering = Numbering::starting_at(blocks.class_of[0], blocks.classes.len());
    while let Some(&block) = numbering.order.get(minimal.moves.states()) {
        let state = blocks.members(block as usize)[0];
        let merged = |step: &Move| Move { target: numbering.number(blocks.class_of[step.target as usize]), ..*step };
        minimal.moves.push(moves[state].iter().map(merged));
        minimal.may_be_silent.push(behavior.may_be_silent[state as usize]);
    }
    minimal
}

/// Numbers in classes that can be split.
struct Partition {
    /// Class after class.
    items: Vec<u32>,
    place_of: Vec<u32>,
    class_of: Vec<u32>,
    classes: Vec<Class>,
    touched: Vec<u32>,
}

struct Class {
    places: Range<u32>,
    /// So many at its front are about to be split off.
    marked: u32,
}

impl Partition {
    fn by_key(keys: impl Iterator<Item = u32> + Clone) -> Self {
        let groups = Graph::from_edges(keys.clone().max().map_or(0, |key| key as usize + 1), keys.zip(0..));
        let items: Vec<u32> = groups.edges().to_vec();
        let (mut place_of, mut class_of, mut classes) = (vec![0; items.len()], vec![0; items.len()], Vec::new());
        for places in (0..groups.states() as u32).map(|key| groups.leaving(key)).filter(|places| !places.is_empty()) {
            for place in places.clone() {
                (place_of[items[place] as usize], class_of[items[place] as usize]) =
                    (place as u32, classes.len() as u32);
            }
            classes.push(Class { places: places.start as u32..places.end as u32, marked: 0 });
        }
        Self { items, place_of, class_of, classes, touched: Vec::new() }
    }

    fn members(&self, class: usize) -> &[u32] {
        let Range { start, end } = self.classes[class].places;
        &self.items[start as usize..end as usize]
    }

    /// Separates distinct `items` from the rest of their classes. The smaller part becomes a new class.
    fn split_off(&mut self, items: impl Iterator<Item = u32>) {
        for item in items {
            let number = self.class_of[item as usize];
            let class = &mut self.classes[number as usize];
            let (from, to) = (self.place_of[item as usize] as usize, (class.places.start + class.marked) as usize);
            self.place_of.swap(item as usize, self.items[to] as usize);
            self.items.swap(from, to);
            self.touched.extend((class.marked == 0).then_some(number));
            class.marked += 1;
        }
        for number in self.touched.drain(..) {
            let class = &mut self.classes[number as usize];
            let middle = class.places.start + std::mem::take(&mut class.marked);
            let (marked, rest) = (class.places.start..middle, middle..class.places.end);
            if !rest.is_empty() {
                let smaller;
                (smaller, class.places) = if marked.len() <= rest.len() { (marked, rest) } else { (rest, marked) };
                smaller
                    .clone()
                    .for_each(|place| self.class_of[self.items[place as usize] as usize] = self.classes.len() as u32);
                self.classes.push(Class { places: smaller, marked: 0 });
            }
        }
    }
}
