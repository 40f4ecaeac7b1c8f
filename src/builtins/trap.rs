//! The places where Scala mode does what Spark does, though the program's author may not expect it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Trap {
    IntWrapped,
    LongWrapped,
    IteratorReadTwice,
    /// A task uses its own copy of a `var` or an accumulator.
    OwnCopy,
    NotUtf8,
    MissingFile,
}
