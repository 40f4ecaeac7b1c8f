//! `java.util.GregorianCalendar`: the fields of an instant, and the instant that a set of fields denotes.

use super::days::Chronology::Hybrid;
use super::days::{find_next_weekday, get_day_of_week, get_first_week_start};
use super::zone::Zone;
use crate::scalars::locale::WeekRule;
use crate::scalars::messages::illegal_argument;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

const HOUR_MILLIS: i64 = 3_600_000;
const DAY_MILLIS: i64 = 24 * HOUR_MILLIS;

/// The discriminants are the values of `Calendar`'s constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Era,
    Year,
    Month,
    WeekOfYear,
    WeekOfMonth,
    DayOfMonth,
    DayOfYear,
    DayOfWeek,
    DayOfWeekInMonth,
    AmPm,
    Hour,
    HourOfDay,
    Minute,
    Second,
    Millisecond,
    ZoneOffset,
    DstOffset,
}

use Field::*;

/// Each field with its name, its minimum and its maximum.
const FIELDS: [(Field, &str, i64, i64); 17] = [
    (Era, "ERA", 0, 1),
    (Year, "YEAR", 1, 292_278_994),
    (Month, "MONTH", 0, 11),
    (WeekOfYear, "WEEK_OF_YEAR", 1, 53),
    (WeekOfMonth, "WEEK_OF_MONTH", 0, 6),
    (DayOfMonth, "DAY_OF_MONTH", 1, 31),
    (DayOfYear, "DAY_OF_YEAR", 1, 366),
    (DayOfWeek, "DAY_OF_WEEK", 1, 7),
    (DayOfWeekInMonth, "DAY_OF_WEEK_IN_MONTH", 1, 6),
    (AmPm, "AM_PM", 0, 1),
    (Hour, "HOUR", 0, 11),
    (HourOfDay, "HOUR_OF_DAY", 0, 23),
    (Minute, "MINUTE", 0, 59),
    (Second, "SECOND", 0, 59),
    (Millisecond, "MILLISECOND", 0, 999),
    (ZoneOffset, "ZONE_OFFSET", -13 * HOUR_MILLIS, 14 * HOUR_MILLIS),
    (DstOffset, "DST_OFFSET", 0, 2 * HOUR_MILLIS),
];

impl Field {
    pub fn from_number(number: i64) -> Result<Field> {
        let entry = usize::try_from(number).ok().and_then(|index| FIELDS.get(index));
        entry.map(|entry| entry.0).ok_or_else(|| {
            Error::new(message!("{number} is not a Calendar field", number))
                .help(message!("pass a constant such as `Calendar.DAY_OF_MONTH`"))
        })
    }

    fn reject_value(self) -> Error {
        illegal_argument(message!("invalid value for the Calendar field {name}", name = FIELDS[self as usize].1))
    }
}

/// An instant, broken down in a time zone.
pub struct CalendarTime<'a> {
    pub millis: i64,
    pub zone: &'a Zone,
    pub offset: i64,
    pub epoch_day: i64,
    rule: WeekRule,
    /// The year 0 is 1 BC.
    year: i64,
    month: i64,
    day: i64,
    millis_of_day: i64,
}

