//! The evidence of one cell.

use std::ops::RangeInclusive;

use super::evidence::{Bounds, Category, Evidence, Feature};
use super::notation::pad_time_of_day;
use super::numbers::DecimalMark::{Comma, Point};
use super::numbers::{NumberTypes, fold_to_ascii, normalize, split_digits, strip_accounting_notation};
use rdd_builtins::scalars::time::loose::{self, ParsedDate};
use rdd_core::data::dates::Local;

/// The native cell that stands for a workbook's formula with no computed value.
pub const UNCOMPUTED_FORMULA: &str = "=";

/// How a file stores a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In a format that has only text.
    Untyped,
    /// As a string, in a format that also has numbers.
    Text,
    /// As a number, Boolean, date or error. A number has a decimal point, whatever the file's decimal mark.
    Native,
}

/// Whether a cell is blank, or is what R, a database or a spreadsheet writes for null.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 12] = ["", "NA", "N/A", "#N/A", "<NA>", "NULL", "\\N", "None", "nil", "NaN", "-", "?"];
    let cell = cell.trim();
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn create_word_evidence() -> Evidence {
    Evidence::from_category(Category::Other).with(Feature::Word)
}

pub fn classify(cell: &str, origin: Origin) -> Evidence {
    if cell.is_empty() && origin != Origin::Text {
        return Evidence::default().with(Feature::Empty);
    }
    let cell = cell.trim();
    if let Some(evidence) = classify_plain_number(cell, origin) {
        return evidence;
    }
    if cell.starts_with('#') || !cell.contains(char::is_numeric) {
        return classify_word(cell, origin);
    }
    let may_be_number = !cell.starts_with(|first: char| first.is_ascii_alphabetic());
    loose::parse_date(cell)
        .map(|date| classify_date(cell, date))
        .or_else(|| classify_clock(cell))
        .or_else(|| may_be_number.then(|| classify_formatted_number(cell, origin))?)
        .or_else(|| classify_unparsed_date(cell))
        .or_else(|| classify_patterned_timestamp(cell))
        .or_else(|| may_be_number.then(|| classify_quantity(cell))?)
        .unwrap_or_else(create_word_evidence)
}

fn classify_word(cell: &str, origin: Origin) -> Evidence {
    let is_error_value = cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(char::is_lowercase);
    let feature = match cell {
        _ if cell.eq_ignore_ascii_case("NaN") => Feature::Nan,
        _ if is_missing(cell) => Feature::MissingWord,
        _ if cell.parse::<f64>().is_ok() => Feature::Infinity,
        _ if is_error_value || cell.starts_with("####") => Feature::SpreadsheetError,
        UNCOMPUTED_FORMULA if origin == Origin::Native => Feature::UncomputedFormula,
        _ if origin != Origin::Text && ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(cell)) => {
            return Evidence::from_category(Category::Other).with(Feature::Boolean);
        }
        _ => return create_word_evidence(),
    };
    Evidence::default().with(feature)
}

fn create_number_evidence(cell: &str, origin: Origin) -> Evidence {
    let mut evidence = Evidence::from_category(Category::Number)
        .with(Feature::Number)
        .with_if(origin == Origin::Native, Feature::NativeNumber)
        .with_if(origin == Origin::Text, Feature::QuotedNumber)
        .with_if(cell.starts_with('-'), Feature::Negative);
    evidence.widths = Bounds::from_value(cell.len());
    evidence
}

/// The common case, which does not allocate.
fn classify_plain_number(cell: &str, origin: Origin) -> Option<Evidence> {
    let types = Some(NumberTypes::from_plain_number(cell)).filter(|&types| types != NumberTypes::NONE)?;
    let is_integer = types.contains(NumberTypes::BIG_INT);
    let mut evidence =
        create_number_evidence(cell, origin).with_if(!is_integer || cell.starts_with('-'), Feature::NonDigit);
    evidence.number_types = [types; 2];
    if is_integer || origin == Origin::Native {
        return Some(evidence);
    }

    let (whole, rest) = split_digits(cell.trim_start_matches('-'));
    let Some(fraction) = rest.strip_prefix('.') else { return Some(evidence) };
    let is_digit_group = split_digits(fraction).0.len() == 3 && fraction.len() == 3;
    if is_digit_group && (1..=3).contains(&whole.len()) && whole != "0" {
        evidence.number_types[Comma as usize] = NumberTypes::ALL;
        return Some(evidence.with(Feature::AmbiguousPoint));
    }
    Some(evidence.with(Feature::RequiresPoint))
}

