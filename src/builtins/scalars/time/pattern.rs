//! Java's patterns for dates and times, such as `yyyy-MM-dd HH:mm[:ss]`.

use std::iter::Peekable;
use std::str::Chars;

use crate::scalars::lift::Compiled;
use crate::scalars::messages::quoted;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// How many letters a short name has.
pub const SHORT_NAME: usize = 3;

pub struct TimePattern {
    pub java: String,
    pub items: Vec<Item>,
}

pub enum Item {
    Text(String),
    /// With how many times its letter is written.
    Field(Field, usize),
    /// What stands in square brackets.
    Optional(Vec<Item>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Year,
    Month,
    Day,
    DayOfYear,
    Weekday,
    HalfOfDay,
    /// `H` counts from 0 to 23, and `k` from 1 to 24.
    Hour,
    ClockHour,
    /// `K` counts from 0 to 11, and `h` from 1 to 12.
    HourOfHalf,
    ClockHourOfHalf,
    Minute,
    Second,
    Fraction,
    /// `X` spells an offset of zero as `Z`. `x` and `Z` do not.
    OffsetOrZ,
    Offset,
    ZoneName,
    ZoneId,
}

impl Field {
    pub const COUNT: usize = Field::ZoneId as usize + 1;

    /// Whether it is written in digits, if its letter comes this many times.
    pub fn is_number(self, letters: usize) -> bool {
        use Field::{HalfOfDay, Month, Offset, OffsetOrZ, Weekday, ZoneId, ZoneName};
        match self {
            Month => letters < SHORT_NAME,
            other => !matches!(other, Weekday | HalfOfDay | OffsetOrZ | Offset | ZoneName | ZoneId),
        }
    }
}

fn field(letter: char, count: usize) -> Option<Item> {
    let field = match (letter, count) {
        ('y' | 'u', _) => Field::Year,
        ('M' | 'L', 1..=4) => Field::Month,
        ('d', 1 | 2) => Field::Day,
        ('D', 1 | 3) => Field::DayOfYear,
        ('E', 1..=4) => Field::Weekday,
        ('a', 1 | 2) => Field::HalfOfDay,
        ('H', 1 | 2) => Field::Hour,
        ('k', 1 | 2) => Field::ClockHour,
        ('K', 1 | 2) => Field::HourOfHalf,
        ('h', 1 | 2) => Field::ClockHourOfHalf,
        ('m', 1 | 2) => Field::Minute,
        ('s', 1 | 2) => Field::Second,
        ('S', 1..=9) => Field::Fraction,
        ('X', 1..=3) => Field::OffsetOrZ,
        ('x', 1..=3) => Field::Offset,
        ('Z', 1..=3) => return Some(Item::Field(Field::Offset, 2)),
        ('Z', 5) => return Some(Item::Field(Field::OffsetOrZ, 3)),
        ('z', 1..=3) => Field::ZoneName,
        ('V', 2) => Field::ZoneId,
        _ => return None,
    };
    Some(Item::Field(field, count))
}

impl Compiled for TimePattern {
    fn compile(java: &str) -> Result<TimePattern> {
        Ok(TimePattern { java: java.into(), items: items(&mut java.chars().peekable(), java, 0)? })
    }
}

/// Everything up to the `]` that closes `depth` brackets, or to the end.
fn items(letters: &mut Peekable<Chars>, java: &str, depth: usize) -> Result<Vec<Item>> {
    const MAX_DEPTH: usize = 10;
    let mut found = Vec::new();
    while let Some(letter) = letters.next() {
        found.push(match letter {
            '[' if depth < MAX_DEPTH => Item::Optional(items(letters, java, depth + 1)?),
            ']' if depth > 0 => break,
            '\'' => Item::Text(quotation(letters)),
            _ if letter.is_ascii_alphabetic() => {
                let count = 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count();
                field(letter, count).ok_or_else(|| unknown_field(java, &letter.to_string().repeat(count)))?
            }
            _ => Item::Text(letter.into()),
        });
    }
    Ok(found)
}

/// What follows a quote. Two quotes stand for one.
fn quotation(letters: &mut Peekable<Chars>) -> String {
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        if letter == '\'' && (text.is_empty() || letters.next_if_eq(&'\'').is_none()) {
            break;
        }
        text.push(letter);
    }
    if text.is_empty() { "'".into() } else { text }
}

/// The error is not catchable, because a `Try` around each row would otherwise drop every row.
fn unknown_field(pattern: &str, run: &str) -> Error {
    Error::new(message!("`{run}` means nothing in the time pattern {pattern}", run, pattern = quoted(pattern))).help(
        message!("the fields are yyyy MM MMM dd DDD EEE HH hh a mm ss SSS Z XXX z; put other letters in single quotes"),
    )
}
