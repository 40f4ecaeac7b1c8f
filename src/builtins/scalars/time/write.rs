//! Writing a time by a pattern.

use std::fmt::{self, Write};

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone, TimeZoneOffsetInfo};

use super::pattern::{Field, Item, MONTHS, SHORT_NAME, TimePattern, WEEKDAYS};
use super::zones::{clock_at, nearest_timestamp};
use crate::scalars::messages::illegal_argument;
use rdd_core::errors::Result;
use rdd_core::message;

struct Moment<'a> {
    local: DateTime,
    zone: &'a TimeZone,
    in_zone: TimeZoneOffsetInfo<'a>,
}

pub fn write(millis: i64, pattern: &TimePattern, zone: Option<&TimeZone>) -> Result<String> {
    let utc = TimeZone::UTC;
    let zone = zone.unwrap_or(&utc);
    let in_zone = zone.to_offset_info(nearest_timestamp(millis));
    let local = clock_at(millis, in_zone.offset()).ok_or_else(|| {
        illegal_argument(message!("cannot write {millis} as a time: its year has more than four digits", millis))
    })?;

    Ok(Moment { local, zone, in_zone }.text(pattern))
}

pub fn write_local(local: DateTime, pattern: &TimePattern) -> String {
    let zone = &TimeZone::UTC;
    Moment { local, zone, in_zone: zone.to_offset_info(jiff::Timestamp::UNIX_EPOCH) }.text(pattern)
}

impl Moment<'_> {
    fn text(&self, pattern: &TimePattern) -> String {
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = self.items(&pattern.items, &mut text);
        text
    }

    fn items(&self, items: &[Item], out: &mut String) -> fmt::Result {
        items.iter().try_for_each(|item| match item {
            Item::Text(text) => out.write_str(text),
            Item::Field(field, letters) => self.field(*field, *letters, out),
            Item::Optional(items) => self.items(items, out),
        })
    }

    fn field(&self, field: Field, letters: usize, out: &mut String) -> fmt::Result {
        let time = self.local;
        let offset = self.in_zone.offset();
        let name = |name: &'static str| if letters > SHORT_NAME { name } else { &name[..SHORT_NAME] };
        let number: i32 = match field {
            Field::Year if letters == 2 => time.year().rem_euclid(100).into(),
            Field::Year => time.year().into(),
            Field::Month if field.is_number(letters) => time.month().into(),
            Field::Day => time.day().into(),
            Field::DayOfYear => time.day_of_year().into(),
            Field::Hour => time.hour().into(),
            Field::ClockHour => ((time.hour() + 23) % 24 + 1).into(),
            Field::HourOfHalf => (time.hour() % 12).into(),
            Field::ClockHourOfHalf => ((time.hour() + 11) % 12 + 1).into(),
            Field::Minute => time.minute().into(),
            Field::Second => time.second().into(),
            Field::Fraction => time.subsec_nanosecond() / 10i32.pow(9 - letters as u32),
            Field::Month => return out.write_str(name(MONTHS[time.month() as usize - 1])),
            Field::Weekday => return out.write_str(name(WEEKDAYS[time.weekday().to_monday_zero_offset() as usize])),
            Field::HalfOfDay => return out.write_str(if time.hour() < 12 { "AM" } else { "PM" }),
            Field::OffsetOrZ if offset == Offset::UTC => return out.write_str("Z"),
            Field::OffsetOrZ | Field::Offset => return write_offset(offset, letters, out),
            Field::ZoneName => return out.write_str(self.in_zone.abbreviation()),
            Field::ZoneId => match self.zone.iana_name() {
                Some(name) => return out.write_str(name),
                None => return write_offset(offset, 3, out),
            },
        };
        write!(out, "{number:0letters$}")
    }
}

/// `+08`, `+0800` or `+08:00`, by the number of letters.
fn write_offset(offset: Offset, letters: usize, out: &mut String) -> fmt::Result {
    let sign = if offset.seconds() < 0 { '-' } else { '+' };
    let minutes = offset.seconds().abs() / 60;
    write!(out, "{sign}{:02}", minutes / 60)?;
    match (letters, minutes % 60) {
        (1, 0) => Ok(()),
        (1 | 2, minutes) => write!(out, "{minutes:02}"),
        (_, minutes) => write!(out, ":{minutes:02}"),
    }
}
