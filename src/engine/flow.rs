//! How batches flow through a task: each producer pushes them into a sink, until it is done or told to halt.

use rdd_core::data::Column;
use rdd_core::errors::Error;

pub type Flow<T = ()> = Result<T, Halt>;

/// It is never given an empty batch.
pub type Sink<'a> = &'a mut dyn FnMut(Column) -> Flow;

/// Something that pushes its batches into a sink.
pub type Source<'a> = &'a dyn Fn(Sink) -> Flow;

#[derive(Debug)]
pub enum Halt {
    /// The sink wants no more rows.
    Enough,
    /// `row` is the culprit's place in the batch just pushed. Each step translates it on the way back to the reader.
    Failed { error: Error, row: Option<usize> },
    /// Stored rows that the stage counted on are gone. The scheduler computes them again from the lineage.
    Lost(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Failed { error, row: None }
    }
}

impl Halt {
    pub fn map_row(self, origin: impl FnOnce(usize) -> Option<usize>) -> Halt {
        match self {
            Halt::Failed { error, row } => Halt::Failed { error, row: row.and_then(origin) },
            other => other,
        }
    }

    pub fn without_row(self) -> Halt {
        self.map_row(|_| None)
    }

    pub fn map_error(self, change: impl FnOnce(Error) -> Error) -> Halt {
        match self {
            Halt::Failed { error, row } => Halt::Failed { error: change(error), row },
            other => other,
        }
    }
}

/// Fails at the first row that is null, for an operation that takes each row apart.
pub fn check_no_null(batch: &Column) -> Flow {
    batch
        .find_null()
        .map_or(Ok(()), |row| Err(Halt::Failed { error: rdd_core::data::null_pointer_error(), row: Some(row) }))
}
