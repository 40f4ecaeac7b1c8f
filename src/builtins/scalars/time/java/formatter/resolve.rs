//! Combines parsed fields into a date and a time, as each `ResolverStyle` does.

use super::ResolverStyle::{Lenient, Smart, Strict};
use super::field::Field::{self, *};
use super::field::{EPOCH_JULIAN_DAY, FIELDS, FieldValues, MAX_YEAR, NANOS_PER_DAY, NANOS_PER_SECOND};
use super::{Formatter, ResolverStyle};
use crate::scalars::locale::WeekRule;
use crate::scalars::time::java::days::Chronology::Iso;
use crate::scalars::time::java::days::{find_next_weekday, get_first_week_start};
use rdd_core::data::dates::{Local, SECONDS_A_DAY};
use rdd_core::language::Message;
use rdd_core::message;

/// The error is the reason why the fields are invalid.
type Resolved<T = ()> = Result<T, Message>;

impl Formatter {
    /// Returns `None` if the fields are valid but the year is outside the range of [`Local`].
    pub(super) fn resolve(&self, values: FieldValues, has_time: bool) -> Resolved<Option<Local>> {
        let mut resolver = Resolver { values, style: self.style, rule: self.locale.week_rule };
        let epoch_day = resolver.resolve_date()?;
        let time = resolver.resolve_time()?;
        let epoch_day = epoch_day.ok_or_else(|| {
            if resolver.has(&[YearOfEra]) {
                message!("the strict style needs `uuuu`, or `yyyy` with an era")
            } else {
                message!("the fields do not determine a date")
            }
        })?;
        resolver.check_remaining_fields(epoch_day, time.map(|(_, nano_of_day)| nano_of_day))?;

        match time {
            Some((excess_days, nano_of_day)) if has_time => {
                let seconds = (epoch_day + excess_days) * SECONDS_A_DAY + nano_of_day / NANOS_PER_SECOND;
                Ok(Local::of_seconds(seconds, nano_of_day % NANOS_PER_SECOND))
            }
            None if has_time => Err(message!("the fields do not determine a time of day; `hh` also needs `a`")),
            _ => Ok(Local::of_days(epoch_day + time.map_or(0, |(excess_days, _)| excess_days))),
        }
    }
}

/// Each step removes the fields that it uses. Those that remain must agree with the result.
struct Resolver {
    values: FieldValues,
    style: ResolverStyle,
    rule: WeekRule,
}

fn reject_value(field: Field, value: i64) -> Message {
    let (minimum, maximum) = field.get_range().into_inner();
    let name = format!("{field:?}");
    message!("Invalid value for {name} (valid values {minimum} - {maximum}): {value}", name, minimum, maximum, value)
}

fn check_range(field: Field, value: i64) -> Resolved<i64> {
    if field.get_range().contains(&value) { Ok(value) } else { Err(reject_value(field, value)) }
}

fn check_equal(field: Field, expected: i64, actual: i64) -> Resolved {
    if expected == actual {
        return Ok(());
    }
    Err(message!("{name} is both {expected} and {actual}", name = format!("{field:?}"), expected, actual))
}

impl Resolver {
    fn has(&self, fields: &[Field]) -> bool {
        fields.iter().all(|field| self.values[*field as usize].is_some())
    }

    fn take(&mut self, field: Field) -> Option<i64> {
        self.values[field as usize].take()
    }

    /// Removes a field, which is 0 if absent. The lenient style accepts any value that later arithmetic can hold.
    fn take_checked(&mut self, field: Field) -> Resolved<i64> {
        match self.take(field) {
            None => Ok(0),
            Some(value) if self.style == Lenient && (value.abs() <= MAX_YEAR || field == NanoOfDay) => Ok(value),
            Some(value) => check_range(field, value),
        }
    }

    fn merge(&mut self, field: Field, value: i64) -> Resolved {
        self.values[field as usize].replace(value).map_or(Ok(()), |earlier| check_equal(field, earlier, value))
    }

