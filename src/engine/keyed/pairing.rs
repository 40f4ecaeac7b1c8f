//! The inner loop of a join: makes the rows of the result for a batch of left values, whose keys are ids by now.

use super::groups::Side;
use crate::Task;
use crate::flow::{Flow, Sink};
use rdd_core::data::keys::ABSENT;
use rdd_core::data::{BATCH_ROWS, Column, Lists, Value};
use rdd_plan::JoinKind;

/// Matches are gathered up to about this many before they go out, so that keys with many matches take little memory.
const MAX_MATCHES: usize = 4 * BATCH_ROWS;

pub struct Pairing<'a, 's> {
    pub task: &'a Task<'a>,
    pub kind: JoinKind,
    /// The key of each id.
    pub keys: Column,
    pub right: Side,
    pub sink: Sink<'s>,
}

impl Pairing<'_, '_> {
    /// Each left value meets each right value of its key.
    pub fn meet(&mut self, ids: &[u32], lefts: &Column) -> Flow {
        // Each row of the result, as a left row and a right row.
        let mut rows = Vec::new();
        let mut rights = Vec::new();
        let keeps_unmatched = matches!(self.kind, JoinKind::Left | JoinKind::Full | JoinKind::Subtract);
        for (row, &id) in ids.iter().enumerate() {
            match &self.right.order[self.right.extents[id as usize].range()] {
                [] if keeps_unmatched => rights.push(ABSENT),
                _ if self.kind == JoinKind::Subtract => {}
                matching => rights.extend(matching.iter().copied()),
            }
            rows.resize(rights.len(), row as u32);

            if rights.len() >= MAX_MATCHES || row + 1 == ids.len() {
                for (rows, rights) in rows.chunks(BATCH_ROWS).zip(rights.chunks(BATCH_ROWS)) {
                    let ids: Vec<u32> = rows.iter().map(|&row| ids[row as usize]).collect();
                    self.emit(&ids, Some(lefts.take(rows)), rights)?;
                }
                rows.clear();
                rights.clear();
            }
        }
        Ok(())
    }

    /// Goes through a whole left side, key by key.
    pub fn meet_in_order(&mut self, left: Side) -> Flow {
        let mut id = 0;
        for (rows, start) in left.order.chunks(BATCH_ROWS).zip((0..).step_by(BATCH_ROWS)) {
            // Each key here has a row, so the id rises by one exactly where a key's rows end. Mark those places...
            let mut ids = vec![0; rows.len() + 1];
            let ends = left.extents[id as usize..].iter().map(|extent| extent.end as usize - start);
            for end in ends.take_while(|&end| end <= rows.len()) {
                ids[end] = 1;
            }
            // ...and add up the marks.
            for mark in &mut ids {
                id += *mark;
                *mark = id;
            }
            self.meet(&ids[..rows.len()], &left.values.take(rows))?;
        }
        Ok(())
    }

    /// A right or full outer join also keeps the keys that the left lacks. Those are the ids from `first_key` on.
    pub fn right_only(&mut self, first_key: usize) -> Flow {
        let extents = self.right.extents.split_off(first_key);
        let Some(first) = extents.first().filter(|_| matches!(self.kind, JoinKind::Right | JoinKind::Full)) else {
            return Ok(());
        };
        let rows = self.right.order.split_off(first.start as usize);
        let ids: Vec<u32> = extents
            .iter()
            .zip(first_key as u32..)
            .flat_map(|(extent, id)| std::iter::repeat_n(id, extent.len()))
            .collect();
        ids.chunks(BATCH_ROWS).zip(rows.chunks(BATCH_ROWS)).try_for_each(|(ids, rows)| self.emit(ids, None, rows))
    }

    /// A right row may be `ABSENT`.
    fn emit(&mut self, ids: &[u32], lefts: Option<Column>, rights: &[u32]) -> Flow {
        let lefts = match lefts {
            Some(lefts) if matches!(self.kind, JoinKind::Right | JoinKind::Full) => {
                Column::Option(Lists::packed(ids.iter().map(|_| 1), lefts))
            }
            lefts => lefts.unwrap_or(Column::Const(Value::NONE, ids.len())),
        };
        let values = match self.kind {
            JoinKind::Subtract => lefts,
            JoinKind::Inner | JoinKind::Right => Column::pair(lefts, self.right.values.take(rights)),
            JoinKind::Left | JoinKind::Full => {
                let present: Vec<u32> = rights.iter().copied().filter(|&row| row != ABSENT).collect();
                let sizes = rights.iter().map(|&row| usize::from(row != ABSENT));
                Column::pair(lefts, Column::Option(Lists::packed(sizes, self.right.values.take(&present))))
            }
        };
        self.task.check_wanted()?;
        (self.sink)(Column::pair(self.keys.take(ids), values))
    }
}
