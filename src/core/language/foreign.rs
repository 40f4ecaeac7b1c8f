//! Causes that the system and libraries give in English.

use std::fmt::Display;

use super::Message;
use crate::message;

/// Another program's words. They are translated if they are among [`USUAL`], or are a message of rdd's own.
pub fn foreign(cause: impl Display) -> Message {
    let text = cause.to_string();
    Message::keyed(text.split_once(" (os error").map_or(text.clone(), |(words, _)| words.to_lowercase()))
}

#[expect(dead_code, reason = "it puts these into the catalogs")]
const USUAL: &[Message] = &[
    message!("no such file or directory"),
    message!("permission denied"),
    message!("is a directory"),
    message!("not a directory"),
    message!("file exists"),
    message!("entity not found"),
    message!("entity already exists"),
    message!("directory not empty"),
    message!("no space left on device"),
    message!("read-only file system"),
    message!("file name too long"),
    message!("file too large"),
    message!("too many open files"),
    message!("too many levels of symbolic links"),
    message!("connection refused"),
    message!("broken pipe"),
    message!("stream did not contain valid UTF-8"),
    message!("invalid Zip archive: Could not find EOCD"),
    message!("Invalid Parquet file. Corrupt footer"),
    message!("expected value"),
    message!("expected `:`"),
    message!("expected `,` or `}`"),
    message!("key must be a string"),
    message!("trailing characters"),
    message!("invalid escape"),
    message!("invalid number"),
    message!("control character (\\u0000-\\u001F) found while parsing a string"),
];
