//! The fields of `java.time` that pattern letters denote.

use std::ops::RangeInclusive;

use jiff::civil::Time;

use crate::scalars::locale::WeekRule;
use crate::scalars::time::java::days::Chronology::Iso;
use crate::scalars::time::java::days::{get_day_of_week, get_iso_day_of_week};

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;
pub const NANOS_PER_DAY: i64 = 86_400 * NANOS_PER_SECOND;
/// The modified Julian day of 1970-01-01.
pub const EPOCH_JULIAN_DAY: i64 = 40_587;
pub const MAX_YEAR: i64 = 999_999_999;

/// `Debug` prints the name that Java's messages use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Era,
    YearOfEra,
    Year,
    QuarterOfYear,
    MonthOfYear,
    DayOfMonth,
    DayOfYear,
    DayOfWeek,
    AlignedDayOfWeekInMonth,
    ModifiedJulianDay,
    WeekBasedYear,
    WeekOfWeekBasedYear,
    WeekOfMonth,
    /// It counts from the locale's first day of the week.
    LocalizedDayOfWeek,
    AmPmOfDay,
    HourOfDay,
    ClockHourOfDay,
    HourOfAmPm,
    ClockHourOfAmPm,
    MinuteOfHour,
    SecondOfMinute,
    NanoOfSecond,
    MilliOfDay,
    NanoOfDay,
    OffsetSeconds,
}

use Field::*;

#[rustfmt::skip]
pub const FIELDS: [Field; OffsetSeconds as usize + 1] = [
    Era, YearOfEra, Year, QuarterOfYear, MonthOfYear, DayOfMonth, DayOfYear, DayOfWeek, AlignedDayOfWeekInMonth,
    ModifiedJulianDay, WeekBasedYear, WeekOfWeekBasedYear, WeekOfMonth, LocalizedDayOfWeek, AmPmOfDay, HourOfDay,
    ClockHourOfDay, HourOfAmPm, ClockHourOfAmPm, MinuteOfHour, SecondOfMinute, NanoOfSecond, MilliOfDay, NanoOfDay,
    OffsetSeconds,
];

/// The parsed value of each field, indexed by its discriminant.
pub type FieldValues = [Option<i64>; FIELDS.len()];

pub fn to_nano_of_day(time: Time) -> i64 {
    time.duration_since(Time::midnight()).as_nanos() as i64
}

impl Field {
    pub fn get_range(self) -> RangeInclusive<i64> {
        match self {
            Era | AmPmOfDay => 0..=1,
            YearOfEra => 1..=MAX_YEAR + 1,
            Year | WeekBasedYear => -MAX_YEAR..=MAX_YEAR,
            QuarterOfYear => 1..=4,
            MonthOfYear | ClockHourOfAmPm => 1..=12,
            DayOfMonth => 1..=31,
            DayOfYear => 1..=366,
            DayOfWeek | AlignedDayOfWeekInMonth | LocalizedDayOfWeek => 1..=7,
            ModifiedJulianDay => -365 * MAX_YEAR..=365 * MAX_YEAR,
            WeekOfWeekBasedYear => 1..=53,
            WeekOfMonth => 0..=6,
            HourOfDay => 0..=23,
            ClockHourOfDay => 1..=24,
            HourOfAmPm => 0..=11,
            MinuteOfHour | SecondOfMinute => 0..=59,
            NanoOfSecond => 0..=NANOS_PER_SECOND - 1,
            MilliOfDay => 0..=86_400_000 - 1,
            NanoOfDay => 0..=NANOS_PER_DAY - 1,
            OffsetSeconds => -18 * 3600..=18 * 3600,
        }
    }

    /// Returns `None` if this is not a field of a date.
    pub fn get_from_date(self, epoch_day: i64, rule: WeekRule) -> Option<i64> {
        let (year, month, day) = Iso.split_epoch_day(epoch_day);
        Some(match self {
            Era => (year > 0).into(),
            YearOfEra => year.max(1 - year),
            Year => year,
            QuarterOfYear => (month + 2) / 3,
            MonthOfYear => month,
            DayOfMonth => day,
            DayOfYear => epoch_day - Iso.to_epoch_day(year, 1, 1) + 1,
            DayOfWeek => get_iso_day_of_week(epoch_day),
            AlignedDayOfWeekInMonth => (day - 1) % 7 + 1,
            ModifiedJulianDay => epoch_day + EPOCH_JULIAN_DAY,
            WeekBasedYear => Iso.get_week_date(epoch_day, rule).0,
            WeekOfWeekBasedYear => Iso.get_week_date(epoch_day, rule).1,
            WeekOfMonth => Iso.get_week_of_month(epoch_day, rule),
            LocalizedDayOfWeek => (get_day_of_week(epoch_day) - rule.first_day).rem_euclid(7) + 1,
            _ => return None,
        })
    }

    /// Returns `None` if this is not a field of a time of day.
    pub fn get_from_time(self, nano_of_day: i64) -> Option<i64> {
        let seconds = nano_of_day / NANOS_PER_SECOND;
        let hour = seconds / 3600;
        Some(match self {
            AmPmOfDay => hour / 12,
            HourOfDay => hour,
            ClockHourOfDay => (hour + 23) % 24 + 1,
            HourOfAmPm => hour % 12,
            ClockHourOfAmPm => (hour + 11) % 12 + 1,
            MinuteOfHour => seconds / 60 % 60,
            SecondOfMinute => seconds % 60,
            NanoOfSecond => nano_of_day % NANOS_PER_SECOND,
            MilliOfDay => nano_of_day / 1_000_000,
            NanoOfDay => nano_of_day,
            _ => return None,
        })
    }
}
