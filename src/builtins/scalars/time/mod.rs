//! Dates and times, as milliseconds since 1970, read and written with Java's patterns.

pub mod dates;
pub mod java;
pub mod loose;
mod pattern;
mod read;
mod write;
pub mod zones;

use std::rc::Rc;

use jiff::tz::TimeZone;

use self::pattern::TimePattern;
pub(super) use self::pattern::{MONTHS, WEEKDAYS};
use self::read::{ReadingPattern, read};
use self::write::write;
use super::lift::lift;
use crate::{Builtin, declare};

pub static BUILTINS: &[Builtin] = declare! {
    "String.parseTime(pattern: String, zone: String = _): Long",
        "Reads a time by a Java pattern, as milliseconds since 1970. A time with no offset is in `zone`, or else UTC.",
        r#""1970-01-02 00:00:01".parseTime("yyyy-MM-dd HH:mm:ss")"# => "86401000",
        lift!(|text: &str, pattern: Rc<ReadingPattern>, zone: Option<Rc<TimeZone>>| {
            read(text, &pattern, zone.as_deref())
        });
    "Int.formatTime(pattern: String, zone: String = _): String",
        "Writes milliseconds since 1970 by a Java pattern, in a zone such as `Europe/Oslo` or `+08:00`, or else UTC.",
        r#"86400000.formatTime("EEE d MMM yyyy HH:mm", "+08:00")"# => "Fri 2 Jan 1970 08:00",
        lift!(|millis: i64, pattern: Rc<TimePattern>, zone: Option<Rc<TimeZone>>| {
            write(millis, &pattern, zone.as_deref())
        });
};
