//! From Arrow's dates, timestamps, times of day and durations to columns.

use std::ops::RangeInclusive;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Date64Type};
use arrow_schema::{DataType, TimeUnit};
use jiff::tz::TimeZone;

use super::annotations::{Annotation, UTC};
use super::decimals::read_decimals;
use super::from_arrow::{Fitted, Misfit};
use super::writer_metadata::Calendar;
use rdd_builtins::scalars::lift::Compiled;
use rdd_builtins::scalars::time::java::days::Chronology;
use rdd_builtins::scalars::time::java::zone::Zone;
use rdd_builtins::scalars::time::zones::{nearest_timestamp, offset_on_clock};
use rdd_core::data::dates::{self, Local, SECONDS_A_DAY};
use rdd_core::data::{Column, StringsBuilder, Type, decimal};
use rdd_core::message;

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const MILLIS_PER_DAY: i64 = 1000 * SECONDS_A_DAY;
/// 1900-01-01T00:00Z. From then on, the legacy calendar's timestamps equal the Gregorian ones in every time zone.
const LEGACY_END_SECOND: i64 = -2_208_988_800;
const SUPPORTED_SECONDS: RangeInclusive<i64> =
    *dates::DAYS.start() * SECONDS_A_DAY..=(*dates::DAYS.end() + 1) * SECONDS_A_DAY - 1;

/// The values of an array of any 64-bit integer or temporal type.
fn copy_ticks(array: &dyn Array) -> Vec<i64> {
    array.to_data().buffer::<i64>(0)[..array.len()].to_vec()
}

fn check_range(values: &[i64], supported: RangeInclusive<i64>) -> Fitted<()> {
    let (min, max) = supported.into_inner();
    if values.iter().fold(true, |are_within, &value| are_within & (min <= value) & (value <= max)) {
        return Ok(());
    }
    let row = values.iter().position(|value| !(min..=max).contains(value)).unwrap_or(0);
    Err(Misfit::new(row, message!("the date is outside the years -9999 to 9999")))
}

pub fn read_dates(array: &dyn Array, annotation: &Annotation) -> Fitted {
    let mut days: Vec<i64> = match array.as_primitive_opt::<Date64Type>() {
        Some(millis) => millis.values().iter().map(|millis| millis.div_euclid(MILLIS_PER_DAY)).collect(),
        None => array.as_primitive::<Date32Type>().values().iter().map(|&days| days.into()).collect(),
    };
    if matches!(annotation, Annotation::LegacyDate) {
        days.iter_mut().for_each(|day| *day = rebase_day(*day));
    }
    check_range(&days, dates::DAYS).map(|()| Column::of_days(days))
}

/// The Gregorian epoch day with the year, month and day that `legacy_day` has in the legacy calendar.
fn rebase_day(legacy_day: i64) -> i64 {
    if legacy_day * SECONDS_A_DAY >= LEGACY_END_SECOND {
        return legacy_day;
    }
    let (year, month, day) = Chronology::Hybrid.split_epoch_day(legacy_day);
    Chronology::Iso.to_epoch_day(year, month, day)
}

pub fn read_timestamps(array: &dyn Array, unit: TimeUnit, annotation: &Annotation) -> Fitted {
    let data = array.to_data();
    let ticks = &data.buffer::<i64>(0)[..array.len()];
    let (mut seconds, nanos) = match unit {
        TimeUnit::Second => split_ticks::<1>(ticks),
        TimeUnit::Millisecond => split_ticks::<1000>(ticks),
        TimeUnit::Microsecond => split_ticks::<1_000_000>(ticks),
        TimeUnit::Nanosecond => split_ticks::<NANOS_PER_SECOND>(ticks),
    };
    check_range(&seconds, SUPPORTED_SECONDS)?;
    if let Annotation::Instant { zone, calendar } = annotation {
        if let Calendar::Legacy { zone } = calendar {
            rebase_seconds(&mut seconds, zone.as_deref())?;
        }
        if zone != UTC {
            convert_to_local_time(&mut seconds, zone)?;
        }
    }
    Ok(Column::of_seconds(seconds, nanos))
}

/// The seconds and the nanoseconds of each timestamp. The divisor is a constant, so there is no division instruction.
fn split_ticks<const PER_SECOND: i64>(ticks: &[i64]) -> (Vec<i64>, Vec<i64>) {
    let seconds = ticks.iter().map(|ticks| ticks.div_euclid(PER_SECOND)).collect();
    (seconds, ticks.iter().map(|ticks| ticks.rem_euclid(PER_SECOND) * (NANOS_PER_SECOND / PER_SECOND)).collect())
}

