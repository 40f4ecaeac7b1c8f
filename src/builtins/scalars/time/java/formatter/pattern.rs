//! Compiles a `DateTimeFormatter` pattern.
//!
//! The predefined formatters need three items that no Java pattern expresses. Only they may use these letters: `i` is
//! a year of exactly four digits, `f` an optional decimal point with a fraction, and `j` an offset with optional minutes.

use std::iter::Peekable;
use std::str::Chars;

use super::field::Field::{self, *};
use crate::scalars::locale::{FULL, Locale, NARROW, SHORT};
use crate::scalars::messages::{illegal_argument, quoted};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// The number of digits in the largest Long.
pub const MAX_DIGITS: usize = 19;
/// Printing and parsing recurse into optional sections.
const MAX_NESTING: usize = 100;

pub enum Item {
    Literal(String),
    Number(Number),
    /// The `names` of the field's values, in order.
    Text {
        field: Field,
        names: &'static [&'static str],
    },
    /// The letter `f`.
    OptionalFraction,
    Offset(OffsetStyle),
    /// `GMT+8`, or `GMT+08:00` if it `is_full`.
    LocalizedOffset {
        is_full: bool,
    },
    /// A zone ID, or also a zone name in the given width.
    Zone {
        name_width: Option<usize>,
    },
    Padded {
        width: usize,
        item: Box<Item>,
    },
    Optional(Vec<Item>),
}

#[derive(Clone, Copy)]
pub struct Number {
    pub field: Field,
    pub min_width: usize,
    pub max_width: usize,
    pub style: NumberStyle,
    /// The digits that parsing must leave for the fixed-width numbers that follow directly, as in `yyyyMMdd`.
    pub reserved_width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberStyle {
    Unsigned,
    /// Only a negative value has a sign.
    Signed,
    /// A value with more than `min_width` digits also has a plus sign.
    SignedIfWider,
    /// The last two digits of a year. They are parsed as a year from 2000 to 2099.
    TwoDigitYear,
    /// The leading digits of the nanoseconds.
    Fraction,
}

#[derive(Clone, Copy)]
pub struct OffsetStyle {
    pub accepts_z: bool,
    pub has_colons: bool,
    pub requires_minutes: bool,
    pub allows_seconds: bool,
}

impl OffsetStyle {
    /// The style of `count` letters `X`, or of `x` unless it `accepts_z`.
    pub fn new(count: usize, accepts_z: bool) -> OffsetStyle {
        OffsetStyle {
            accepts_z,
            has_colons: matches!(count, 3 | 5),
            requires_minutes: count > 1,
            allows_seconds: count > 3,
        }
    }
}

pub fn compile(pattern: &str, locale: &'static Locale, is_predefined: bool) -> Result<Vec<Item>> {
    Compiler { pattern, characters: pattern.chars().peekable(), locale, is_predefined }.compile_section(0)
}

struct Compiler<'a> {
    pattern: &'a str,
    characters: Peekable<Chars<'a>>,
    locale: &'static Locale,
    is_predefined: bool,
}

