//! The values that files hold: JSON and CSV rows.

pub mod bytes;
mod from_json;
mod json;
mod json_check;
mod json_index;
mod json_walk;
mod row;
mod to_json;

pub use from_json::{Misfit, from_json, json_column};
pub use json::parse as parse_json;
pub use json_check::{JsonChecker, json_fault, skip_json_space};
pub use json_walk::{Json, whole_number};
pub use row::{find_column, likeness, same_name};
pub use to_json::{JsonPrinter, push_json};

use super::Family;
use rdd_core::language::Message;
use rdd_core::message;

pub static FAMILIES: &[Family] = &[("Json", json::BUILTINS), ("Row", row::BUILTINS)];

/// The start of a text's first line, safe to show in a terminal.
pub fn excerpt(text: impl AsRef<[u8]>) -> String {
    const LETTERS: usize = 100;
    let bytes = text.as_ref();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LETTERS + 4)]);
    let line = text.split(['\n', '\r']).next().unwrap_or_default();
    rdd_core::draw::one_line(&rdd_core::draw::opening(line, LETTERS, "..."))
}

/// Names from a file, for a message.
pub fn listed(names: &[impl AsRef<str>]) -> Message {
    const SHOWN: usize = 40;
    let shown = names.iter().take(SHOWN).map(|name| format!("`{}`", excerpt(name.as_ref())));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => Message::verbatim(shown),
        more => message!("{shown}, and {more} more", shown, more),
    }
}
