//! `java.text.SimpleDateFormat`.

use std::rc::Rc;

use super::calendar::{CalendarTime, Field, FieldSet};
use super::days::get_iso_day_of_week;
use super::push_padded;
use super::zone::{DEFAULT_ZONE_ID, NAME_GROUPS, Zone, get_current_millis};
use crate::scalars::decimal_format::parse_integer_prefix;
use crate::scalars::lift::Compiled;
use crate::scalars::locale::{FULL, Locale, SHORT, US};
use crate::scalars::messages::illegal_argument;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

const PATTERN_LETTERS: &str = "GyYMLwWDdFEuaHkKhmsSzZX";

pub struct SimpleFormat {
    items: Vec<Item>,
    /// The time at which the pattern was compiled. Two-digit years lie in the century that began 80 years earlier.
    creation_millis: i64,
}

enum Item {
    Literal(String),
    /// A pattern letter and its repeat count.
    Field(u8, usize),
}

impl Item {
    fn is_numeric(&self) -> bool {
        match *self {
            Item::Field(b'M' | b'L', count) => count <= 2,
            Item::Field(letter, _) => !b"GEazZX".contains(&letter),
            Item::Literal(_) => false,
        }
    }
}

impl Compiled for SimpleFormat {
    fn compile(pattern: &str) -> Result<SimpleFormat> {
        let (mut items, mut is_quoted) = (Vec::new(), false);
        let mut characters = pattern.chars().peekable();
        while let Some(character) = characters.next() {
            if character == '\'' && characters.next_if_eq(&'\'').is_none() {
                is_quoted = !is_quoted;
            } else if character.is_ascii_alphabetic() && !is_quoted {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&character)).count();
                if !PATTERN_LETTERS.contains(character) {
                    return Err(illegal_argument(message!("Illegal pattern character '{character}'", character))
                        .help(message!("enclose literal text in single quotes")));
                }
                if character == 'X' && count > 3 {
                    return Err(illegal_argument(message!("Too many pattern letters: {letter}", letter = character)));
                }
                items.push(Item::Field(character as u8, count));
            } else if let Some(Item::Literal(text)) = items.last_mut() {
                text.push(character);
            } else {
                items.push(Item::Literal(character.into()));
            }
        }
        if is_quoted {
            return Err(illegal_argument(message!("Unterminated quote")));
        }
        Ok(SimpleFormat { items, creation_millis: get_current_millis() })
    }
}

/// The calendar field that a numeric pattern letter prints unchanged.
fn get_field(letter: u8) -> Field {
    match letter {
        b'w' => Field::WeekOfYear,
        b'W' => Field::WeekOfMonth,
        b'D' => Field::DayOfYear,
        b'd' => Field::DayOfMonth,
        b'F' => Field::DayOfWeekInMonth,
        b'H' => Field::HourOfDay,
        b'K' => Field::Hour,
        b'm' => Field::Minute,
        b's' => Field::Second,
        _ => Field::Millisecond,
    }
}

fn get_width(letter_count: usize) -> usize {
    if letter_count >= 4 { FULL } else { SHORT }
}

impl SimpleFormat {
    /// Fails if the pattern needs names that are not bundled for `locale`.
    pub fn check_locale(&self, locale: &Locale) -> Result<()> {
        self.items.iter().try_for_each(|item| match *item {
            Item::Field(b'z', count) => locale.check_zone_names(get_width(count)),
            _ => Ok(()),
        })
    }

    pub fn format(&self, millis: i64, zone: &Zone, locale: &Locale, out: &mut String) {
        let time = CalendarTime::new(millis, zone, locale.week_rule);
        for item in &self.items {
            match *item {
                Item::Literal(ref text) => out.push_str(text),
                Item::Field(letter, count) if item.is_numeric() => {
                    push_padded(out, get_number(&time, letter, count), count)
                }
                Item::Field(letter, count) => push_text(out, &time, letter, count, locale),
            }
        }
    }

    /// Parses a prefix of `text`. Returns the instant, and the zone if `text` has the name of one.
    pub fn parse(&self, text: &str, zone: &Zone, locale: &Locale, is_lenient: bool) -> Result<(i64, Option<Rc<Zone>>)> {
        let mut parser = Parser {
            format: self,
            rest: text,
            zone,
            locale,
            is_lenient,
            fields: FieldSet::default(),
            week_year: None,
            named_zone: None,
            is_century_ambiguous: false,
        };
        match parser.parse_items().and_then(|()| parser.resolve()) {
            Some(millis) => Ok((millis, parser.named_zone)),
            None => Err(Error::thrown("ParseException", message!("Unparseable date: \"{text}\"", text))),
        }
    }
}

