//! The built-ins behind the Java date classes of `prelude/formats.scala`. They follow JDK 17.
//!
//! The prelude's objects hold the state. A time zone is passed as its ID, and a locale as its name.

mod calendar;
pub mod days;
mod formatter;
mod simple_format;
pub mod zone;

use std::rc::Rc;

use self::calendar::{CalendarTime, Field, FieldSet};
use self::formatter::{Formatter, build_key};
use self::simple_format::SimpleFormat;
use self::zone::{DEFAULT_ZONE_ID, Zone};
use crate::scalars::lift::{Compiled, lift, lift_writer, row_form};
use crate::scalars::locale::{FULL, WeekRule, find_locale};
use crate::{Builtin, Run, declare, named};
use rdd_core::data::Value;
use rdd_core::data::dates::Local;
use rdd_core::errors::Result;

const FORMAT_LOCAL: Run = lift_writer!(|out, local: Local, formatter: Rc<Formatter>| formatter.format(local, out));

pub static BUILTINS: &[Builtin] = declare! {
    "getDefaultZoneId(): String", "", "" => "", Run::rows(|_, _| Ok(DEFAULT_ZONE_ID.as_str().into()));
    "normalizeZoneId(zone: String): String", "", "" => "", row_form!(|zone: Rc<Zone>| zone.id.clone());
    "getZoneOffset(millis: Long, zone: String): Int", "", "" => "",
        lift!(|millis: i64, zone: Rc<Zone>| zone.get_offset(millis));
    "getZoneRawOffset(zone: String): Int", "", "" => "", row_form!(|zone: Rc<Zone>| zone.raw_offset);
    "getZoneDaylightSaving(zone: String): Int", "", "" => "", row_form!(|zone: Rc<Zone>| zone.daylight_saving);
    "getZoneDisplayName(zone: String): String", "", "" => "",
        row_form!(|zone: Rc<Zone>| zone.get_display_name(false, FULL));

    "checkSimpleDatePattern(pattern: String, locale: String): String", "", "" => "",
        row_form!(|pattern: &str, locale: &str| SimpleFormat::cached(pattern)?.check_locale(find_locale(locale)?).map(|()| pattern));
    "formatSimpleDate(millis: Long, pattern: String, zone: String, locale: String): String", "", "" => "",
        lift_writer!(|out, millis: i64, format: Rc<SimpleFormat>, zone: Rc<Zone>, locale: &str| {
            find_locale(locale).map(|locale| format.format(millis, &zone, locale, out))
        });
    "parseSimpleDate(text: String, pattern: String, zone: String, locale: String, isLenient: Boolean): (Long, String)",
        "", "" => "",
        row_form!(|text: &str, format: Rc<SimpleFormat>, zone: Rc<Zone>, locale: &str, is_lenient: bool| {
            let (millis, named_zone) = format.parse(text, &zone, find_locale(locale)?, is_lenient)?;
            Result::Ok(Value::pair(Value::Int(millis), named_zone.unwrap_or(zone).id.as_str().into()))
        });

    "getLocaleWeekRule(locale: String): (Int, Int)", "", "" => "",
        row_form!(|locale: &str| find_locale(locale).map(|locale| {
            Value::pair(Value::Int(locale.week_rule.first_day), Value::Int(locale.week_rule.minimal_days))
        }));
    "getCalendarField(millis: Long, zone: String, weekRule: (Int, Int), field: Int): Int", "", "" => "",
        Run::rows(|args, _| query_calendar(args, |time, field| Ok(time.get(field).into())));
    "getCalendarMinimum(millis: Long, zone: String, weekRule: (Int, Int), field: Int): Int", "", "" => "",
        Run::rows(|args, _| query_calendar(args, |time, field| Ok(time.get_actual_minimum(field).into())));
    "getCalendarMaximum(millis: Long, zone: String, weekRule: (Int, Int), field: Int): Int", "", "" => "",
        Run::rows(|args, _| query_calendar(args, |time, field| time.get_actual_maximum(field).map(Value::Int)));
    "getCalendarWeekYear(millis: Long, zone: String, weekRule: (Int, Int)): Int", "", "" => "",
        Run::rows(named!(|[millis, zone, rule], _| {
            let zone = Zone::cached(zone.str())?;
            Ok(CalendarTime::new(millis.int(), &zone, to_week_rule(rule)).get_week_year().into())
        }));
    "addCalendarDuration(millis: Long, zone: String, weekRule: (Int, Int), field: Int, amount: Int): Long", "", "" => "",
        Run::rows(|args, _| query_calendar(args, |time, field| time.add_duration(field, to_java_int(&args[4])).map(Value::Int)));
    "addCalendarMonths(millis: Long, zone: String, weekRule: (Int, Int), field: Int, amount: Int): List[(Int, Option[Int])]",
        "", "" => "",
        Run::rows(|args, _| query_calendar(args, |time, field| {
            let assignments = time.add_months(field, to_java_int(&args[4])).into_iter();
            Ok(assignments.map(|(field, value)| Value::pair(Value::Int(field as i64), Value::some(value.into()))).collect())
        }));
    "resolveCalendar(baseMillis: Option[Long], baseZone: String, baseWeeks: Option[(Int, Int)], \
     assignments: List[(Int, Option[Int])], zone: String, weekRule: (Int, Int), isLenient: Boolean): Long", "", "" => "", Run::rows(|args, _| resolve_calendar(args));

    "compileFormatter(pattern: String, locale: String, style: String, isPredefined: Boolean): FormatterKey", "", "" => "",
        row_form!(|pattern: &str, locale: &str, style: &str, is_predefined: bool| {
            let key = build_key(pattern, locale, style, is_predefined);
            Formatter::cached(&key).map(|_| key)
        });
    "LocalDate.format(formatter: FormatterKey): String", "", "" => "", FORMAT_LOCAL;
    "LocalDateTime.format(formatter: FormatterKey): String", "", "" => "", FORMAT_LOCAL;
    "static LocalDate.parse(text: String, formatter: FormatterKey = _): LocalDate", "", "" => "",
        lift!(|text: &str, formatter: Option<Rc<Formatter>>| parse_local(text, formatter, false));
    "static LocalDateTime.parse(text: String, formatter: FormatterKey = _): LocalDateTime", "", "" => "",
        lift!(|text: &str, formatter: Option<Rc<Formatter>>| parse_local(text, formatter, true));
};

