//! Handing out work of any kind to the threads of the rayon pool.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Mutex, PoisonError};

use crate::support::control::Control;
use crate::support::error::Result;

/// Does the items, least first. An item may return a successor, as the links of a chain do; they
/// count towards `total`. Each thread has a `State` of its own. The first error ends the work.
///
/// A thread never starts one item inside another, as it could in a parallel iterator, so an item
/// may block and its timing is its own. A thread that finds no item helps with those still running.
pub(super) fn drain<Item: Ord + Send, State: Default>(
    items: impl IntoIterator<Item = Item>,
    (activity, total): (&str, usize),
    control: &Control,
    work: impl Fn(&mut State, Item) -> Result<Option<Item>> + Sync,
) -> Result<()> {
    let queue = Mutex::new(Ok(items.into_iter().map(Reverse).collect::<BinaryHeap<_>>()));
    let progress = control.counter(activity, total);
    let exchange = |finished: Result<Option<Item>>| {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        match (&mut *queue, finished) {
            (Ok(waiting), Ok(successor)) => {
                waiting.extend(successor.map(Reverse));
                return waiting.pop().map(|Reverse(item)| item);
            }
            (Ok(_), Err(error)) => *queue = Err(error),
            (Err(_), _) => {}
        }
        None
    };
    rayon::broadcast(|_| {
        let (mut state, mut finished) = (State::default(), Ok(None));
        while let Some(item) = exchange(finished) {
            finished = work(&mut state, item).and_then(|successor| progress.step().map(|()| successor));
        }
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
}
