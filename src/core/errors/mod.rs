//! What can go wrong, and where in the user's text. Every layer raises these, and only the outermost draws them.

mod error;
mod source;

pub use error::{Cause, Error, ErrorKind, Result, guarded, nearest};
pub use source::{Source, SourceId, Sources, Span};