/// Appends `value` with at least `width` digits.
fn push_padded(out: &mut String, value: i64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value.unsigned_abs());
    if value < 0 {
        out.push('-');
    }
    out.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
    out.push_str(digits);
}

/// Truncates to 32 bits, which bounds the calendar's arithmetic.
fn to_java_int(value: &Value) -> i64 {
    (value.int() as i32).into()
}

fn to_week_rule(pair: &Value) -> WeekRule {
    WeekRule { first_day: to_java_int(pair.field(0)), minimal_days: to_java_int(pair.field(1)) }
}

fn query_calendar(args: &[Value], query: impl FnOnce(&CalendarTime, Field) -> Result<Value>) -> Result<Value> {
    let [millis, zone, rule, field] = named(args);
    let zone = Zone::cached(zone.str())?;
    query(&CalendarTime::new(millis.int(), &zone, to_week_rule(rule)), Field::from_number(field.int())?)
}

/// Applies the assignments to the fields of the base instant, if there is one. An assignment of `None` clears its field.
fn resolve_calendar(args: &[Value]) -> Result<Value> {
    let [base_millis, base_zone, base_weeks, assignments, zone, rule, is_lenient] = named(args);
    let base_zone = Zone::cached(base_zone.str())?;
    let base_time = base_millis.option().map(|millis| CalendarTime::new(millis.int(), &base_zone, to_week_rule(rule)));
    let mut fields = base_time.as_ref().map(FieldSet::from_time).unwrap_or_default();
    if let Some(weeks) = base_weeks.option().filter(|_| base_time.is_some()) {
        fields.replace_weeks(weeks.field(0).int(), weeks.field(1).int());
    }
    for assignment in assignments.list().iter() {
        let field = Field::from_number(assignment.field(0).int())?;
        match assignment.field(1).option() {
            Some(value) => fields.set(field, to_java_int(value)),
            None => fields.clear(field),
        }
    }
    let zone = Zone::cached(zone.str())?;
    fields.resolve(&zone, to_week_rule(rule), is_lenient.bool()).map(Value::Int)
}

/// Without a `formatter`, `text` must be in Java's ISO format.
fn parse_local(text: &str, formatter: Option<Rc<Formatter>>, has_time: bool) -> Result<Local> {
    if let Some(formatter) = formatter {
        return formatter.parse(text, has_time);
    }
    // `parse_iso` accepts the usual forms, and also a space in place of the `T`.
    let is_exact = |local: &Local| local.has_time == has_time && text.as_bytes().get(10) != Some(&b' ');
    if let Some(local) = Local::parse_iso(text).filter(is_exact) {
        return Ok(local);
    }
    let pattern = if has_time { "uuuu-MM-dd'T'HH:mm[:ssf]" } else { "uuuu-MM-dd" };
    Formatter::cached(&build_key(pattern, "", "STRICT", true))?.parse(text, has_time)
}
