//! A column of lists, as extents of one column of items. A column of options is the same, with at most one item a row.

use std::ops::Range;
use std::sync::Arc;

use super::{Buffer, Column, Extent, memory_budget};

/// Extents may overlap, repeat and come in any order, so picking rows or slicing each list copies no items.
#[derive(Clone, Debug)]
pub struct Lists {
    pub extents: Buffer<Extent>,
    pub items: Arc<Column>,
}

impl Lists {
    pub fn new(extents: impl Into<Buffer<Extent>>, items: Column) -> Lists {
        Lists { extents: extents.into(), items: Arc::new(items) }
    }

    /// Cuts `items` into lists of these lengths.
    pub fn packed(lengths: impl IntoIterator<Item = usize>, items: Column) -> Lists {
        Lists::new(Extent::packed(lengths), items)
    }

    /// For each of `len` rows, the list of that row of each column.
    pub fn interleaved(columns: &[Column], len: usize) -> Lists {
        let width = columns.len();
        let places: Vec<Vec<u32>> =
            (0..width).map(|at| (0..len).map(|row| (row * width + at) as u32).collect()).collect();
        let parts: Vec<_> = places.iter().map(Vec::as_slice).zip(columns.iter().cloned()).collect();
        Lists::packed(std::iter::repeat_n(width, len), Column::merge(len * width, &parts))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.extents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.extents.is_empty()
    }

    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.extents.iter().map(|extent| extent.len())
    }

    pub fn total_items(&self) -> usize {
        self.lengths().sum()
    }

    /// Other runs of the same items.
    pub fn with_extents(&self, extents: impl Into<Buffer<Extent>>) -> Lists {
        Lists { extents: extents.into(), items: self.items.clone() }
    }

    /// Lists of the same lengths, given one new item for each of [`Lists::flatten`].
    pub fn with_items(&self, items: Column) -> Lists {
        match self.contiguous() {
            Some(Range { start: 0, .. }) => Lists::new(self.extents.clone(), items),
            _ => Lists::packed(self.lengths(), items),
        }
    }

    /// Every row's items, in row order.
    pub fn flatten(&self) -> Column {
        match (&*self.items, self.contiguous()) {
            (_, Some(run)) => self.items.slice(run),
            (Column::Const(value, _), _) => Column::Const(value.clone(), self.total_items()),
            (Column::Double(numbers), _) if self.are_one_list() => {
                self.reserve_flattened();
                Column::Double(numbers[self.extents[0].range()].repeat(self.len()).into())
            }
            _ => {
                self.reserve_flattened();
                self.items.take(&self.positions())
            }
        }
    }

    /// Lists that share their items may be far larger once flattened.
    pub fn reserve_flattened(&self) {
        memory_budget::reserve(size_of::<f64>().saturating_mul(self.total_items()));
    }

    pub(super) fn contiguous(&self) -> Option<Range<usize>> {
        Extent::joined(&self.extents)
    }

    fn are_one_list(&self) -> bool {
        let first = self.extents[0];
        self.extents
            .iter()
            .fold(0, |differences, extent| differences | (extent.start ^ first.start) | (extent.end ^ first.end))
            == 0
    }

    /// The length that all the lists have, if they have one, as vectors do.
    pub fn common_len(&self) -> Option<usize> {
        let len = self.extents.first()?.len() as u32;
        (self.extents.iter().fold(0, |differences, extent| differences | ((extent.end - extent.start) ^ len)) == 0)
            .then_some(len as usize)
    }

    /// The item at an index of each list, which they all must have.
    pub fn nth(&self, index: usize) -> Column {
        self.items.pick(self.extents.iter().map(|extent| extent.start + index as u32))
    }

    /// For each item of [`Lists::flatten`], its place in `items`.
    pub fn positions(&self) -> Vec<u32> {
        self.spread(|_, position| position)
    }

    /// For each item of [`Lists::flatten`], its row.
    pub fn owners(&self) -> Vec<u32> {
        self.spread(|row, _| row)
    }

    #[inline]
    fn spread(&self, entry: impl Fn(u32, u32) -> u32) -> Vec<u32> {
        /// Most lists are short. Writing this many entries blindly, then stepping back, spares a mispredicted loop.
        const WIDE: usize = 16;
        let (total, mut at) = (self.total_items(), 0);
        let mut entries = vec![0; total + WIDE];
        for (row, extent) in self.extents.iter().enumerate() {
            let fill = |run: &mut [u32]| {
                run.iter_mut().zip(0..).for_each(|(slot, n)| *slot = entry(row as u32, extent.start + n))
            };
            if extent.len() <= WIDE {
                fill(&mut entries[at..at + WIDE])
            } else {
                fill(&mut entries[at..at + extent.len()])
            }
            at += extent.len();
        }
        entries.truncate(total);
        entries
    }
}
