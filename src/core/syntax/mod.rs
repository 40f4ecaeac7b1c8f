//! Source text to syntax tree.
//!
//! `tokens` splits the text, `layout` checks its brackets and blanks what does not matter, the grammar reads the
//! result, and `build` makes the tree. Where the grammar stops, `diagnose` works out why.

pub mod ast;
mod build;
mod diagnose;
mod layout;
mod left_out;
mod outline;
mod parser;
mod tokens;
mod walk;

pub use build::variable;
pub use diagnose::no_square_index;
pub use outline::Outline;
pub use parser::{is_complete, parse, parse_scala, parse_signature};
pub use tokens::{TokenKind, as_written, tokens};
