//! Time zones, and going between a clock's time and milliseconds.
//!
//! The sums are done here, since a `Timestamp` stops just short of 9999-12-31, which databases write for "no end".

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::scalars::lift::Compiled;
use crate::scalars::messages::{illegal_argument, quoted};
use rdd_core::errors::Result;
use rdd_core::language::Message;
use rdd_core::message;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The short names that have one usual meaning, with their hours ahead of UTC. CST, IST and BST have several.
const SHORT_NAMES: [(&str, i8); 23] = [
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("MSK", 3),
    ("HKT", 8),
    ("JST", 9),
    ("KST", 9),
    ("AEST", 10),
    ("AEDT", 11),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

impl Compiled for TimeZone {
    fn compile(name: &str) -> Result<TimeZone> {
        let offset = name.strip_prefix("UTC").or(name.strip_prefix("GMT")).unwrap_or(name);
        let zone = match leading_offset(offset) {
            _ if matches!(offset, "" | "Z") => Some(TimeZone::UTC),
            Some((offset, "")) => Some(TimeZone::fixed(offset)),
            _ => TimeZone::get(name).ok(),
        };
        zone.ok_or_else(|| {
            illegal_argument(message!("{name} is not a time zone", name = quoted(name)))
                .help(message!("zones look like `UTC`, `Europe/Oslo` and `+08:00`"))
        })
    }
}

/// `Z`, `+8`, `+08`, `+0800` or `+08:00`, and the text after it.
pub fn leading_offset(text: &str) -> Option<(Offset, &str)> {
    fn digits(text: &str) -> Option<(i32, &str)> {
        let (number, rest) = text.split_at(text.bytes().take(2).take_while(u8::is_ascii_digit).count());
        Some((number.parse().ok()?, rest))
    }
    if let Some(rest) = text.strip_prefix('Z') {
        return Some((Offset::UTC, rest));
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let (hours, rest) = digits(text.strip_prefix(['+', '-'])?)?;
    let (minutes, rest) = digits(rest.strip_prefix(':').unwrap_or(rest)).unwrap_or((0, rest));
    let offset = Offset::from_seconds(sign * 60 * (60 * hours + minutes)).ok().filter(|_| minutes < 60)?;
    Some((offset, rest))
}

/// As in Java, a time that the clock skips or shows twice has the offset from before the change.
pub fn offset_on_clock(zone: &TimeZone, local: DateTime) -> Offset {
    match zone.to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
    }
}

/// The offset of a zone that the text names. A short name is first looked for in the zone that the script gave.
pub fn offset_named(name: &str, local: DateTime, given: Option<&TimeZone>) -> Result<Offset, Message> {
    const HALF_YEAR_MILLIS: i64 = 182 * 86_400_000;
    let millis = millis_at(local, Offset::UTC);
    // Half a year away, the zone has its other name.
    let mut names = given.into_iter().flat_map(|zone| {
        [0, -HALF_YEAR_MILLIS, HALF_YEAR_MILLIS].map(|shift| zone.to_offset_info(nearest_timestamp(millis + shift)))
    });
    if let Some(own) = names.find(|info| info.abbreviation() == name) {
        return Ok(own.offset());
    }
    if let Some(&(_, hours)) = SHORT_NAMES.iter().find(|(known, _)| *known == name) {
        return Ok(Offset::constant(hours));
    }
    TimeZone::get(name).map(|zone| offset_on_clock(&zone, local)).map_err(|_| {
        message!(
            "{name} does not say which time zone is meant: pass one that uses it, such as `zone = \"Asia/Shanghai\"`",
            name
        )
    })
}

pub fn millis_at(local: DateTime, offset: Offset) -> i64 {
    let nanoseconds = local.duration_since(EPOCH).as_nanos();
    nanoseconds.div_euclid(1_000_000) as i64 - 1000 * i64::from(offset.seconds())
}

pub fn clock_at(millis: i64, offset: Offset) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::from_millis(millis.checked_add(1000 * i64::from(offset.seconds()))?)).ok()
}

pub fn nearest_timestamp(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(if millis < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
