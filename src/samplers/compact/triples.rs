//! A second start for samples that are much taller than wide.
//!
//! Such a sample comes from large groups, of which a row can take only a few members. Its size then depends on how
//! few pairs of members stand in two rows, and the search, which drops a row at a time, is too slow to mend that.
//! So the members are first packed into triples that share no pair, by Stinson's hill climbing for triple systems.

use itertools::Itertools;
use rand::seq::{IndexedRandom, IteratorRandom};
use rustc_hash::FxHashMap;

use super::tuning::{PACKING_STEPS_PER_PAIR, ROWS_OPENED_BY_A_MEMBER, TALL_ROWS_PER_FEATURE};
use crate::model::Lit;
use crate::samplers::problem::{Draft, Problem};
use crate::samplers::search::Targets;
use crate::solver::{LANES, Solver};
use crate::support::bits::{BitMatrix, Bits, Matrix};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::seed;

/// A complete sample around packed triples, if the `draft` is tall and that has fewer rows.
pub(super) fn repacked(
    problem: &Problem,
    draft: &Draft,
    targets: &Targets,
    seed: u64,
    control: &Control,
) -> Result<Option<BitMatrix>> {
    if !targets.is_pairwise() || draft.rows.height() < TALL_ROWS_PER_FEATURE * problem.reduction.features {
        return Ok(None);
    }
    let openers = draft.seeds.iter().flat_map(|(_, seed)| seed.iter().copied()).counts();
    let members = openers.into_iter().filter(|&(_, rows)| rows >= ROWS_OPENED_BY_A_MEMBER).map(|(literal, _)| literal);
    let triples = packed(&members.sorted().collect_vec(), |a, b| targets.has_pair(a, b), seed);

    let (mut rows, mut solver) =
        (problem.kept_rows(), Solver::with_propagator(&problem.reduction.cnf, draft.propagator.clone()));
    for triples in triples.chunks(LANES) {
        control.checkpoint("packing large groups", rows.height(), 0)?;
        let partial = Matrix::from_rows(rows.width(), triples.iter().map(|triple| solver.assignment(triple)));
        [solver.complete_batch(&mut partial.clone(), |_| 0)].ones().for_each(|lane| rows.push(&partial[lane]));
    }
    // With few valid triples, the construction would only do the same again.
    if !(draft.rows.height() / 2..draft.rows.height()).contains(&rows.height()) {
        return Ok(None);
    }
    Ok(Some(problem.construct(rows, seed, control)?.rows).filter(|rows| rows.height() < draft.rows.height()))
}

/// Triples of members that `fit` each other, no two of which share a pair.
fn packed(members: &[Lit], fit: impl Fn(Lit, Lit) -> bool, seed: u64) -> Vec<[Lit; 3]> {
    let (all, mut random) = (0..members.len(), seed::random(seed));
    // For each member, those that fit it and share no triple with it.
    let mut free = Matrix::<[u64]>::new(members.len(), members.len());
    let pairs = all.clone().array_combinations().filter(|&[a, b]| fit(members[a], members[b])).collect_vec();
    let set_free = |free: &mut Matrix<[u64]>, [a, b]: [usize; 2]| {
        free[a].add(b);
        free[b].add(a);
    };
    pairs.iter().for_each(|&pair| set_free(&mut free, pair));

    let (mut holders, mut live) = (FxHashMap::<[usize; 2], [usize; 3]>::default(), Vec::new());
    for step in 0..PACKING_STEPS_PER_PAIR * pairs.len() {
        if step % members.len() == 0 {
            live = all.clone().filter(|&member| free[member].count() > 1).collect();
        }
        let Some(&a) = live.choose(&mut random) else { break };
        let [b, c] = free[a].ones().sample(&mut random, 2)[..] else { continue };
        if !fit(members[b], members[c]) {
            continue;
        }
        // Two of its pairs are free. The triple that holds the third gives way, so no step loses ground.
        if let Some(displaced) = holders.get(&[b.min(c), b.max(c)]).copied() {
            for pair in displaced.into_iter().array_combinations() {
                holders.remove(&pair);
                set_free(&mut free, pair);
            }
        }
        let mut triple = [a, b, c];
        triple.sort_unstable();
        for [a, b] in triple.into_iter().array_combinations() {
            holders.insert([a, b], triple);
            free[a].discard(b);
            free[b].discard(a);
        }
    }
    holders.into_values().sorted_unstable().dedup().map(|triple| triple.map(|member| members[member])).collect()
}
