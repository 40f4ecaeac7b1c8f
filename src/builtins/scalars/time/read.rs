//! Reading a time by a pattern. A number may lack its leading zeros, but a year may not: 21 is not the year 21.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};

use super::pattern::{Field, Item, MONTHS, SHORT_NAME, TimePattern, WEEKDAYS};
use super::zones::{self, millis_at};
use crate::scalars::lift::Compiled;
use crate::scalars::messages::{illegal_argument, quoted};
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;

/// A pattern that cannot put a date in the wrong month.
pub struct ReadingPattern(TimePattern);

impl Compiled for ReadingPattern {
    fn compile(java: &str) -> Result<ReadingPattern> {
        let pattern = TimePattern::compile(java)?;
        check_month(&pattern).map(|()| ReadingPattern(pattern))
    }
}

fn check_month(pattern: &TimePattern) -> Result<()> {
    fn has(items: &[Item], wanted: Field) -> bool {
        items.iter().any(|item| match item {
            Item::Field(field, _) => *field == wanted,
            Item::Optional(items) => has(items, wanted),
            Item::Text(_) => false,
        })
    }
    let has = |field| has(&pattern.items, field);
    if has(Field::Year) && has(Field::Day) && !has(Field::Month) && !has(Field::DayOfYear) {
        return Err(illegal_argument(message!(
            "the time pattern {java} has a year and a day, but no month",
            java = quoted(&pattern.java)
        ))
        .help(message!("the month is `MM`, and `mm` is the minute")));
    }
    Ok(())
}

/// What is wrong with the text.
type Outcome<T = ()> = Result<T, Message>;

pub fn read(text: &str, pattern: &ReadingPattern, zone: Option<&TimeZone>) -> Result<i64> {
    read_as(text, &pattern.0, |reader| reader.at_end()?.instant(reader.date_and_time()?, zone))
}

/// What the clock showed. As in Java, an offset or a zone in the text is passed over.
pub fn read_local(text: &str, pattern: &ReadingPattern) -> Result<DateTime> {
    read_as(text, &pattern.0, |reader| reader.at_end()?.date_and_time())
}

