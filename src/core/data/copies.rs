//! When a flat collection has been copied often enough to be better off as a persistent tree.
//!
//! A tree is several times slower to read, so one copy is no reason: most are followed by many changes in place.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Copies {
    /// How many times in a row a collection, or those that it is a copy of, have been copied for a small change.
    count: AtomicU8,
    changes_since: usize,
}

const MAX_COPIES: u8 = 4;
/// Up to this size, a copy is about as quick as a step in a tree.
const SMALL: usize = 32;

impl Copies {
    /// Whether so many changes to a tree cost less than one copy of a collection of this size.
    pub fn are_few(changes: usize, len: usize) -> bool {
        len > SMALL * changes.max(1)
    }

    /// The count for one more flat copy, or `None` if it is time for a tree.
    pub fn after_another(&self, len: usize, changes: usize) -> Option<Copies> {
        if !Copies::are_few(changes, len) {
            return Some(Copies::default());
        }
        let count = self.count.load(Relaxed).min(MAX_COPIES) + 1;
        self.count.store(count, Relaxed);
        (count <= MAX_COPIES).then(|| Copies { count: count.into(), changes_since: 0 })
    }

    /// Enough changes in place make up for the copies before them.
    #[inline]
    pub fn changed_in_place(&mut self, len: usize, changes: usize) {
        self.changes_since += changes.max(1);
        if !Copies::are_few(self.changes_since, len) {
            *self = Copies::default();
        }
    }
}
