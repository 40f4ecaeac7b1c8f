//! A list that is too large to hold, and is loaded a page at a time.

use std::fmt;
use std::ops::Range;

use parking_lot::Mutex;

use super::{Column, Value};

/// Gives a page by its number.
type Loader = Box<dyn Fn(usize) -> Column + Send + Sync>;

pub struct Pages {
    /// The position of each page's first item, and last the number of items.
    starts: Vec<usize>,
    load: Loader,
    /// The page that was read last, and its number.
    open: Mutex<Option<(usize, Column)>>,
}

impl Pages {
    pub fn new(lengths: impl IntoIterator<Item = usize>, load: Loader) -> Pages {
        let mut starts = vec![0];
        for len in lengths {
            starts.push(starts[starts.len() - 1] + len);
        }
        Pages { starts, load, open: Mutex::new(None) }
    }

    pub(super) fn items(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    fn page_of(&self, position: usize) -> usize {
        self.starts.partition_point(|&start| start <= position) - 1
    }

    fn read<T>(&self, page: usize, read: impl FnOnce(&Column) -> T) -> T {
        let mut open = self.open.lock();
        open.take_if(|(number, _)| *number != page);
        read(&open.get_or_insert_with(|| (page, (self.load)(page))).1)
    }

    pub(super) fn get(&self, position: usize) -> Value {
        let page = self.page_of(position);
        self.read(page, |items| items.get(position - self.starts[page]))
    }

    pub(super) fn column(&self, window: Range<usize>) -> Column {
        let mut parts = Vec::new();
        let mut position = window.start;
        while position < window.end {
            let page = self.page_of(position);
            let (start, end) = (self.starts[page], self.starts[page + 1].min(window.end));
            parts.push(self.read(page, |items| items.slice(position - start..end - start)));
            position = end;
        }
        Column::concat(&parts)
    }
}

impl fmt::Debug for Pages {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} items in pages", self.items())
    }
}
