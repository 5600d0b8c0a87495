//! Which objects of a test can know of each other. A call cannot change any other.

use std::collections::BTreeSet;

use super::cases::Line;

/// Groups of lifelines that meet in one statement. Which of them keeps the other is left open.
#[derive(Default)]
pub struct Links(Vec<Vec<usize>>);

impl Links {
    /// Adds a statement that makes, sets up or calls the lifeline `subject`.
    pub fn add(&mut self, subject: usize, line: &Line) {
        self.0.push(line.lifelines.iter().copied().chain([subject]).collect());
    }

    /// The lifelines that a chain of statements links to this one.
    pub fn around(&self, lifeline: usize) -> BTreeSet<usize> {
        let (mut found, mut waiting) = (BTreeSet::from([lifeline]), vec![lifeline]);
        while let Some(next) = waiting.pop() {
            let neighbours = self.0.iter().filter(|group| group.contains(&next)).flatten();
            waiting.extend(neighbours.filter(|&&neighbour| found.insert(neighbour)));
        }
        found
    }
}
