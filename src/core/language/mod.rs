//! What rdd says to its user, and in which human language.
//!
//! The English stays in the source, as the key. Each other language is one gettext file in `catalogs`.

mod catalog;
mod foreign;
mod message;

pub use catalog::Language;
pub use foreign::foreign;
pub use message::{Message, Part, grouped};
