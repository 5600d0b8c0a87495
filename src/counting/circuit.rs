//! What the search leaves behind: a decision-DNNF, with a count at each node.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRemAssign};

use crate::support::bits::{Bits, Row, SetBuf};

/// The place of a [`Decision`] in its circuit.
pub(super) type Node = u32;

/// A conjunction of parts that share no variable.
#[derive(Debug, Default)]
pub(super) struct Branch {
    /// The features that it selects. A feature that no branch of a configuration selects is deselected.
    pub selected: Box<[u32]>,
    /// The features that no clause constrains any more.
    pub free: Box<[u32]>,
    pub children: Vec<Node>,
    pub count: UBig,
}

impl Branch {
    /// The memory behind its pointers.
    pub fn bytes(&self) -> usize {
        4 * (self.selected.len() + self.free.len() + self.children.len()) + self.count.bit_len() / 8
    }
}

/// The configurations of a component: those of two branches, which share none.
#[derive(Debug)]
pub(super) struct Decision {
    pub branches: [Branch; 2],
    pub count: UBig,
}

#[derive(Debug)]
pub(super) struct Circuit {
    pub features: usize,
    pub decisions: Vec<Decision>,
    pub root: Branch,
}

impl Circuit {
    pub fn count(&self) -> &UBig {
        &self.root.count
    }

    /// Reads a rank below the count as a number with a digit for each free feature and each child.
    pub fn unrank(&self, rank: UBig) -> SetBuf<Row> {
        let mut row = Row::empty(self.features);
        let mut open = vec![(&self.root, rank)];
        while let Some((branch, mut rank)) = open.pop() {
            let chosen = branch.free.iter().zip(0..).filter(|&(_, bit)| rank.bit(bit)).map(|(feature, _)| feature);
            branch.selected.iter().chain(chosen).for_each(|&feature| row.add(feature as usize));
            rank >>= branch.free.len();
            for &child in &branch.children {
                let Decision { branches: [first, second], count } = &self.decisions[child as usize];
                let digit = rank.div_rem_assign(count);
                open.push(if digit < first.count { (first, digit) } else { (second, digit - &first.count) });
            }
        }
        row
    }
}
