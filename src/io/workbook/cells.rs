//! One cell of a sheet as a CSV cell. A string is quoted, and any other value is bare.

use std::fmt::Write;

use calamine::{DataRef, ExcelDateTime};
use jiff::civil::DateTime;

use crate::csv::push_quoted;
use rdd_core::data::dates::{self, Local, SECONDS_A_DAY};
use rdd_core::data::push_double;

/// The names of the General format in other languages, which `calamine` takes for date patterns.
const GENERAL_FORMATS: [&str; 13] = [
    "g/通用格式",
    "g/標準",
    "g/표준",
    "standard",
    "standaard",
    "estándar",
    "général",
    "generale",
    "geral",
    "genel",
    "ogólny",
    "yleinen",
    "všeobecný",
];

/// The first serial number after 9999-12-31, in the 1900 date system.
const SERIAL_LIMIT: f64 = 2_958_466.0;

/// What a number format says of a cell's value.
#[derive(Default)]
pub struct NumberFormat {
    /// Whether it shows a number, whatever letters it has.
    is_numeric: bool,
    has_date: bool,
    /// A pattern of zeros and literal text, such as `00000-0000`.
    digit_pattern: Option<String>,
}

impl NumberFormat {
    pub fn parse(code: &str) -> NumberFormat {
        // The first section without brackets: all its text, and only its placeholders.
        let (mut pattern, mut symbols) = (String::new(), String::new());
        let mut characters = code.chars();
        while let Some(character) = characters.next() {
            match character {
                ';' => break,
                '"' => pattern.extend(characters.by_ref().take_while(|&next| next != '"')),
                '\\' => pattern.extend(characters.next()),
                '_' | '*' => drop(characters.next()),
                '[' => characters.by_ref().take_while(|&next| next != ']').for_each(drop),
                _ => {
                    pattern.push(character);
                    symbols.extend(character.to_lowercase());
                }
            }
        }

        let has_fractional_seconds = symbols.contains("s.0") || symbols.contains("s,0") || symbols.starts_with(".0");
        let zero_count = symbols.matches('0').count();
        let is_digit_pattern = zero_count > 1
            && pattern.matches('0').count() == zero_count
            && pattern.chars().all(|character| "0- ".contains(character));
        NumberFormat {
            is_numeric: symbols.contains(['0', '#']) && !has_fractional_seconds
                || GENERAL_FORMATS.iter().any(|name| symbols.starts_with(name)),
            has_date: symbols.contains(['y', 'd']),
            digit_pattern: is_digit_pattern.then(|| pattern.trim().into()),
        }
    }
}

/// A formula that was filled down past the table often gives an empty string.
pub fn is_blank(value: &DataRef) -> bool {
    match value {
        DataRef::String(text) => text.is_empty(),
        DataRef::SharedString(text) => text.is_empty(),
        other => *other == DataRef::Empty,
    }
}

pub fn push_cell(value: &DataRef, format: &NumberFormat, output: &mut String) {
    // Writing to a String cannot fail.
    let _ = match value {
        DataRef::Empty => Ok(()),
        DataRef::Int(number) => write!(output, "{number}"),
        DataRef::Float(number) => return push_number(*number, format, output),
        DataRef::Bool(flag) => write!(output, "{flag}"),
        DataRef::String(text) => return push_quoted(text, output),
        DataRef::SharedString(text) => return push_quoted(text, output),
        DataRef::DateTime(time) if format.is_numeric => return push_number(time.as_f64(), format, output),
        DataRef::DateTime(time) => return push_time(time, format, output),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => write!(output, "{}", make_bare(text)),
        DataRef::Error(error) => write!(output, "{}", make_bare(&error.to_string())),
    };
}

fn make_bare(text: &str) -> String {
    text.replace([',', '"', '\n', '\r', '='], " ")
}

/// A workbook has no integer type, so a number with no fraction is written as an integer if an Int holds it.
fn push_number(number: f64, format: &NumberFormat, output: &mut String) {
    if number.fract() != 0.0 || number.abs() >= i64::MAX as f64 {
        return push_double(output, number);
    }
    // Adding zero turns -0.0 into 0.0.
    let digits = (number + 0.0).to_string();
    let Some(pattern) = format.digit_pattern.as_ref().filter(|_| number >= 0.0) else {
        return output.push_str(&digits);
    };

    let placeholder_count = pattern.matches('0').count();
    let padded = format!("{digits:0>placeholder_count$}");
    let (overflow, rest) = padded.split_at(padded.len() - placeholder_count);
    let mut rest = rest.chars();
    output.push_str(overflow);
    output.extend(pattern.chars().filter_map(|symbol| if symbol == '0' { rest.next() } else { Some(symbol) }));
}

/// A time with no date is written as `14:30:00`, and a serial number that is no date as `####(-5)`: Excel too shows
/// number signs for it.
fn push_time(time: &ExcelDateTime, format: &NumberFormat, output: &mut String) {
    let serial = time.as_f64();
    if serial.abs() < SERIAL_LIMIT && (time.is_duration() || serial.abs() < 1.0 && !format.has_date) {
        let millis = (serial.abs() * (1000 * SECONDS_A_DAY) as f64).round() as i64;
        output.extend((serial < 0.0).then_some('-'));
        return dates::push_clock(output, millis / 1000, millis % 1000 * 1_000_000);
    }
    match convert_serial(time) {
        Some(time) => Local { time, has_time: time != time.start_of_day() }.print(output, true),
        None => output.push_str(&format!("####({serial})")),
    }
}

fn convert_serial(time: &ExcelDateTime) -> Option<DateTime> {
    (0.0..SERIAL_LIMIT).contains(&time.as_f64()).then_some(())?;
    let (year, month, day, hour, minute, second, millis) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|part| part as i8);
    // Day 0 of the 1900 date system is what a formula gives for an empty cell.
    (time.as_f64() >= 1.0 || year == 1904).then_some(())?;
    DateTime::new(year as i16, month, day, hour, minute, second, i32::from(millis) * 1_000_000).ok()
}