fn get_number(time: &CalendarTime, letter: u8, count: usize) -> i64 {
    match letter {
        b'y' | b'Y' => {
            let year = if letter == b'y' { time.get(Field::Year) } else { time.get_week_year() };
            if count == 2 { year % 100 } else { year }
        }
        b'M' | b'L' => time.get(Field::Month) + 1,
        b'u' => get_iso_day_of_week(time.epoch_day),
        b'k' => (time.get(Field::HourOfDay) + 23) % 24 + 1,
        b'h' => (time.get(Field::Hour) + 11) % 12 + 1,
        _ => time.get(get_field(letter)),
    }
}

fn push_text(out: &mut String, time: &CalendarTime, letter: u8, count: usize, locale: &Locale) {
    let width = get_width(count);
    match letter {
        b'G' => out.push_str(locale.calendar_eras[time.get(Field::Era) as usize]),
        b'M' | b'L' => out.push_str(locale.months[width][time.get(Field::Month) as usize]),
        b'E' => out.push_str(locale.weekdays[width][get_iso_day_of_week(time.epoch_day) as usize - 1]),
        b'a' => out.push_str(locale.am_pm[time.get(Field::AmPm) as usize]),
        b'z' => out.push_str(&time.zone.get_display_name(time.get(Field::DstOffset) != 0, width)),
        b'X' if time.offset == 0 => out.push('Z'),
        _ => {
            let minutes = time.offset.abs() / 60_000;
            out.push(if time.offset < 0 { '-' } else { '+' });
            push_padded(out, minutes / 60, 2);
            if (letter, count) == (b'X', 3) {
                out.push(':');
            }
            if (letter, count) != (b'X', 1) {
                push_padded(out, minutes % 60, 2);
            }
        }
    }
}

/// Each method returns `None` if the text does not match.
struct Parser<'a> {
    format: &'a SimpleFormat,
    rest: &'a str,
    zone: &'a Zone,
    locale: &'a Locale,
    is_lenient: bool,
    fields: FieldSet,
    /// The value of `Y`, unless a `y` follows it.
    week_year: Option<i64>,
    named_zone: Option<Rc<Zone>>,
    /// Whether a two-digit year is the one in which the default century starts and ends.
    is_century_ambiguous: bool,
}