fn read_as<T>(text: &str, pattern: &TimePattern, make: impl Fn(&Reader) -> Outcome<T>) -> Result<T> {
    let mut reader = Reader { rest: text, fields: [None; Field::COUNT], zone_name: None };
    reader.items(&pattern.items).and_then(|()| make(&reader)).map_err(|cause| {
        let message =
            message!("{text} is not a time of the form {java}", text = quoted(text), java = quoted(&pattern.java));
        Error::thrown("DateTimeParseException", message).note(cause)
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    rest: &'a str,
    fields: [Option<i32>; Field::COUNT],
    zone_name: Option<&'a str>,
}

impl Reader<'_> {
    fn items(&mut self, items: &[Item]) -> Outcome {
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Text(text) => self.text(text)?,
                Item::Field(field, letters) => self.field(*field, *letters, digits_wanted(&items[index + 1..]))?,
                Item::Optional(items) => {
                    let before = *self;
                    if self.items(items).is_err() {
                        *self = before;
                    }
                }
            }
        }
        Ok(())
    }

    fn expected<T>(&self, what: Message) -> Outcome<T> {
        Err(match self.rest {
            "" => message!("expected {what} at the end", what),
            rest => message!("expected {what} at {found}", what, found = quoted(rest)),
        })
    }

    fn at_end(&self) -> Outcome<&Self> {
        if self.rest.is_empty() { Ok(self) } else { self.expected(message!("the end")) }
    }

    /// A space stands for any number of them, since logs pad the day: `Mar  5`.
    fn text(&mut self, text: &str) -> Outcome {
        match self.rest.strip_prefix(text) {
            _ if text == " " => self.rest = self.rest.trim_start(),
            Some(rest) => self.rest = rest,
            None => return self.expected(Message::verbatim(quoted(text))),
        }
        Ok(())
    }

    /// `reserved` is how many digits the fields right after this one take.
    fn field(&mut self, field: Field, letters: usize, reserved: usize) -> Outcome {
        let value = match (field, letters) {
            // As POSIX has it.
            (Field::Year, 2) => match self.number(2, 2, reserved)? {
                year @ 0..69 => 2000 + year,
                year @ 69..100 => 1900 + year,
                year => year,
            },
            (Field::Year, _) => self.number(letters.min(4), 4, reserved)?,
            (Field::Month, SHORT_NAME..) => 1 + self.name(&MONTHS, message!("the name of a month"))?,
            (Field::Weekday, _) => 1 + self.name(&WEEKDAYS, message!("the name of a day"))?,
            (Field::HalfOfDay, _) => {
                self.name(&["AM", "PM", "上午", "下午", "午前", "午後"], message!("AM or PM"))? % 2
            }
            (Field::DayOfYear, _) => self.number(1, 3, reserved)?,
            (Field::Fraction, _) => {
                let before = self.rest.len();
                let digits = self.number(1, 9, reserved)?;
                digits * 10i32.pow(9 - (before - self.rest.len()) as u32)
            }
            (Field::Offset | Field::OffsetOrZ, _) => return self.offset(),
            (Field::ZoneName | Field::ZoneId, _) => return self.zone(),
            _ => self.number(1, 2, reserved)?,
        };
        self.set(field, value)
    }

    fn set(&mut self, field: Field, value: i32) -> Outcome {
        match self.fields[field as usize].replace(value) {
            Some(earlier) if earlier != value => {
                Err(message!("one field is given twice, as {earlier} and as {value}", earlier, value))
            }
            _ => Ok(()),
        }
    }

    fn number(&mut self, least: usize, most: usize, reserved: usize) -> Outcome<i32> {
        let len = self.rest.bytes().take_while(u8::is_ascii_digit).count().saturating_sub(reserved).min(most);
        if len < least {
            return self.expected(if least > 1 { message!("{least} digits", least) } else { message!("a number") });
        }
        let digits;
        (digits, self.rest) = self.rest.split_at(len);
        Ok(digits.bytes().fold(0, |number, digit| 10 * number + i32::from(digit - b'0')))
    }

    /// The place of one of these names, whole or short, in any case.
    fn name(&mut self, names: &[&str], what: Message) -> Outcome<i32> {
        let whole = names.iter().copied().zip(0..);
        let short = whole
            .clone()
            .filter_map(|(name, place)| Some((name.get(..SHORT_NAME).filter(|_| name.is_ascii())?, place)));
        let is_next = |name: &str| self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let Some((name, place)) = whole.chain(short).find(|(name, _)| is_next(name)) else {
            return self.expected(what);
        };
        self.rest = &self.rest[name.len()..];
        Ok(place)
    }

    fn offset(&mut self) -> Outcome {
        let Some((offset, rest)) = zones::leading_offset(self.rest) else {
            return self.expected(message!("an offset like +01:00"));
        };
        self.rest = rest;
        self.set(Field::Offset, offset.seconds())
    }

    fn zone(&mut self) -> Outcome {
        let after_name = self.rest.strip_prefix("GMT").or(self.rest.strip_prefix("UTC")).unwrap_or(self.rest);
        if after_name.starts_with(['+', '-']) {
            self.rest = after_name;
            return self.offset();
        }
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "/_+-".contains(letter);
        let (name, rest) = self.rest.split_at(self.rest.find(|letter| !is_in_name(letter)).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return self.expected(message!("the name of a time zone"));
        }
        (self.zone_name, self.rest) = (Some(name), rest);
        Ok(())
    }

    fn get(&self, field: Field) -> Option<i32> {
        self.fields[field as usize]
    }

    fn instant(&self, local: DateTime, zone: Option<&TimeZone>) -> Outcome<i64> {
        let offset = match (self.get(Field::Offset), self.zone_name) {
            (Some(seconds), _) => Offset::from_seconds(seconds).map_err(Message::verbatim)?,
            (None, Some(name)) => zones::offset_named(name, local, zone)?,
            (None, None) => zone.map_or(Offset::UTC, |zone| zones::offset_on_clock(zone, local)),
        };
        Ok(millis_at(local, offset))
    }

    /// Fields that the pattern leaves out are those of the start of 1970.
    fn date_and_time(&self) -> Outcome<DateTime> {
        let small = |field, default| i8::try_from(self.get(field).unwrap_or(default)).unwrap_or(i8::MAX);
        let large = |number: i32| i16::try_from(number).unwrap_or(i16::MAX);
        let year = large(self.get(Field::Year).unwrap_or(1970));
        let mut date = Date::new(year, small(Field::Month, 1), small(Field::Day, 1));
        if let Some(day) = self.get(Field::DayOfYear) {
            date = date.and_then(|date| date.with().day_of_year(large(day)).build());
        }
        let date = date.map_err(Message::verbatim)?;

        let differs = |field, own: i8| self.get(field).is_some_and(|written| written != i32::from(own));
        let is_whole_date =
            self.get(Field::Year).is_some() && self.get(Field::Day).or(self.get(Field::DayOfYear)).is_some();
        if differs(Field::Month, date.month())
            || differs(Field::Day, date.day())
            || (is_whole_date && differs(Field::Weekday, date.weekday().to_monday_one_offset()))
        {
            return Err(message!(
                "its fields conflict: {date} is a {weekday}",
                date,
                weekday = format!("{:?}", date.weekday())
            ));
        }

        let nanoseconds = self.get(Field::Fraction).unwrap_or(0);
        jiff::civil::Time::new(self.hour()? as i8, small(Field::Minute, 0), small(Field::Second, 0), nanoseconds)
            .map(|time| date.to_datetime(time))
            .map_err(Message::verbatim)
    }

    fn hour(&self) -> Outcome<i32> {
        let within = |field, first: i32, count: i32| match self.get(field) {
            Some(hour) if !(first..first + count).contains(&hour) => {
                let last = first + count - 1;
                Err(match count {
                    12 => message!(
                        "the hour {hour} is not from {first} to {last}; the hour of a 24-hour clock is `HH`",
                        hour,
                        first,
                        last
                    ),
                    _ => message!("the hour {hour} is not from {first} to {last}", hour, first, last),
                })
            }
            hour => Ok(hour.map(|hour| hour % count)),
        };
        let of_day = within(Field::Hour, 0, 24)?.or(within(Field::ClockHour, 1, 24)?);
        let of_half = within(Field::HourOfHalf, 0, 12)?.or(within(Field::ClockHourOfHalf, 1, 12)?);
        match (of_day, self.get(Field::HalfOfDay)) {
            (Some(hour), Some(half)) if hour / 12 != half => {
                Err(message!("the hour {hour} conflicts with AM or PM; the hour of a 12-hour clock is `hh`", hour))
            }
            (Some(hour), _) => Ok(hour),
            (None, half) => Ok(of_half.unwrap_or(0) + 12 * half.unwrap_or(0)),
        }
    }
}

/// How many digits the numbers at the start of these items take, as in `MMdd`.
fn digits_wanted(items: &[Item]) -> usize {
    let width = |item: &Item| match *item {
        Item::Field(field, letters) if field.is_number(letters) => Some(letters),
        _ => None,
    };
    items.iter().map_while(width).sum()
}