impl Compiler<'_> {
    fn compile_section(&mut self, depth: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while let Some(character) = self.characters.next() {
            match character {
                '[' if depth == MAX_NESTING => return Err(self.reject_unsupported('[')),
                '[' => items.push(Item::Optional(self.compile_section(depth + 1)?)),
                ']' if depth > 0 => break,
                ']' | '{' | '}' | '#' => {
                    return Err(illegal_argument(message!(
                        "Pattern includes reserved character: '{character}'",
                        character
                    )));
                }
                '\'' => items.push(Item::Literal(self.read_quoted_text()?)),
                'p' => items.push(self.compile_padded()?),
                _ if character.is_ascii_alphabetic() => items.push(self.compile_field(character)?),
                _ => items.push(Item::Literal(character.into())),
            }
        }
        reserve_adjacent_widths(&mut items);
        Ok(items)
    }

    fn read_quoted_text(&mut self) -> Result<String> {
        let mut text = String::new();
        loop {
            let character = self.characters.next().ok_or_else(|| illegal_argument(message!("Unterminated quote")))?;
            if character == '\'' && self.characters.next_if_eq(&'\'').is_none() {
                return Ok(if text.is_empty() { "'".into() } else { text });
            }
            text.push(character);
        }
    }

    fn count_repeats(&mut self, letter: char) -> usize {
        1 + std::iter::from_fn(|| self.characters.next_if_eq(&letter)).count()
    }

    fn compile_padded(&mut self) -> Result<Item> {
        let width = self.count_repeats('p');
        let letter = self.characters.next_if(char::is_ascii_alphabetic);
        let letter =
            letter.ok_or_else(|| illegal_argument(message!("the pad letter `p` must be followed by a field")))?;
        Ok(Item::Padded { width, item: Box::new(self.compile_field(letter)?) })
    }

    fn compile_field(&mut self, letter: char) -> Result<Item> {
        use NumberStyle::*;
        let (count, locale) = (self.count_repeats(letter), self.locale);
        let number = |field, max_width, style| {
            Item::Number(Number { field, min_width: count, max_width, style, reserved_width: 0 })
        };
        let width = match count {
            ..=3 => SHORT,
            4 => FULL,
            _ => NARROW,
        };
        let field = get_numeric_field(letter);

        Ok(match (letter, count, field) {
            ('u' | 'y' | 'Y', 2, Some(field)) => number(field, 2, TwoDigitYear),
            ('u' | 'y' | 'Y', 4..=MAX_DIGITS, Some(field)) => number(field, MAX_DIGITS, SignedIfWider),
            ('u' | 'y' | 'Y' | 'g', ..=MAX_DIGITS, Some(field)) => number(field, MAX_DIGITS, Signed),
            ('A' | 'n' | 'N', ..=MAX_DIGITS, Some(field)) => number(field, MAX_DIGITS, Unsigned),
            ('D', 2 | 3, Some(field)) => number(field, 3, Unsigned),
            ('w', 1 | 2, Some(field)) => number(field, 2, Unsigned),
            ('W' | 'c' | 'e', 1, Some(field)) => number(field, 1, Unsigned),
            (_, 1, Some(field)) => number(field, MAX_DIGITS, Signed),
            (_, 2, Some(field)) if !"FWc".contains(letter) => number(field, 2, Unsigned),
            ('S', ..=9, _) => number(NanoOfSecond, count, Fraction),

            ('G', ..=5, _) => Item::Text { field: Era, names: locale.eras[width] },
            ('q', 3, _) => Item::Text { field: QuarterOfYear, names: locale.short_standalone_quarters },
            ('Q' | 'q', 3..=5, _) => Item::Text { field: QuarterOfYear, names: locale.quarters[width] },
            ('M' | 'L', 3..=5, _) => Item::Text { field: MonthOfYear, names: locale.months[width] },
            ('E', ..=5, _) | ('e' | 'c', 3..=5, _) => Item::Text { field: DayOfWeek, names: locale.weekdays[width] },
            ('a', 1, _) => Item::Text { field: AmPmOfDay, names: locale.am_pm },

            ('X' | 'x', ..=5, _) => Item::Offset(OffsetStyle::new(count, letter == 'X')),
            ('Z', ..=3, _) => Item::Offset(OffsetStyle::new(2, false)),
            ('Z', 5, _) => Item::Offset(OffsetStyle::new(5, true)),
            ('O', 1 | 4, _) | ('Z', 4, _) => Item::LocalizedOffset { is_full: count == 4 },
            ('V', 2, _) => Item::Zone { name_width: None },
            ('z', ..=4, _) => locale.check_zone_names(width).map(|()| Item::Zone { name_width: Some(width) })?,

            ('i', ..) if self.is_predefined => number(Year, count, Unsigned),
            ('f', ..) if self.is_predefined => Item::OptionalFraction,
            ('j', ..) if self.is_predefined => {
                Item::Offset(OffsetStyle { requires_minutes: false, ..OffsetStyle::new(count, true) })
            }

            ('B', 1 | 4 | 5, _) | ('v', 1 | 4, _) => return Err(self.reject_unsupported(letter)),
            _ if field.is_some() || "SGEaXxZOVzBv".contains(letter) => {
                return Err(illegal_argument(message!("Too many pattern letters: {letter}", letter)));
            }
            _ => {
                return Err(illegal_argument(message!("Unknown pattern letter: {letter}", letter))
                    .help(message!("enclose literal text in single quotes")));
            }
        })
    }

    /// Java accepts the pattern, so a script must not catch this as if a row were malformed.
    fn reject_unsupported(&self, character: char) -> Error {
        Error::new(message!(
            "`{character}` is unsupported in the pattern {pattern}",
            character,
            pattern = quoted(self.pattern)
        ))
    }
}

fn get_numeric_field(letter: char) -> Option<Field> {
    Some(match letter {
        'u' => Year,
        'y' => YearOfEra,
        'Y' => WeekBasedYear,
        'Q' | 'q' => QuarterOfYear,
        'M' | 'L' => MonthOfYear,
        'w' => WeekOfWeekBasedYear,
        'W' => WeekOfMonth,
        'd' => DayOfMonth,
        'D' => DayOfYear,
        'F' => AlignedDayOfWeekInMonth,
        'g' => ModifiedJulianDay,
        'e' | 'c' => LocalizedDayOfWeek,
        'H' => HourOfDay,
        'k' => ClockHourOfDay,
        'K' => HourOfAmPm,
        'h' => ClockHourOfAmPm,
        'm' => MinuteOfHour,
        's' => SecondOfMinute,
        'n' => NanoOfSecond,
        'A' => MilliOfDay,
        'N' => NanoOfDay,
        _ => return None,
    })
}

fn reserve_adjacent_widths(items: &mut [Item]) {
    let mut following_width = 0;
    for item in items.iter_mut().rev() {
        following_width = match item {
            Item::Number(number) if number.min_width == number.max_width => following_width + number.max_width,
            Item::Number(number) => {
                number.reserved_width = following_width;
                0
            }
            _ => 0,
        };
    }
}
