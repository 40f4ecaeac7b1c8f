//! Values and code, as drawings, hints and reports write them.

use rdd_core::data::{Class, Value};
use rdd_core::draw::{self, Room, cell, cut, one_line};
use rdd_core::errors::{Sources, Span};

const COLUMNS: usize = 32;
const MAX_LETTERS: usize = 200;
const MAX_ITEMS: usize = 12;

/// A value in few columns. Text is quoted, so that an empty one shows.
pub fn literal(value: &Value) -> String {
    let text = cell(value, COLUMNS);
    if matches!(value, Value::Str(_)) { format!("\"{text}\"") } else { text }
}

/// The start of the code at a place.
pub fn quoted(sources: &Sources, span: Span) -> String {
    let words: Vec<_> = sources.text(span).split_whitespace().take(COLUMNS).collect();
    format!("`{}`", cut(&one_line(&words.join(" ")), COLUMNS))
}

/// A copy of a record that is small enough for a drawing.
pub fn shortened(value: &Value) -> Value {
    draw::shortened(value, Room::ForEach { letters: MAX_LETTERS, items: MAX_ITEMS })
}

pub fn brief(value: &Value) -> String {
    shown(&shortened(value))
}

/// A value that is already short, on one line. A string is quoted if its ends would not show otherwise.
pub fn shown(value: &Value) -> String {
    let text = match value {
        Value::Str(text) if text.is_empty() || text.contains(char::is_whitespace) => format!("\"{text}\""),
        other => other.to_string(),
    };
    one_line(&cut(&text, 2 * MAX_LETTERS))
}

pub fn is_pair(value: &Value) -> bool {
    matches!(value, Value::Record(Class::TUPLE, fields) if fields.len() == 2)
}

/// A sentence about `{code}`, which whoever shows it fills in.
macro_rules! finding {
    ($template:literal $($arguments:tt)*) => { rdd_core::message!($template, code = "" $($arguments)*) };
}
pub(crate) use finding;