fn convert_to_local_time(seconds: &mut [i64], zone: &str) -> Fitted<()> {
    let rules = TimeZone::cached(zone).map_err(|error| {
        Misfit::new(0, error.message.clone()).with_help(message!("name the time zone to use, as in `zone = \"UTC\"`"))
    })?;
    for second in &mut *seconds {
        *second += i64::from(rules.to_offset(nearest_timestamp(*second * 1000)).seconds());
    }
    check_range(seconds, SUPPORTED_SECONDS)
}

/// Converts instants as Spark does: each keeps the local date and time that it has in the writer's time zone.
fn rebase_seconds(seconds: &mut [i64], writer_zone: Option<&str>) -> Fitted<()> {
    let Some(row) = seconds.iter().position(|&second| second < LEGACY_END_SECOND) else { return Ok(()) };
    let zones = writer_zone.and_then(|name| Some((Zone::cached(name).ok()?, TimeZone::cached(name).ok()?)));
    let (legacy_zone, rules) = zones.ok_or_else(|| {
        Misfit::new(row, message!("the timestamp is in Spark's legacy calendar, and the writer's time zone is unknown"))
            .with_help(message!("name the time zone to use, as in `zone = \"UTC\"`"))
    })?;
    for second in seconds.iter_mut().filter(|second| **second < LEGACY_END_SECOND) {
        let legacy_local = *second + legacy_zone.raw_offset / 1000;
        let local =
            rebase_day(legacy_local.div_euclid(SECONDS_A_DAY)) * SECONDS_A_DAY + legacy_local.rem_euclid(SECONDS_A_DAY);
        let offset = Local::of_seconds(local, 0).map(|local| offset_on_clock(&rules, local.time).seconds());
        *second = local - i64::from(offset.unwrap_or(0));
    }
    check_range(seconds, SUPPORTED_SECONDS)
}

/// Times of day as ISO 8601 text.
pub fn read_times_of_day(array: &dyn Array, unit: TimeUnit) -> Column {
    let ticks = match array.data_type() {
        DataType::Time32(_) => {
            array.to_data().buffer::<i32>(0)[..array.len()].iter().map(|&ticks| ticks.into()).collect()
        }
        _ => copy_ticks(array),
    };
    let per_second = 10_i64.pow(get_unit_scale(unit) as u32);
    let mut texts = StringsBuilder::default();
    for ticks in ticks {
        dates::push_clock(&mut texts.text, ticks / per_second, ticks % per_second * (NANOS_PER_SECOND / per_second));
        texts.end_row();
    }
    Column::Str(texts.finish())
}

/// How many fraction digits of a second `unit` has.
pub fn get_unit_scale(unit: TimeUnit) -> i8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

/// Durations as BigDecimal seconds.
pub fn read_durations(array: &dyn Array, scale: i8) -> Column {
    read_decimals(&copy_ticks(array), scale)
}

/// The scale of an INTERVAL's seconds.
pub const INTERVAL_SCALE: i8 = 3;

/// The months, days and milliseconds of each INTERVAL.
fn split_intervals(array: &dyn Array) -> impl Iterator<Item = [i64; 3]> {
    let intervals = array.as_fixed_size_binary();
    // The specification says unsigned, but DuckDB writes negative parts, and no real count is above 2^31.
    (0..array.len())
        .map(|row| std::array::from_fn(|part| i32::from_le_bytes(intervals.value(row).as_chunks().0[part]).into()))
}

/// INTERVALs as BigDecimal seconds. A day has 24 hours.
pub fn read_intervals(array: &dyn Array) -> Fitted {
    if let Some(row) = split_intervals(array).position(|[months, ..]| months != 0) {
        let problem = message!("the interval has months, so its length in seconds is undefined");
        return Err(Misfit::new(row, problem).with_better_type(Type::STR));
    }
    let millis: Vec<i64> = split_intervals(array).map(|[_, days, millis]| days * MILLIS_PER_DAY + millis).collect();
    Ok(read_decimals(&millis, INTERVAL_SCALE))
}

/// INTERVALs as ISO 8601 text, such as `P14M3DT0.500S`.
pub fn format_intervals(array: &dyn Array) -> Column {
    let format_interval = |[months, days, millis]: [i64; 3]| {
        format!("P{months}M{days}DT{}S", decimal::of_unscaled(millis.into(), INTERVAL_SCALE.into()))
    };
    Column::Str(split_intervals(array).map(format_interval).collect())
}
