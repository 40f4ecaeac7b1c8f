//! Parses text into field values.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::Formatter;
use super::field::{FIELDS, Field, FieldValues};
use super::pattern::{Item, Number, NumberStyle, OffsetStyle};
use crate::scalars::locale::FULL;
use crate::scalars::time::java::zone::NAME_GROUPS;
use rdd_core::data::dates::Local;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// The error is the byte index at which the text does not match.
type Parsed<T = ()> = Result<T, usize>;

impl Formatter {
    /// Parses all of `text` as a LocalDate, or as a LocalDateTime if `has_time`.
    pub fn parse(&self, text: &str, has_time: bool) -> Result<Local> {
        let mut parser = Parser {
            text,
            index: 0,
            values: [None; FIELDS.len()],
            ignores_case: self.is_predefined,
            has_invalid_offset: false,
        };
        let shown = || rdd_core::draw::opening(text, 64, "...");
        let count_units = |index: usize| text[..index].encode_utf16().count();
        let message = match parser.parse_items(&self.items) {
            _ if parser.has_invalid_offset => message!(
                "Text '{text}' could not be parsed: {cause}",
                text = shown(),
                cause = message!("the offset is 24 hours or more")
            ),
            Err(index) => message!(
                "Text '{text}' could not be parsed at index {index}",
                text = shown(),
                index = count_units(index)
            ),
            Ok(()) if parser.index < text.len() => message!(
                "Text '{text}' could not be parsed, unparsed text found at index {index}",
                text = shown(),
                index = count_units(parser.index)
            ),
            Ok(()) => match self.resolve(parser.values, has_time) {
                Ok(Some(local)) => return Ok(local),
                // Java accepts this text, so a script must not catch the error as if the row were malformed.
                Ok(None) => return Err(Error::new(message!("this date is outside the years -9999 to 9999"))),
                Err(cause) => message!("Text '{text}' could not be parsed: {cause}", text = shown(), cause),
            },
        };
        Err(Error::thrown("DateTimeParseException", message))
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    text: &'a str,
    index: usize,
    values: FieldValues,
    ignores_case: bool,
    /// An offset of 24 hours or more is an error even in an optional section.
    has_invalid_offset: bool,
}

impl<'a> Parser<'a> {
    fn get_rest(&self) -> &'a str {
        &self.text[self.index..]
    }

    fn skip(&mut self, expected: &str) -> bool {
        let is_match = |next: &str| next == expected || (self.ignores_case && next.eq_ignore_ascii_case(expected));
        let is_next = self.get_rest().get(..expected.len()).is_some_and(is_match);
        self.index += if is_next { expected.len() } else { 0 };
        is_next
    }

    fn count_digits(&self, limit: usize) -> usize {
        self.get_rest().bytes().take(limit).take_while(u8::is_ascii_digit).count()
    }

