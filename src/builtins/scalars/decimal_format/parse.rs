//! Parses the number at the start of a text, as `DecimalFormat.parse` does.

use super::expand_affix;
use super::pattern::DecimalPattern;
use crate::scalars::locale::Locale;
use rdd_core::data::Value;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

/// Returns the number as a Double, and also as a Long if it is an integer that fits.
pub fn parse(
    text: &str,
    pattern: &DecimalPattern,
    locale: &Locale,
    allows_grouping: bool,
    is_integer_only: bool,
) -> Result<Value> {
    let (double, long) = if text.starts_with("NaN") {
        (f64::NAN, None)
    } else {
        parse_signed(text, pattern, locale, allows_grouping, is_integer_only)
            .ok_or_else(|| Error::thrown("ParseException", message!("Unparseable number: \"{text}\"", text)))?
    };
    Ok(Value::pair(double.into(), long.map(Value::Int).into()))
}

fn parse_signed(
    text: &str,
    pattern: &DecimalPattern,
    locale: &Locale,
    allows_grouping: bool,
    is_integer_only: bool,
) -> Option<(f64, Option<i64>)> {
    let affixes = pattern.affixes.each_ref().map(|affixes| affixes.each_ref().map(|affix| expand_affix(affix, locale)));
    // The longest prefix and then the longest suffix decide the sign. A tie is an error.
    let prefix_lengths = affixes.each_ref().map(|[prefix, _]| text.starts_with(prefix).then_some(prefix.len()));
    let prefix_length = prefix_lengths[0].max(prefix_lengths[1])?;
    let (magnitude, rest) = scan_magnitude(&text[prefix_length..], allows_grouping, is_integer_only)?;
    let [positive, negative] = [0, 1].map(|sign| {
        let suffix = &affixes[sign][1];
        (prefix_lengths[sign] == Some(prefix_length) && rest.starts_with(suffix)).then_some(suffix.len())
    });
    (positive != negative).then(|| magnitude.to_number(negative > positive, pattern.scale, is_integer_only))
}

/// The value is `digits` times 10 to the power `exponent`.
struct Magnitude {
    digits: String,
    exponent: i64,
}

impl Magnitude {
    fn to_number(&self, is_negative: bool, scale: i32, is_integer_only: bool) -> (f64, Option<i64>) {
        let sign = if is_negative { "-" } else { "" };
        let double =
            format!("{sign}{}e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN) / 10_f64.powi(scale);
        if double == 0.0 && is_negative && !is_integer_only {
            return (double, None);
        }
        let significant = self.digits.trim_end_matches('0');
        let zero_count = (self.digits.len() - significant.len()) as i64 + self.exponent;
        let parse_long = || {
            let power = 10_i64.checked_pow(zero_count.try_into().ok()?)?;
            format!("{sign}{significant}").parse::<i64>().ok()?.checked_mul(power)
        };
        let multiplier = 10_i64.pow(scale as u32);
        let long = match parse_long() {
            _ if significant.is_empty() => Some(0),
            Some(long) if long % multiplier == 0 => Some(long / multiplier),
            // Java divides any other percentage as a Double, and then checks whether that is an integer.
            _ => (scale > 0 && double.fract() == 0.0 && double.abs() < i64::MAX as f64).then_some(double as i64),
        };
        (double, long)
    }
}

/// Accepts ASCII and full-width digits.
fn to_ascii_digit(character: char) -> Option<char> {
    match character {
        '0'..='9' => Some(character),
        '０'..='９' => char::from_digit(character as u32 - '０' as u32, 10),
        _ => None,
    }
}

/// Returns the unsigned number at the start of `text`, and the text after it.
fn scan_magnitude(text: &str, allows_grouping: bool, is_integer_only: bool) -> Option<(Magnitude, &str)> {
    if let Some(rest) = text.strip_prefix('∞') {
        return Some((Magnitude { digits: "1".into(), exponent: i32::MAX.into() }, rest));
    }
    let (mut magnitude, mut has_point, mut end) = (Magnitude { digits: String::new(), exponent: 0 }, false, 0);
    for (index, character) in text.char_indices() {
        match (to_ascii_digit(character), character) {
            (Some(digit), _) => {
                magnitude.digits.push(digit);
                magnitude.exponent -= i64::from(has_point);
            }
            (_, '.') if !has_point && !is_integer_only => has_point = true,
            (_, ',') if !has_point && allows_grouping => continue,
            _ => break,
        }
        end = index + character.len_utf8();
    }

    let mut rest = &text[end..];
    if let Some(signed) = rest.strip_prefix('E') {
        let unsigned = signed.strip_prefix('-').unwrap_or(signed);
        let digits: String = unsigned.chars().map_while(to_ascii_digit).collect();
        if let Ok(exponent) = digits.parse::<i32>().map(i64::from) {
            magnitude.exponent += if unsigned.len() < signed.len() { -exponent } else { exponent };
            rest = unsigned.trim_start_matches(|character| to_ascii_digit(character).is_some());
        }
    }
    (!magnitude.digits.is_empty()).then_some((magnitude, rest))
}

/// Parses a numeric field of `SimpleDateFormat`. Returns its value as a Java int, and its length in bytes.
pub fn parse_integer_prefix(text: &str) -> Option<(i32, usize)> {
    let digit_count = text.bytes().take_while(u8::is_ascii_digit).count();
    if (1..10).contains(&digit_count)
        && text.as_bytes().get(digit_count).is_none_or(|next| next.is_ascii() && *next != b'E')
    {
        return Some((text[..digit_count].parse().ok()?, digit_count));
    }
    if text.starts_with("NaN") {
        return Some((0, "NaN".len()));
    }
    let unsigned = text.strip_prefix('-');
    let (magnitude, rest) = scan_magnitude(unsigned.unwrap_or(text), false, true)?;
    let (double, long) = magnitude.to_number(unsigned.is_some(), 0, true);
    Some((long.map_or(double as i32, |long| long as i32), text.len() - rest.len()))
}