impl<'a> CalendarTime<'a> {
    pub fn new(millis: i64, zone: &'a Zone, rule: WeekRule) -> CalendarTime<'a> {
        CalendarTime::with_offset(millis, zone.get_offset(millis), zone, rule)
    }

    fn with_offset(millis: i64, offset: i64, zone: &'a Zone, rule: WeekRule) -> CalendarTime<'a> {
        let shifted = millis.rem_euclid(DAY_MILLIS) + offset;
        let epoch_day = millis.div_euclid(DAY_MILLIS) + shifted.div_euclid(DAY_MILLIS);
        let (year, month, day) = Hybrid.split_epoch_day(epoch_day);
        let millis_of_day = shifted.rem_euclid(DAY_MILLIS);
        CalendarTime { millis, zone, offset, epoch_day, rule, year, month, day, millis_of_day }
    }

    pub fn get(&self, field: Field) -> i64 {
        match field {
            Era => (self.year > 0).into(),
            Year => self.year.max(1 - self.year),
            Month => self.month - 1,
            WeekOfYear => Hybrid.get_week_date(self.epoch_day, self.rule).1,
            WeekOfMonth => Hybrid.get_week_of_month(self.epoch_day, self.rule),
            DayOfMonth => self.day,
            DayOfYear => self.epoch_day - Hybrid.to_epoch_day(self.year, 1, 1) + 1,
            DayOfWeek => get_day_of_week(self.epoch_day),
            DayOfWeekInMonth => (self.epoch_day - Hybrid.to_epoch_day(self.year, self.month, 1)) / 7 + 1,
            AmPm => self.get(HourOfDay) / 12,
            Hour => self.get(HourOfDay) % 12,
            HourOfDay => self.millis_of_day / HOUR_MILLIS,
            Minute => self.millis_of_day / 60_000 % 60,
            Second => self.millis_of_day / 1000 % 60,
            Millisecond => self.millis_of_day % 1000,
            ZoneOffset => self.offset - self.get(DstOffset),
            DstOffset => self.zone.get_daylight_offset(self.millis),
        }
    }

    pub fn get_week_year(&self) -> i64 {
        Hybrid.get_week_date(self.epoch_day, self.rule).0
    }

    pub fn get_actual_minimum(&self, field: Field) -> i64 {
        match field {
            WeekOfMonth => Hybrid.get_week_of_month(Hybrid.to_epoch_day(self.year, self.month, 1), self.rule),
            _ => FIELDS[field as usize].2,
        }
    }

    pub fn get_actual_maximum(&self, field: Field) -> Result<i64> {
        let month_end = Hybrid.to_epoch_day(self.year, self.month + 1, 1) - 1;
        let week_start = |year| Hybrid.get_first_week_start(year, self.rule);
        Ok(match field {
            Year => return Err(Error::new(message!("`getActualMaximum(Calendar.YEAR)` is unsupported"))),
            WeekOfYear => (week_start(self.year + 1) - week_start(self.year)) / 7,
            WeekOfMonth => Hybrid.get_week_of_month(month_end, self.rule),
            DayOfMonth => Hybrid.get_last_day_of_month(self.year, self.month),
            DayOfYear => Hybrid.to_epoch_day(self.year + 1, 1, 1) - Hybrid.to_epoch_day(self.year, 1, 1),
            DayOfWeekInMonth => self.get(DayOfWeekInMonth) + (month_end - self.epoch_day) / 7,
            _ => FIELDS[field as usize].3,
        })
    }

    /// Returns the assignments that add `amount` to the era, the year or the month. They clamp the day to the new month.
    pub fn add_months(&self, field: Field, amount: i64) -> Vec<(Field, i64)> {
        let months = match field {
            Era if (self.get(Era) + amount > 0) == (self.year > 0) => 0,
            Era => 12 * (1 - 2 * self.year),
            Year => 12 * amount,
            _ => amount,
        };
        let months = 12 * self.year + self.month - 1 + months;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
        let last_day = Hybrid.get_last_day_of_month(year, month + 1);

        let mut assignments = vec![(Era, (year > 0).into()), (Year, year.max(1 - year))];
        assignments.extend((field == Month).then_some((Month, month)));
        assignments.extend((self.day > last_day).then_some((DayOfMonth, last_day)));
        assignments
    }

    /// Returns the instant after adding `amount` to a field smaller than the month.
    pub fn add_duration(&self, field: Field, amount: i64) -> Result<i64> {
        let wall_duration = match field {
            Hour | HourOfDay => return Ok(self.millis.wrapping_add(amount * HOUR_MILLIS)),
            Minute => return Ok(self.millis.wrapping_add(amount * 60_000)),
            Second => return Ok(self.millis.wrapping_add(amount * 1000)),
            Millisecond => return Ok(self.millis.wrapping_add(amount)),
            WeekOfYear | WeekOfMonth | DayOfWeekInMonth => amount * 7 * DAY_MILLIS,
            DayOfMonth | DayOfYear | DayOfWeek => amount * DAY_MILLIS,
            AmPm => amount * 12 * HOUR_MILLIS,
            Era | Year | Month | ZoneOffset | DstOffset => return Err(field.reject_value()),
        };
        // The wall time is kept across a change of offset, unless that would change the date.
        let moved =
            CalendarTime::with_offset(self.millis.wrapping_add(wall_duration), self.offset, self.zone, self.rule);
        let adjusted = moved.millis.wrapping_add(self.offset - self.zone.get_offset(moved.millis));
        let keeps_date = CalendarTime::new(adjusted, self.zone, self.rule).epoch_day == moved.epoch_day;
        Ok(if keeps_date { adjusted } else { moved.millis })
    }
}

const UNSET: u32 = 0;
const COMPUTED: u32 = 1;

/// Field values that may be incomplete, out of range or in conflict. The most recently assigned ones take precedence.
#[derive(Default)]
pub struct FieldSet {
    values: [i64; FIELDS.len()],
    /// [`UNSET`], [`COMPUTED`], or a larger number that orders the assignments.
    stamps: [u32; FIELDS.len()],
    assignment_count: u32,
}

impl FieldSet {
    pub fn from_time(time: &CalendarTime) -> FieldSet {
        FieldSet { values: FIELDS.map(|entry| time.get(entry.0)), stamps: [COMPUTED; _], assignment_count: 0 }
    }

    pub fn set(&mut self, field: Field, value: i64) {
        self.assignment_count += 1;
        (self.values[field as usize], self.stamps[field as usize]) = (value, COMPUTED + self.assignment_count);
    }

    /// Changes the computed week numbers without giving them the precedence of an assignment.
    pub fn replace_weeks(&mut self, week_of_year: i64, week_of_month: i64) {
        (self.values[WeekOfYear as usize], self.values[WeekOfMonth as usize]) = (week_of_year, week_of_month);
    }

    pub fn clear(&mut self, field: Field) {
        (self.values[field as usize], self.stamps[field as usize]) = (0, UNSET);
    }

    pub fn get(&self, field: Field) -> Option<i64> {
        (self.get_stamp(field) != UNSET).then_some(self.values[field as usize])
    }

    fn get_assigned(&self, field: Field) -> Option<i64> {
        self.get(field).filter(|_| self.get_stamp(field) > COMPUTED)
    }

    fn get_stamp(&self, field: Field) -> u32 {
        self.stamps[field as usize]
    }

    /// The stamp of two fields that are only meaningful together.
    fn get_joint_stamp(&self, first: Field, second: Field) -> u32 {
        let (first, second) = (self.get_stamp(first), self.get_stamp(second));
        if first.min(second) == UNSET { UNSET } else { first.max(second) }
    }

    /// Replaces the date by the one that `week_year` denotes with the week and the day of the week.
    pub fn apply_week_year(&mut self, week_year: i64, rule: WeekRule, is_lenient: bool) -> Result<()> {
        let (mut week, mut day) = (self.get(WeekOfYear).unwrap_or(1), self.get(DayOfWeek).unwrap_or(rule.first_day));
        if !(1..=7).contains(&day) {
            if !is_lenient {
                return Err(DayOfWeek.reject_value());
            }
            // An excess value is still an ISO day number, in which 1 is Monday.
            (week, day) = (week + (day - 1).div_euclid(7), day.rem_euclid(7) + 1);
        }
        let epoch_day = find_next_weekday(Hybrid.get_first_week_start(week_year, rule), day) + 7 * (week - 1);
        if !is_lenient && Hybrid.get_week_date(epoch_day, rule) != (week_year, week) {
            return Err(WeekOfYear.reject_value());
        }

        let (year, month, day) = Hybrid.split_epoch_day(epoch_day);
        for (field, value) in
            [(Era, (year > 0).into()), (Year, year.max(1 - year)), (Month, month - 1), (DayOfMonth, day)]
        {
            self.set(field, value);
        }
        Ok(())
    }

    /// Returns the instant. Unless `is_lenient`, every assigned field must have the same value in that instant.
    pub fn resolve(&self, zone: &Zone, rule: WeekRule, is_lenient: bool) -> Result<i64> {
        let year = match (self.get(Era).unwrap_or(1), self.get(Year).unwrap_or(1970)) {
            (0, year) => 1 - year,
            (1, year) => year,
            _ => return Err(Era.reject_value()),
        };
        let wall_millis =
            self.resolve_epoch_day(year, rule).wrapping_mul(DAY_MILLIS).wrapping_add(self.resolve_millis_of_day());
        let offset = self.resolve_offset(wall_millis, zone);
        let millis = wall_millis.wrapping_sub(offset);
        if is_lenient {
            return Ok(millis);
        }

        let has_offset = self.get_assigned(ZoneOffset).or(self.get_assigned(DstOffset)).is_some();
        let time =
            CalendarTime::with_offset(millis, if has_offset { offset } else { zone.get_offset(millis) }, zone, rule);
        let is_invalid = |&&(field, _, minimum, maximum): &&(Field, &str, i64, i64)| {
            self.get_assigned(field).is_some_and(|value| {
                !(minimum..=maximum).contains(&value)
                    || (!matches!(field, ZoneOffset | DstOffset) && value != time.get(field))
            })
        };
        FIELDS.iter().find(is_invalid).map_or(Ok(millis), |entry| Err(entry.0.reject_value()))
    }

    fn resolve_offset(&self, wall_millis: i64, zone: &Zone) -> i64 {
        let (standard, daylight) = (self.get_assigned(ZoneOffset), self.get_assigned(DstOffset));
        if let (Some(standard), Some(daylight)) = (standard, daylight) {
            return standard + daylight;
        }
        let instant = zone.find_instant_for_wall_time(wall_millis);
        match (standard, daylight) {
            (Some(standard), _) => standard + zone.get_daylight_offset(instant),
            (_, Some(daylight)) => zone.get_offset(instant) - zone.get_daylight_offset(instant) + daylight,
            _ => zone.get_offset(instant),
        }
    }

    fn resolve_millis_of_day(&self) -> i64 {
        let value = |field: Field| self.values[field as usize];
        let stamp = self.get_stamp(HourOfDay);
        let uses_hour_of_day = stamp != UNSET && stamp >= self.get_joint_stamp(Hour, AmPm);
        let hour = if uses_hour_of_day { value(HourOfDay) } else { value(Hour) + 12 * value(AmPm) };
        ((60 * hour + value(Minute)) * 60 + value(Second)) * 1000 + value(Millisecond)
    }

    /// Chooses the field that locates the day in its month or year.
    fn select_day_field(&self) -> Field {
        let stamp = |field| self.get_stamp(field);
        let week_fields = [WeekOfMonth, DayOfWeekInMonth, WeekOfYear];
        let mut week_stamps = week_fields.map(|field| self.get_joint_stamp(field, DayOfWeek));
        if week_stamps == [UNSET; 3] && stamp(DayOfMonth) == UNSET && stamp(DayOfYear) == UNSET {
            week_stamps = [stamp(WeekOfMonth), stamp(DayOfWeekInMonth).max(stamp(DayOfWeek)), stamp(WeekOfYear)];
        }
        let latest = week_stamps.into_iter().fold(stamp(DayOfMonth).max(stamp(DayOfYear)), u32::max);
        let [in_week, by_ordinal, _] = week_stamps;

        let is_in_month = (latest == in_week && stamp(WeekOfMonth) >= stamp(WeekOfYear))
            || (latest == by_ordinal && stamp(DayOfWeekInMonth) >= stamp(WeekOfYear));
        if latest == stamp(DayOfMonth) {
            DayOfMonth
        } else if !is_in_month {
            if latest == stamp(DayOfYear) { DayOfYear } else { WeekOfYear }
        } else if (in_week, stamp(WeekOfMonth)) >= (by_ordinal, stamp(DayOfWeekInMonth)) {
            WeekOfMonth
        } else {
            DayOfWeekInMonth
        }
    }

    fn resolve_epoch_day(&self, year: i64, rule: WeekRule) -> i64 {
        let month = self.get(Month).unwrap_or(0) + 1;
        let field = self.select_day_field();
        let number = self.get(field).unwrap_or(1);
        let find_weekday = |start| find_next_weekday(start, self.get(DayOfWeek).unwrap_or(rule.first_day));
        let start_of = |month| Hybrid.to_epoch_day(year, month, 1);
        match field {
            // October 1582 lacks ten days, so its days cannot be counted from the first.
            DayOfMonth if year == 1582 => Hybrid.to_epoch_day(year, month, number),
            DayOfMonth => start_of(month) + number - 1,
            DayOfYear => start_of(1) + number - 1,
            WeekOfYear => find_weekday(get_first_week_start(start_of(1), rule)) + 7 * (number - 1),
            WeekOfMonth => find_weekday(get_first_week_start(start_of(month), rule)) + 7 * (number - 1),
            _ if number < 0 => find_weekday(start_of(month + 1) + 7 * number),
            _ => find_weekday(start_of(month) + 7 * (number - 1)),
        }
    }
}