    fn resolve_date(&mut self) -> Resolved<Option<i64>> {
        self.resolve_year_of_era()?;
        if let Some(day) = self.take(LocalizedDayOfWeek) {
            let iso_day = (check_range(LocalizedDayOfWeek, day)? + self.rule.first_day - 3).rem_euclid(7) + 1;
            self.values[DayOfWeek as usize] = Some(iso_day);
        }
        Ok(Some(if self.has(&[Year, MonthOfYear, DayOfMonth]) {
            self.resolve_day_of_month()?
        } else if self.has(&[Year, DayOfYear]) {
            let (year, day) = (self.take_checked(Year)?, self.take_checked(DayOfYear)?);
            let epoch_day = Iso.to_epoch_day(year, 1, day);
            if self.style != Lenient && epoch_day >= Iso.to_epoch_day(year + 1, 1, 1) {
                return Err(message!("{year} is not a leap year", year));
            }
            epoch_day
        } else if self.has(&[ModifiedJulianDay]) {
            self.take_checked(ModifiedJulianDay)? - EPOCH_JULIAN_DAY
        } else if self.has(&[Year, MonthOfYear, WeekOfMonth, DayOfWeek]) {
            self.resolve_week_of_month()?
        } else if self.has(&[WeekBasedYear, WeekOfWeekBasedYear, DayOfWeek]) && !self.has(&[Year]) {
            self.resolve_week_date()?
        } else {
            return Ok(None);
        }))
    }

    fn resolve_year_of_era(&mut self) -> Resolved {
        if !self.has(&[YearOfEra]) {
            return Ok(());
        }
        let year_of_era = self.take_checked(YearOfEra)?;
        let is_common_era = match (self.take(Era), self.values[Year as usize]) {
            (Some(era), _) => era == 1,
            (None, Some(year)) => year > 0,
            (None, None) if self.style == Strict => return self.merge(YearOfEra, year_of_era),
            (None, None) => true,
        };
        self.merge(Year, if is_common_era { year_of_era } else { 1 - year_of_era })
    }

    fn resolve_day_of_month(&mut self) -> Resolved<i64> {
        let (year, month, day) =
            (self.take_checked(Year)?, self.take_checked(MonthOfYear)?, self.take_checked(DayOfMonth)?);
        if self.style == Lenient || day <= 28 {
            return Ok(Iso.to_epoch_day(year, month, day));
        }
        let last_day = Iso.get_last_day_of_month(year, month);
        if self.style == Strict && day > last_day {
            return Err(message!("there is no date {year}-{month}-{day}", year, month, day));
        }
        Ok(Iso.to_epoch_day(year, month, day.min(last_day)))
    }

    /// The day in week `week` that the `DayOfWeek` field names, where week 1 begins on `first_week_start`.
    fn find_day_in_week(&mut self, first_week_start: i64, week: i64) -> Resolved<i64> {
        Ok(find_next_weekday(first_week_start + 7 * (week - 1), self.take_checked(DayOfWeek)? % 7 + 1))
    }

    fn resolve_week_of_month(&mut self) -> Resolved<i64> {
        let (year, month, week) =
            (self.take_checked(Year)?, self.take_checked(MonthOfYear)?, self.take_checked(WeekOfMonth)?);
        let epoch_day =
            self.find_day_in_week(get_first_week_start(Iso.to_epoch_day(year, month, 1), self.rule), week)?;
        if self.style == Strict {
            check_equal(MonthOfYear, month, Iso.split_epoch_day(epoch_day).1)?;
        }
        Ok(epoch_day)
    }

    fn resolve_week_date(&mut self) -> Resolved<i64> {
        let (year, week) = (self.take_checked(WeekBasedYear)?, self.take_checked(WeekOfWeekBasedYear)?);
        let start = Iso.get_first_week_start(year, self.rule);
        let week_count = (Iso.get_first_week_start(year + 1, self.rule) - start) / 7;
        self.find_day_in_week(start, if self.style == Lenient { week } else { week.min(week_count) })
    }

