//! The type of a column of text cells. CSV, JSON and xlsx all use this inference.
//!
//! `classify` turns one cell into [`Evidence`], which merges over a column. `profile` also keeps example cells.
//! `decision` derives the type and the [`Notation`] that the readers parse cells with. If a column of mostly numbers
//! or dates stays a String, `reason` words the error that the checker reports when a script orders or sums it.

mod classify;
mod decision;
mod evidence;
mod notation;
pub mod numbers;
mod plain;
mod profile;
mod reason;

pub use classify::{Origin, UNCOMPUTED_FORMULA, is_missing};
pub use decision::{ColumnRule, Context, Convention};
pub use notation::{Notation, pad_time_of_day};
pub use numbers::{DecimalMark, NumberTypes};
pub use profile::Profile;
pub use reason::{ColumnPath, TextReason, suggest_type};