impl Parser<'_> {
    fn parse_items(&mut self) -> Option<()> {
        let items = &self.format.items;
        for (index, item) in items.iter().enumerate() {
            match *item {
                Item::Literal(ref text) => self.rest = self.rest.strip_prefix(text.as_str())?,
                Item::Field(letter, count) if item.is_numeric() => {
                    self.parse_number(letter, count, items.get(index + 1).is_some_and(Item::is_numeric))?;
                }
                Item::Field(letter, count) => self.parse_text(letter, count)?,
            }
        }
        Some(())
    }

    /// A number that another directly follows takes `count` characters. Any other takes all its digits.
    fn parse_number(&mut self, letter: u8, count: usize, is_fixed_width: bool) -> Option<()> {
        let end = if is_fixed_width {
            self.rest.char_indices().nth(count - 1).map(|(index, last)| index + last.len_utf8())?
        } else {
            self.rest.len()
        };
        let digits = self.rest[..end].trim_start_matches([' ', '\t']);
        let (value, length) = parse_integer_prefix(digits)?;
        self.rest = &self.rest[end - digits.len() + length..];

        let (field, value) = match (letter, i64::from(value)) {
            (b'y' | b'Y', year) => {
                let digits = &digits[..length];
                let is_abbreviated = count <= 2 && digits.chars().count() == 2 && digits.chars().all(char::is_numeric);
                let year = if is_abbreviated { self.expand_year(year) } else { year };
                self.week_year = (letter == b'Y').then_some(year);
                if letter == b'Y' {
                    return Some(());
                }
                (Field::Year, year)
            }
            (b'M' | b'L', month) => (Field::Month, month - 1),
            (b'u', day @ 1..=7) => (Field::DayOfWeek, day % 7 + 1),
            (b'u', day) => (Field::DayOfWeek, day),
            (b'k' | b'h', 0) if !self.is_lenient => return None,
            (b'k', hour) => (Field::HourOfDay, if hour == 24 { 0 } else { hour }),
            (b'h', hour) => (Field::Hour, if hour == 12 { 0 } else { hour }),
            (_, value) => (get_field(letter), value),
        };
        self.fields.set(field, value);
        Some(())
    }

    fn expand_year(&mut self, two_digits: i64) -> i64 {
        let start_year = CalendarTime::new(self.format.creation_millis, self.zone, US.week_rule).get(Field::Year) - 80;
        self.is_century_ambiguous = two_digits == start_year % 100;
        start_year + (two_digits - start_year).rem_euclid(100)
    }

    fn parse_text(&mut self, letter: u8, count: usize) -> Option<()> {
        if b"zZX".contains(&letter) {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
        }
        let locale = self.locale;
        let (field, value) = match letter {
            b'G' => (Field::Era, self.parse_name(&[locale.calendar_eras])?),
            b'M' | b'L' => (Field::Month, self.parse_name(&[locale.months[FULL], locale.months[SHORT]])?),
            b'E' => {
                (Field::DayOfWeek, (self.parse_name(&[locale.weekdays[FULL], locale.weekdays[SHORT]])? + 1) % 7 + 1)
            }
            b'a' => (Field::AmPm, self.parse_name(&[locale.am_pm])?),
            b'X' if self.skip_prefix("Z") => return self.set_offset(0),
            b'X' => return self.parse_offset(true, count > 1, count == 3),
            _ if self.rest.starts_with(['+', '-']) => return self.parse_offset(true, true, false),
            _ if starts_with_name(self.rest, "GMT") => {
                self.rest = &self.rest["GMT".len()..];
                let has_offset = self.rest.starts_with(['+', '-']);
                return if has_offset { self.parse_offset(false, true, true) } else { self.set_offset(0) };
            }
            _ => return self.parse_zone_name(),
        };
        self.fields.set(field, value);
        Some(())
    }

    fn skip_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Returns the index of the longest matching name, in the first list that has a match.
    fn parse_name(&mut self, lists: &[&[&str]]) -> Option<i64> {
        let (name, index) = lists.iter().find_map(|names| {
            let matches = names.iter().zip(0..).filter(|(name, _)| starts_with_name(self.rest, name));
            matches.max_by_key(|(name, _)| name.len())
        })?;
        self.rest = &self.rest[name.len()..];
        Some(index)
    }

    fn parse_digits(&mut self, count: usize) -> Option<i64> {
        let digits = self.rest.get(..count).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.rest = &self.rest[count..];
        digits.parse().ok()
    }

    fn parse_offset(&mut self, needs_two_digits: bool, has_minutes: bool, has_colon: bool) -> Option<()> {
        let sign = if self.skip_prefix("-") { -1 } else { self.skip_prefix("+").then_some(1)? };
        let hours = self.parse_digits(2).or_else(|| if needs_two_digits { None } else { self.parse_digits(1) })?;
        if has_colon && !self.skip_prefix(":") {
            return None;
        }
        let minutes = if has_minutes { self.parse_digits(2)? } else { 0 };
        if hours < 24 && minutes < 60 { self.set_offset(sign * 60_000 * (60 * hours + minutes)) } else { None }
    }

    fn set_offset(&mut self, offset: i64) -> Option<()> {
        self.fields.set(Field::ZoneOffset, offset);
        self.fields.set(Field::DstOffset, 0);
        Some(())
    }

    /// An ambiguous name such as `CST` is tried as the format's zone, then as the machine's, and then as any other.
    fn parse_zone_name(&mut self) -> Option<()> {
        let default_zone = Zone::cached(&DEFAULT_ZONE_ID).ok()?;
        let preferred = [self.zone, &default_zone].into_iter().filter_map(|zone| Some((zone.id.as_str(), zone.names?)));
        let others = NAME_GROUPS.iter().filter_map(|group| Some((group.get_ids().next()?, &group.names)));
        let (id, names, index) = preferred.chain(others).find_map(|(id, names)| {
            Some((id, names, names.iter().position(|name| starts_with_name(self.rest, name))?))
        })?;
        self.rest = &self.rest[names[index].len()..];

        let zone = Zone::cached(id).ok()?;
        let is_daylight = index >= 2;
        let determines_saving = if is_daylight { zone.daylight_saving != 0 } else { names[index] != names[index + 2] };
        if determines_saving {
            self.fields.clear(Field::ZoneOffset);
            self.fields.set(Field::DstOffset, if is_daylight { zone.daylight_saving } else { 0 });
        }
        self.named_zone = Some(zone);
        Some(())
    }

    fn resolve(&mut self) -> Option<i64> {
        let (zone, rule) = (self.named_zone.as_deref().unwrap_or(self.zone), self.locale.week_rule);
        if let Some(week_year) = self.week_year {
            self.fields.apply_week_year(week_year, rule, self.is_lenient).ok()?;
        }
        let millis = self.fields.resolve(zone, rule, self.is_lenient).ok()?;
        if !self.is_century_ambiguous {
            return Some(millis);
        }

        let mut century_start = FieldSet::from_time(&CalendarTime::new(self.format.creation_millis, zone, rule));
        century_start.set(Field::Year, century_start.get(Field::Year)? - 80);
        if millis < century_start.resolve(zone, rule, true).ok()? {
            self.fields.set(Field::Year, self.fields.get(Field::Year)? + 100);
        }
        self.fields.resolve(zone, rule, self.is_lenient).ok()
    }
}

fn starts_with_name(text: &str, name: &str) -> bool {
    text.get(..name.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(name))
}