    fn take_digits(&mut self, count: usize) -> i64 {
        let digits = self.get_rest().bytes().take(count);
        self.index += count;
        digits.fold(0_i64, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
    }

    /// Fails at `start` if the field already has another value.
    fn store(&mut self, field: Field, value: i64, start: usize) -> Parsed {
        if self.values[field as usize].replace(value).is_some_and(|earlier| earlier != value) {
            Err(start)
        } else {
            Ok(())
        }
    }

    fn parse_items(&mut self, items: &[Item]) -> Parsed {
        items.iter().try_for_each(|item| self.parse_item(item))
    }

    fn parse_item(&mut self, item: &Item) -> Parsed {
        let start = self.index;
        match item {
            Item::Literal(text) => self.skip(text).then_some(()).ok_or(start),
            Item::Number(number) => self.parse_number(number),
            Item::Text { field, names } => {
                let matches =
                    names.iter().zip(field.get_range()).filter(|(name, _)| self.get_rest().starts_with(*name));
                let (name, value) = matches.max_by_key(|(name, _)| name.len()).ok_or(start)?;
                self.index += name.len();
                self.store(*field, value, start)
            }
            Item::OptionalFraction if self.skip(".") => {
                let count = self.count_digits(9);
                let nanos = self.take_digits(count) * 10_i64.pow(9 - count as u32);
                self.store(Field::NanoOfSecond, nanos, start)
            }
            Item::OptionalFraction => Ok(()),
            Item::Offset(style) => {
                let offset = self.parse_offset(*style).ok_or(start)?;
                self.store(Field::OffsetSeconds, offset, start)
            }
            Item::LocalizedOffset { is_full } => {
                let offset = self.parse_localized_offset(*is_full).ok_or(start)?;
                self.store(Field::OffsetSeconds, offset, start)
            }
            Item::Zone { name_width } => self.skip_zone(*name_width).ok_or(start),
            Item::Padded { width, item } => self.parse_padded(*width, item),
            Item::Optional(items) => {
                let mut attempt = *self;
                if attempt.parse_items(items).is_ok() {
                    *self = attempt;
                }
                self.has_invalid_offset = attempt.has_invalid_offset;
                Ok(())
            }
        }
    }

    fn parse_padded(&mut self, width: usize, item: &Item) -> Parsed {
        let (text, start) = (self.text, self.index);
        let (last_index, last) = self.get_rest().char_indices().nth(width - 1).ok_or(start)?;
        self.text = &text[..start + last_index + last.len_utf8()];
        while self.skip(" ") {}
        let content_start = self.index;
        if self.parse_item(item).is_err() || self.index < self.text.len() {
            return Err(content_start);
        }
        self.text = text;
        Ok(())
    }

    fn parse_number(&mut self, number: &Number) -> Parsed {
        let sign_index = self.index;
        let allows_plus = number.style == NumberStyle::SignedIfWider;
        let is_negative = (allows_plus || number.style == NumberStyle::Signed) && self.skip("-");
        let has_plus = allows_plus && !is_negative && self.skip("+");

        let start = self.index;
        let available = self.count_digits(number.max_width + number.reserved_width);
        if available < number.min_width {
            return Err(start);
        }
        let count = available.saturating_sub(number.reserved_width).max(number.min_width);
        let value = match (self.take_digits(count), number.style) {
            (0, _) if is_negative => return Err(sign_index),
            (value, _) if is_negative => -value,
            _ if allows_plus && has_plus != (count > number.min_width) => return Err(sign_index),
            (value, NumberStyle::TwoDigitYear) => 2000 + value,
            (value, NumberStyle::Fraction) => value * 10_i64.pow(9 - count as u32),
            (value, _) => value,
        };
        self.store(number.field, value, start)
    }

    fn parse_sign(&mut self) -> Option<i64> {
        if self.skip("-") { Some(-1) } else { self.skip("+").then_some(1) }
    }

    /// Parses two digits below 60. It consumes nothing if they are absent.
    fn parse_offset_part(&mut self, has_colon: bool) -> Option<i64> {
        let start = self.index;
        let is_present = (!has_colon || self.skip(":")) && self.count_digits(2) == 2;
        let part = is_present.then(|| self.take_digits(2)).filter(|part| *part < 60);
        if part.is_none() {
            self.index = start;
        }
        part
    }

    fn parse_offset(&mut self, style: OffsetStyle) -> Option<i64> {
        if style.accepts_z && self.skip("Z") {
            return Some(0);
        }
        // For the letter `x`, Java takes `+00` as the whole offset, whatever follows.
        if !style.accepts_z && !style.requires_minutes && self.skip("+00") {
            return Some(0);
        }
        let (sign, hours) = (self.parse_sign()?, self.parse_offset_part(false)?);
        self.has_invalid_offset |= hours >= 24;
        let Some(minutes) = self.parse_offset_part(style.has_colons) else {
            return (!style.requires_minutes).then_some(sign * 3600 * hours);
        };
        let seconds = if style.allows_seconds { self.parse_offset_part(style.has_colons) } else { None };
        Some(sign * (3600 * hours + 60 * minutes + seconds.unwrap_or(0)))
    }

    fn parse_localized_offset(&mut self, is_full: bool) -> Option<i64> {
        self.skip("GMT").then_some(())?;
        let Some(sign) = self.parse_sign() else { return Some(0) };
        let digit_count = Some(self.count_digits(2)).filter(|count| *count > usize::from(is_full))?;
        let hours = self.take_digits(digit_count);
        let Some(minutes) = self.parse_offset_part(true) else { return (!is_full).then_some(sign * 3600 * hours) };
        Some(sign * (3600 * hours + 60 * minutes + self.parse_offset_part(true).unwrap_or(0)))
    }

    /// A local date or time ignores the zone, so its value is not kept.
    fn skip_zone(&mut self, name_width: Option<usize>) -> Option<()> {
        let prefix = ["GMT0", "UTC", "UT", "GMT"].into_iter().find(|prefix| self.get_rest().starts_with(prefix));
        let has_prefix = prefix.is_some_and(|prefix| self.skip(prefix));
        if has_prefix || self.get_rest().starts_with(['+', '-']) {
            let start = self.index;
            let offset = self.parse_offset(OffsetStyle::new(5, false));
            if offset.is_none() {
                self.index = start;
            }
            return offset
                .map_or(has_prefix, |offset| Field::OffsetSeconds.get_range().contains(&offset))
                .then_some(());
        }

        let rest = self.get_rest();
        let names = name_width.into_iter().flat_map(|width| {
            NAME_GROUPS
                .iter()
                .flat_map(move |group| group.names.into_iter().skip(usize::from(width != FULL)).step_by(2))
        });
        let name_length = names.chain(["Z"]).filter(|name| rest.starts_with(name)).map(str::len).max();
        self.index += name_length.max(find_zone_id_length(rest))?;
        Some(())
    }
}

/// The length of the longest zone ID at the start of `text`.
fn find_zone_id_length(text: &str) -> Option<usize> {
    const MAX_ID_BYTES: usize = 40;
    static IDS: LazyLock<HashSet<String>> =
        LazyLock::new(|| jiff::tz::db().available().map(|name| name.as_str().to_owned()).collect());
    (1..=text.len().min(MAX_ID_BYTES)).rfind(|&length| text.get(..length).is_some_and(|id| IDS.contains(id)))
}
