//! The ranks, which only `uniform` sees. `tests/counting` has the rest.

use std::collections::BTreeSet;

use super::Space;
use crate::model::{FeatureScope, Model};
use crate::support::control::Control;

#[test]
fn each_rank_has_another_valid_configuration() {
    // A or B, C only with A, and D is free. The helper 5 is open unless C is selected.
    let text = "c 1 A\nc 2 B\nc 3 C\nc 4 D\np cnf 5 3\n1 2 0\n-3 1 0\n-3 5 0\n";
    let model = Model::parse(text, "ranks", FeatureScope::Concrete).unwrap();
    let space = Space::of(&model, &Control::default()).unwrap();
    assert_eq!(*space.count(), 10_u8.into());
    let rows: BTreeSet<u64> = (0..10_u8).map(|rank| space.configuration(rank.into())[0]).collect();
    assert_eq!(rows, (0..16).filter(|row| row & 0b011 != 0 && row & 0b101 != 0b100).collect());
}