fn classify_formatted_number(cell: &str, origin: Origin) -> Option<Evidence> {
    const MIN_PHONE_DIGITS: usize = 7;
    let folded = fold_to_ascii(cell);
    let is_valid = |number: &String| number.parse::<f64>().is_ok_and(f64::is_finite);
    let [by_point, by_comma] = [Point, Comma].map(|mark| normalize(&folded, mark).filter(is_valid));
    let number = by_point.as_ref().or(by_comma.as_ref())?;
    let is_ip_address = cell.split('.').count() == 4 && cell.split('.').all(|octet| octet.parse::<u8>().is_ok());
    if is_ip_address {
        return None;
    }

    let (whole, rest) = split_digits(number.trim_start_matches('-'));
    let is_phone_number = folded.starts_with('+') && whole.len() >= MIN_PHONE_DIGITS && !folded.contains([',', '.']);
    let is_ambiguous = by_point.is_some() && by_comma.is_some() && by_point != by_comma;
    let is_unlike_list = whole.len() > 2 || whole == "0" || rest.starts_with(".0") || number.starts_with('-');
    let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
    let mut evidence = create_number_evidence(&folded, origin)
        .with(Feature::FormattedNumber)
        .with_if(!split_digits(cell.trim_start_matches('+')).1.is_empty(), Feature::NonDigit)
        .with_if(has_leading_zero, Feature::LeadingZero)
        .with_if(is_phone_number, Feature::PhoneNumber)
        .with_if(cell.contains(' '), Feature::SpacedDigits)
        .with_if(strip_accounting_notation(&folded).is_some(), Feature::Accounting)
        .with_if(by_comma.is_none(), Feature::RequiresPoint)
        .with_if(by_point.is_none(), Feature::RequiresComma)
        .with_if(by_point.is_none() && folded.contains(',') && is_unlike_list, Feature::ClearDecimalComma)
        .with_if(is_ambiguous && folded.contains('.'), Feature::AmbiguousPoint)
        .with_if(is_ambiguous && folded.contains(','), Feature::AmbiguousComma);
    let get_types = |number: &String| {
        let magnitude = number.trim_start_matches('-');
        NumberTypes::from_plain_number(&if has_leading_zero { magnitude.replace('0', "1") } else { number.clone() })
    };
    evidence.number_types = [&by_point, &by_comma].map(|number| number.as_ref().map_or(NumberTypes::ALL, get_types));
    Some(evidence)
}

/// The text after the number in `12 kg` or `5%`, with its leading space. A seat such as `12A` has no unit.
pub fn find_unit(cell: &str) -> Option<&str> {
    const MAX_UNIT_CHARACTERS: usize = 4;
    let (number, suffix) = cell.split_at(cell.rfind(|character: char| character.is_ascii_digit())? + 1);
    let unit = suffix.trim_start();
    let is_unit = (1..=MAX_UNIT_CHARACTERS).contains(&unit.chars().count())
        && unit.chars().all(|character| character.is_alphabetic() || "%‰°℃℉/²³".contains(character))
        && !matches!(suffix.as_bytes(), [b'A'..=b'Z']);
    let is_number = |mark| normalize(number, mark).is_some_and(|number| number.parse::<f64>().is_ok());
    (is_unit && (is_number(Point) || is_number(Comma))).then_some(suffix)
}

fn classify_quantity(cell: &str) -> Option<Evidence> {
    find_unit(cell).map(|_| Evidence::from_category(Category::Number).with(Feature::Unit))
}

fn classify_date(cell: &str, date: ParsedDate) -> Evidence {
    /// `yy` gives 2040 to 2068 for these, but a date of birth or a historical record is from 1940 to 1968.
    const AMBIGUOUS_SHORT_YEARS: RangeInclusive<i8> = 40..=68;
    let ParsedDate { day_first, month_first, has_offset, short_year, leading_year } = date;
    let is_iso = cell.get(..10).and_then(Local::parse_iso).is_some();
    let mut evidence = Evidence::from_category(Category::Date)
        .with(Feature::Date)
        .with(if has_offset { Feature::DateWithOffset } else { Feature::DateWithoutOffset })
        .with_if(!is_iso, Feature::NonIsoDate)
        .with_if(day_first.or(month_first).is_some_and(|local| local.has_time), Feature::DateWithTime)
        .with_if(month_first.is_none(), Feature::RequiresDayFirst)
        .with_if(day_first.is_none(), Feature::RequiresMonthFirst)
        .with_if(day_first.zip(month_first).is_some_and(|(one, other)| one != other), Feature::AmbiguousOrder)
        .with_if(short_year.is_some(), Feature::ShortYear)
        .with_if(short_year.is_some_and(|year| AMBIGUOUS_SHORT_YEARS.contains(&year)), Feature::AmbiguousCentury)
        .with_if(leading_year.is_none(), Feature::ExcludesYearFirst);
    if let Some((leading_year, short_year)) = leading_year.zip(short_year) {
        evidence.leading_fields = Bounds::from_value(leading_year as usize);
        evidence.short_years = Bounds::from_value(short_year as usize);
    }
    evidence
}