    /// Returns the days that the time carries into the date, and the nanosecond of the day.
    fn resolve_time(&mut self) -> Resolved<Option<(i64, i64)>> {
        self.merge_hours()?;
        self.merge_time_of_day()?;

        let [has_hour, has_minute, has_second, has_nano] =
            [HourOfDay, MinuteOfHour, SecondOfMinute, NanoOfSecond].map(|field| self.has(&[field]));
        if !(has_hour || has_minute || has_second || has_nano) && self.has(&[AmPmOfDay]) && self.style != Strict {
            // AM or PM alone means the middle of that period.
            return Ok(Some((0, (12 * self.take_checked(AmPmOfDay)? + 6) * 3600 * NANOS_PER_SECOND)));
        }
        if !has_hour || (has_second && !has_minute) || (has_nano && !has_second) {
            return Ok(None);
        }

        let minutes_and_seconds = 60 * self.take_checked(MinuteOfHour)? + self.take_checked(SecondOfMinute)?;
        let nanos = self.take_checked(NanoOfSecond)?;
        let is_end_of_day = self.style == Smart && (minutes_and_seconds, nanos) == (0, 0);
        let hour = match self.values[HourOfDay as usize].take_if(|hour| *hour == 24 && is_end_of_day) {
            Some(hour) => hour,
            None => self.take_checked(HourOfDay)?,
        };
        let seconds = 3600 * hour + minutes_and_seconds;
        let nano_of_day = seconds.rem_euclid(SECONDS_A_DAY) * NANOS_PER_SECOND + nanos;
        Ok(Some((seconds.div_euclid(SECONDS_A_DAY) + nano_of_day / NANOS_PER_DAY, nano_of_day % NANOS_PER_DAY)))
    }

    fn merge_hours(&mut self) -> Resolved {
        for (clock_field, field, period) in [(ClockHourOfDay, HourOfDay, 24), (ClockHourOfAmPm, HourOfAmPm, 12)] {
            let Some(hour) = self.take(clock_field) else { continue };
            if self.style == Strict || (self.style == Smart && hour != 0) {
                check_range(clock_field, hour)?;
            }
            self.merge(field, if hour == period { 0 } else { hour })?;
        }
        if self.has(&[AmPmOfDay, HourOfAmPm]) {
            let hour = 12 * self.take_checked(AmPmOfDay)? + self.take_checked(HourOfAmPm)?;
            self.merge(HourOfDay, hour)?;
        }
        Ok(())
    }

    fn merge_time_of_day(&mut self) -> Resolved {
        for (field, units_per_second) in [(NanoOfDay, NANOS_PER_SECOND), (MilliOfDay, 1000)] {
            if self.has(&[field]) {
                let units = self.take_checked(field)?;
                let seconds = units / units_per_second;
                self.merge(HourOfDay, seconds / 3600)?;
                self.merge(MinuteOfHour, seconds / 60 % 60)?;
                self.merge(SecondOfMinute, seconds % 60)?;
                self.merge(NanoOfSecond, units % units_per_second * (NANOS_PER_SECOND / units_per_second))?;
            }
        }
        Ok(())
    }

    fn check_remaining_fields(&self, epoch_day: i64, nano_of_day: Option<i64>) -> Resolved {
        for (field, value) in FIELDS.into_iter().zip(self.values) {
            let Some(value) = value else { continue };
            if let Some(actual) =
                field.get_from_date(epoch_day, self.rule).or_else(|| field.get_from_time(nano_of_day?))
            {
                check_equal(field, value, actual)?;
            } else if (field == OffsetSeconds && nano_of_day.is_some())
                || (field == NanoOfSecond && self.style != Lenient)
            {
                check_range(field, value)?;
            }
        }
        Ok(())
    }
}
