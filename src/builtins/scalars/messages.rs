//! Errors that several built-ins share.

use std::fmt::Display;

use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;

/// The longest String that a built-in makes.
const MAX_TEXT_BYTES: usize = 1 << 30;

/// The start of a text, enough to recognise it in a message.
pub fn cut(text: &str) -> String {
    const SHOWN: usize = 80;
    rdd_core::draw::opening(text, SHOWN, "...")
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", cut(text).replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}

#[cold]
pub fn overflow(expression: impl Display) -> Error {
    Error::new(message!("{expression} overflows 64 bits", expression))
        .help(message!("for larger numbers, use a Double: `x.toDouble`"))
}

#[cold]
pub fn illegal_argument(message: Message) -> Error {
    Error::thrown("IllegalArgumentException", message)
}

/// Refuses to make a String of this many bytes, if that is too many.
#[inline]
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_TEXT_BYTES {
        rdd_core::data::memory_budget::check_fits(bytes, || message!("this String"))
    } else {
        Err(Error::new(message!("this String would be longer than the limit of 1 GiB")))
    }
}
