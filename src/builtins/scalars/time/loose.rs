//! Dates and times without a pattern: `3/9/2015`, `09.03.15 14:30`, `Mon, 9 Mar 2015 2:30 PM`, `2015年3月9日`,
//! `2015-03-09T14:30+01:00`. A time with an offset is converted to UTC.

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use super::pattern::{MONTHS, SHORT_NAME, WEEKDAYS};
use super::zones::leading_offset;
use rdd_core::data::dates::Local;

/// Which comes first in `3/9/2015`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// The interpretations of one text. At least one order gives a date.
#[derive(Clone, Copy, Debug)]
pub struct ParsedDate {
    pub day_first: Option<Local>,
    pub month_first: Option<Local>,
    pub has_offset: bool,
    /// A two-digit year as written. It is interpreted in 1969 to 2068, as the pattern `yy` is.
    pub short_year: Option<i8>,
    /// The first field, if the text is also a valid `yy/mm/dd`.
    pub leading_year: Option<i8>,
}

impl ParsedDate {
    fn from_local(local: Local, has_offset: bool) -> ParsedDate {
        let date = Some(local);
        ParsedDate { day_first: date, month_first: date, has_offset, short_year: None, leading_year: None }
    }

    /// Without an `order`, the date if the text has only one interpretation.
    pub fn resolve(self, order: Option<DateOrder>) -> Option<Local> {
        match (order, self.day_first, self.month_first) {
            (Some(DateOrder::DayFirst), date, _) | (Some(DateOrder::MonthFirst), _, date) => date,
            (None, ..) if self.short_year.is_some() => None,
            (None, Some(one), Some(other)) => (one == other).then_some(one),
            (None, one, other) => one.or(other),
        }
    }
}

pub fn parse_date(text: &str) -> Option<ParsedDate> {
    if let Some(iso) = Local::parse_iso(text) {
        return Some(ParsedDate::from_local(iso, false));
    }
    if let Some(utc) = parse_iso_with_offset(text) {
        return Some(ParsedDate::from_local(utc, true));
    }
    let (date, rest) = parse_east_asian_date(text).or_else(|| parse_date_fields(strip_weekday(text)))?;
    if rest.is_empty() {
        return Some(date);
    }

    let separators = [", ", " ", "T", ":"];
    let time = separators.iter().find_map(|separator| rest.strip_prefix(separator)).unwrap_or(rest);
    let (time, offset_seconds) = split_offset(time.trim_start())?;
    let time = parse_time_of_day(time)?;
    let add_time = |date: Local| convert_to_utc(Local::of_time(date.time.date().to_datetime(time)), offset_seconds);
    let [day_first, month_first] = [date.day_first, date.month_first].map(|date| date.and_then(add_time));
    day_first.or(month_first)?;
    Some(ParsedDate { day_first, month_first, has_offset: offset_seconds.is_some(), ..date })
}

/// The date, if `text` has only one interpretation and a four-digit year.
pub fn read_in_any_order(text: &str) -> Option<Local> {
    Local::parse_iso(text).or_else(|| parse_date(text)?.resolve(None))
}

/// An ISO timestamp that ends in `Z`, `UTC` or an offset, converted to UTC.
pub fn parse_iso_with_offset(text: &str) -> Option<Local> {
    const DATE_AND_SEPARATOR_BYTES: usize = 11;
    let (time, offset_seconds) = split_offset(text.get(DATE_AND_SEPARATOR_BYTES..)?)?;
    let local = Local::parse_iso(&text[..DATE_AND_SEPARATOR_BYTES + time.len()])?;
    convert_to_utc(local, Some(offset_seconds?))
}

fn convert_to_utc(local: Local, offset_seconds: Option<i32>) -> Option<Local> {
    match offset_seconds {
        None | Some(0) => Some(local),
        Some(offset) => Local::of_seconds(local.seconds() - i64::from(offset), local.time.subsec_nanosecond().into()),
    }
}

/// The time before a trailing offset, and that offset in seconds. `None` if the offset is malformed.
fn split_offset(text: &str) -> Option<(&str, Option<i32>)> {
    fn strip_utc(text: &str) -> &str {
        text.strip_suffix("UTC").or(text.strip_suffix("GMT")).unwrap_or(text).trim_end()
    }
    let stripped = strip_utc(text);
    let Some(index) = stripped.bytes().position(|byte| matches!(byte, b'Z' | b'+' | b'-')) else {
        return Some((stripped, (stripped.len() < text.trim_end().len()).then_some(0)));
    };
    let (offset, "") = leading_offset(&stripped[index..])? else { return None };
    Some((strip_utc(&stripped[..index]), Some(offset.seconds())))
}

/// `2015年3月9日` or `2015년 3월 9일`, and the text after it.
fn parse_east_asian_date(text: &str) -> Option<(ParsedDate, &str)> {
    let (year, rest) = split_field(text, &['年', '년']).filter(|(year, _)| year.len() == 4)?;
    let (month, rest) = split_field(rest, &['月', '월'])?;
    let (day, rest) = split_field(rest, &['日', '号', '일'])?;
    let date = Date::new(year.parse().ok()?, parse_two_digits(month)?, parse_two_digits(day)?).ok()?;
    Some((ParsedDate::from_local(Local::of_date(date), false), rest))
}

/// The token before one of `units`, and the text after that unit.
fn split_field<'a>(text: &'a str, units: &[char]) -> Option<(&'a str, &'a str)> {
    let (token, rest) = split_token(text.trim_start());
    Some((token, rest.trim_start().strip_prefix(units)?))
}