/// A month and a year, or a date whose month name is not English.
fn classify_unparsed_date(cell: &str) -> Option<Evidence> {
    let is_digits = |token: &str, lengths: RangeInclusive<usize>| {
        lengths.contains(&token.len()) && split_digits(token).1.is_empty()
    };
    let is_year = |token: &str| is_digits(token, 4..=4) && matches!(&token[..2], "19" | "20");
    let tokens = cell.split([' ', '/', '-', '.', ',', '年', '月']).filter(|token| !token.is_empty());
    let tokens: Vec<&str> = tokens.filter(|&token| token != "de").take(4).collect();
    let is_date = match tokens[..] {
        [month, year] if loose::parse_month_name(month).is_some() => is_year(year) || is_digits(year, 2..=2),
        [year, month] if cell.ends_with('月') => is_year(year) && is_digits(month, 1..=2),
        [month, year] => is_year(year) && month.parse().is_ok_and(|month: u8| (1..=12).contains(&month)),
        [day, month, year] if loose::parse_month_name(month).is_none() => {
            is_digits(day, 1..=2) && month.chars().all(char::is_alphabetic) && is_year(year)
        }
        _ => false,
    };
    let feature = if tokens.len() == 2 { Feature::MonthAndYear } else { Feature::LocalizedDate };
    is_date.then(|| Evidence::from_category(Category::Date).with(feature).with(Feature::NonIsoDate))
}

fn classify_patterned_timestamp(cell: &str) -> Option<Evidence> {
    let evidence = Evidence::from_category(Category::Date).with(Feature::PatternedTimestamp);
    derive_timestamp_pattern(cell).map(|pattern| evidence.with_if(!pattern.starts_with("yyyy-"), Feature::NonIsoDate))
}

/// The pattern of a timestamp whose parts are separated by spaces, such as one with a zone name.
pub fn derive_timestamp_pattern(cell: &str) -> Option<String> {
    const MAX_TOKENS: usize = 6;
    let to_pattern = |token: &str| {
        let (word, comma) = token.strip_suffix(',').map_or((token, ""), |word| (word, ","));
        let is_all = |test: fn(&u8) -> bool| word.bytes().all(|byte| test(&byte));
        let pattern = match word.len() {
            10 if Local::parse_iso(word).is_some() => "yyyy-MM-dd",
            5 if pad_time_of_day(word).is_some() => "HH:mm",
            8 if pad_time_of_day(word).is_some() => "HH:mm:ss",
            12 if pad_time_of_day(word).is_some() => "HH:mm:ss.SSS",
            4 if is_all(u8::is_ascii_digit) => "yyyy",
            1 | 2 if is_all(u8::is_ascii_digit) => "d",
            5 if word.starts_with(['+', '-']) => "Z",
            3 if loose::parse_month_name(word).is_some() => "MMM",
            3 | 4 if is_all(u8::is_ascii_uppercase) => "z",
            3 if is_all(u8::is_ascii_alphabetic) => "EEE",
            _ => return None,
        };
        Some([pattern, comma].concat())
    };
    let tokens = cell.contains(':').then(|| cell.split_whitespace().take(MAX_TOKENS + 1))?;
    let parts = tokens.map(to_pattern).collect::<Option<Vec<_>>>().filter(|parts| parts.len() <= MAX_TOKENS)?;
    Some(parts.join(" ")).filter(|pattern| ["yyyy", "MM", "d", "HH"].iter().all(|field| pattern.contains(field)))
}

fn classify_clock(cell: &str) -> Option<Evidence> {
    let create_evidence = |clock: &str| {
        let has_three_parts = clock.matches(':').count() == 2;
        let part_count = if has_three_parts { Feature::ThreePartClock } else { Feature::TwoPartClock };
        Evidence::from_category(Category::Clock).with(part_count)
    };
    if let Some(padded) = pad_time_of_day(cell) {
        return Some(create_evidence(&padded).with_if(padded != cell, Feature::UnpaddedClock));
    }
    let (hours, rest) = split_digits(cell.strip_prefix('-').unwrap_or(cell));
    let is_duration = !hours.is_empty() && rest.starts_with(':') && pad_time_of_day(&format!("0{rest}")).is_some();
    is_duration.then(|| create_evidence(cell).with(Feature::LongDuration))
}
