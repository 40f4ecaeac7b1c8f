//! Arithmetic on epoch days, which count from 1970-01-01. Years are astronomical, and far exceed the range of `jiff`.

use crate::scalars::locale::WeekRule;

/// 1582-10-15, the first day of the Gregorian calendar.
const CUTOVER_DAY: i64 = -141_427;
/// The epoch days of 1 March of the year 0. Years are counted from March, so that a leap day ends its year.
const GREGORIAN_ORIGIN: i64 = -719_468;
const JULIAN_ORIGIN: i64 = -719_470;
const DAYS_PER_4_YEARS: i64 = 1461;
const DAYS_PER_400_YEARS: i64 = 146_097;

#[derive(Clone, Copy)]
pub enum Chronology {
    /// The proleptic Gregorian calendar of `java.time`.
    Iso,
    /// The calendar of `java.util`, which is Julian before October 1582.
    Hybrid,
}

impl Chronology {
    /// A `month` outside 1 to 12, or a `day` outside the month, carries into the next larger field.
    pub fn to_epoch_day(self, year: i64, month: i64, day: i64) -> i64 {
        let months = 12 * year + month - 3;
        let year = months.div_euclid(12);
        let days = 365 * year + year.div_euclid(4) + (153 * months.rem_euclid(12) + 2) / 5 + day - 1;
        let gregorian = GREGORIAN_ORIGIN + days - year.div_euclid(100) + year.div_euclid(400);
        if matches!(self, Chronology::Hybrid) && gregorian < CUTOVER_DAY { JULIAN_ORIGIN + days } else { gregorian }
    }

    /// Returns the year, the month from 1, and the day of the month.
    pub fn split_epoch_day(self, epoch_day: i64) -> (i64, i64, i64) {
        let (first_year, days) = if matches!(self, Chronology::Hybrid) && epoch_day < CUTOVER_DAY {
            (0, epoch_day - JULIAN_ORIGIN)
        } else {
            let quarter_days = 4 * (epoch_day - GREGORIAN_ORIGIN) + 3;
            (100 * quarter_days.div_euclid(DAYS_PER_400_YEARS), quarter_days.rem_euclid(DAYS_PER_400_YEARS) / 4)
        };
        let year = first_year + (4 * days + 3).div_euclid(DAYS_PER_4_YEARS);
        let day_of_year = (4 * days + 3).rem_euclid(DAYS_PER_4_YEARS) / 4;
        let month = (5 * day_of_year + 2) / 153;
        (year + i64::from(month >= 10), (month + 2) % 12 + 1, day_of_year - (153 * month + 2) / 5 + 1)
    }

    pub fn get_last_day_of_month(self, year: i64, month: i64) -> i64 {
        self.split_epoch_day(self.to_epoch_day(year, month + 1, 1) - 1).2
    }

    pub fn get_first_week_start(self, year: i64, rule: WeekRule) -> i64 {
        get_first_week_start(self.to_epoch_day(year, 1, 1), rule)
    }

    /// Returns the week-based year and the week in it.
    pub fn get_week_date(self, epoch_day: i64, rule: WeekRule) -> (i64, i64) {
        let mut week_year = self.split_epoch_day(epoch_day).0 + 1;
        loop {
            let start = self.get_first_week_start(week_year, rule);
            if start <= epoch_day {
                return (week_year, (epoch_day - start) / 7 + 1);
            }
            week_year -= 1;
        }
    }

    pub fn get_week_of_month(self, epoch_day: i64, rule: WeekRule) -> i64 {
        let (year, month, _) = self.split_epoch_day(epoch_day);
        (epoch_day - get_first_week_start(self.to_epoch_day(year, month, 1), rule)).div_euclid(7) + 1
    }
}

/// From 1 for Sunday to 7 for Saturday.
pub fn get_day_of_week(epoch_day: i64) -> i64 {
    (epoch_day + 4).rem_euclid(7) + 1
}

/// From 1 for Monday to 7 for Sunday.
pub fn get_iso_day_of_week(epoch_day: i64) -> i64 {
    (epoch_day + 3).rem_euclid(7) + 1
}

/// The first day from `epoch_day` onwards that is this `day_of_week`, where 1 is Sunday.
pub fn find_next_weekday(epoch_day: i64, day_of_week: i64) -> i64 {
    epoch_day + (day_of_week - get_day_of_week(epoch_day)).rem_euclid(7)
}

/// The first day of week 1 of the year or month that begins on `period_start`.
pub fn get_first_week_start(period_start: i64, rule: WeekRule) -> i64 {
    let start = find_next_weekday(period_start, rule.first_day);
    if start - period_start >= rule.minimal_days { start - 7 } else { start }
}

#[cfg(test)]
mod tests {
    use rdd_core::data::dates::{DAYS, Local};

    use super::*;

    #[test]
    fn iso_dates_match_jiff_and_both_chronologies_round_trip() {
        for epoch_day in DAYS.step_by(89).chain(CUTOVER_DAY - 400..CUTOVER_DAY + 400) {
            let date = Local::of_days(epoch_day).unwrap().time;
            let expected = (date.year().into(), date.month().into(), date.day().into());
            assert_eq!(Chronology::Iso.split_epoch_day(epoch_day), expected);
            for chronology in [Chronology::Iso, Chronology::Hybrid] {
                let (year, month, day) = chronology.split_epoch_day(epoch_day);
                assert_eq!(chronology.to_epoch_day(year, month, day), epoch_day);
            }
        }
        assert_eq!(Chronology::Hybrid.split_epoch_day(CUTOVER_DAY - 1), (1582, 10, 4));
    }
}