/// Three fields with separators between them, and the text after them.
fn parse_date_fields(text: &str) -> Option<(ParsedDate, &str)> {
    let (first, rest) = split_token(text);
    let (first_separator, rest) = split_separator(rest)?;
    let (second, rest) = split_token(rest);
    let (second_separator, rest) = split_separator(rest)?;
    let (third, rest) = split_token(rest);

    let month_names = (parse_month_name(first), parse_month_name(second));
    let is_numeric = month_names == (None, None);
    if is_numeric && !(first_separator == second_separator && ["/", "-", ".", ". "].contains(&first_separator)) {
        return None;
    }
    let [first_number, second_number, third_number] = [first, second, third].map(parse_two_digits);
    // The month and the day in each order.
    let (year, orders) = match month_names {
        (None, month) if first.len() == 4 => (first, [(month.or(second_number), third_number); 2]),
        (Some(month), _) => (third, [(Some(month), second_number); 2]),
        (_, Some(month)) => (third, [(Some(month), first_number); 2]),
        _ => (third, [(second_number, first_number), (first_number, second_number)]),
    };

    // `1.2.10` is a version and `1-2-10` a code. With slashes, or with every field padded, it is a date.
    let allows_short_year = !is_numeric || first_separator == "/" || (first.len(), second.len()) == (2, 2);
    let short_year = parse_two_digits(year).filter(|_| year.len() == 2 && allows_short_year);
    let year = match short_year {
        Some(short_year) => expand_year(short_year),
        None => year.parse().ok().filter(|_| year.len() == 4)?,
    };
    let [day_first, month_first] = orders.map(|(month, day)| Date::new(year, month?, day?).ok().map(Local::of_date));
    day_first.or(month_first)?;

    let is_valid_year_first =
        |&leading: &i8| Date::new(expand_year(leading), second_number.unwrap_or(0), short_year.unwrap_or(0)).is_ok();
    let leading_year = first_number.filter(|_| first.len() == 2).filter(is_valid_year_first);
    Some((ParsedDate { day_first, month_first, has_offset: false, short_year, leading_year }, rest))
}

fn expand_year(short_year: i8) -> i16 {
    i16::from(short_year) + if short_year < 69 { 2000 } else { 1900 }
}

fn strip_weekday(text: &str) -> &str {
    let (token, rest) = split_token(text);
    find_name(&WEEKDAYS, token).map_or(text, |_| rest.trim_start_matches([',', ' ']))
}

/// A run of digits, or of ASCII letters.
fn split_token(text: &str) -> (&str, &str) {
    let is_digits = text.starts_with(|first: char| first.is_ascii_digit());
    let is_same_class = |byte: &u8| if is_digits { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() };
    text.split_at(text.bytes().take_while(is_same_class).count())
}

/// Skips the suffix of an ordinal such as `9th`.
fn split_separator(text: &str) -> Option<(&str, &str)> {
    let text = ["st", "nd", "rd", "th"].iter().find_map(|suffix| text.strip_prefix(suffix)).unwrap_or(text);
    [", ", ". ", "/", "-", ".", " "].into_iter().find_map(|separator| Some((separator, text.strip_prefix(separator)?)))
}

fn parse_two_digits(digits: &str) -> Option<i8> {
    digits.parse().ok().filter(|_| digits.len() <= 2 && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

/// The number of an English month name or abbreviation, from 1.
pub fn parse_month_name(token: &str) -> Option<i8> {
    find_name(&MONTHS, if token.eq_ignore_ascii_case("Sept") { "Sep" } else { token }).map(|index| index as i8 + 1)
}

fn find_name(names: &[&str], token: &str) -> Option<usize> {
    token.starts_with(|first: char| first.is_ascii_alphabetic()).then_some(())?;
    names.iter().position(|name| [*name, &name[..SHORT_NAME]].iter().any(|form| form.eq_ignore_ascii_case(token)))
}

/// `9:05`, `14:30:05.25`, `2:30 PM`, `下午2:30` or `14时30分`.
pub fn parse_time_of_day(text: &str) -> Option<Time> {
    const HALVES: [(&str, i8); 6] = [("AM", 0), ("PM", 12), ("上午", 0), ("下午", 12), ("午前", 0), ("午後", 12)];
    let start = text.find(|character: char| character.is_ascii_digit())?;
    let end = text.trim_end_matches(|character: char| character.is_ascii_alphabetic()).len();
    let (clock, half) = match (text[..start].trim(), &text[end..]) {
        ("", half) | (half, "") => (text[start..end].trim_end(), half),
        _ => return None,
    };

    let (hour, rest) = split_field(clock, &[':', '时', '時', '点'])?;
    let hour = match parse_two_digits(hour)? {
        hour if half.is_empty() => hour,
        hour @ 1..=12 => hour % 12 + HALVES.iter().find(|(name, _)| name.eq_ignore_ascii_case(half))?.1,
        _ => return None,
    };
    let iso = match split_field(rest, &['分']) {
        Some((minute, "")) => format!("1970-01-01T{hour:02}:{minute:0>2}"),
        Some((minute, second)) => format!("1970-01-01T{hour:02}:{minute:0>2}:{:0>2}", second.strip_suffix('秒')?),
        None => format!("1970-01-01T{hour:02}:{rest}"),
    };
    Some(Local::parse_iso(&iso)?.time.time())
}
