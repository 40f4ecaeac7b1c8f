//! What decides whether two records are equal, and which sorts first. For most that is all their fields, but a number
//! may be spelled in several ways: `9.9` and `9.90` as BigDecimals, `1000` and `1e3` in JSON.

use std::borrow::Cow;
use std::fmt::Write;

use super::List;
use super::arrays::read_storage;
use super::{Class, Column, StringsBuilder, Value, decimal};

/// The values to compare in the place of a record's fields.
#[inline]
pub fn deciding_values(class: Class, fields: &[Value]) -> Cow<'_, [Value]> {
    // A damaged file may give a class any fields, and it is refused only once its sets and maps are built.
    match (class, fields) {
        (Class::BIG, _) => Cow::Owned(decimal::sort_key(fields).into()),
        (Class::JSON, [Value::Str(text)]) => {
            let mut key = String::new();
            push_json_key(text, &mut key);
            Cow::Owned(vec![key.into()])
        }
        (Class::ARRAY | Class::SEQUENCE, [storage, _]) => Cow::Owned(vec![read_storage(storage, List::clone).into()]),
        (Class::JVM_ARRAY, [_, identity]) => Cow::Borrowed(std::slice::from_ref(identity)),
        _ => Cow::Borrowed(fields),
    }
}

/// [`deciding_values`] for a column of records. Any other column has none.
pub fn deciding_columns(records: &Column) -> Option<Vec<Column>> {
    match records {
        Column::Const(Value::Record(class, fields), len) => {
            Some(deciding_values(*class, fields).iter().map(|field| Column::Const(field.clone(), *len)).collect())
        }
        Column::Record(Class::BIG, _) => Some(decimal::sort_keys(records)),
        Column::Record(Class::JSON, fields) => {
            let mut keys = StringsBuilder::default();
            for json in fields[0].strings().iter() {
                push_json_key(json, &mut keys.text);
                keys.end_row();
            }
            Some(vec![Column::Str(keys.finish())])
        }
        Column::Record(Class::ARRAY | Class::SEQUENCE, _) => Some(vec![Column::List(records.lists())]),
        Column::Record(Class::JVM_ARRAY, fields) => Some(vec![fields[1].clone()]),
        Column::Record(_, fields) => Some(fields.to_vec()),
        _ => None,
    }
}

/// Text that sorts as jq sorts JSON values: null, false, true, numbers, strings, arrays, objects.
///
/// Each token becomes a letter for its kind, then its content. `json` is valid, and has no white space.
fn push_json_key(mut json: &str, key: &mut String) {
    while let Some(first) = json.bytes().next() {
        let len = match first {
            b'"' => string_len(json),
            b'[' | b']' | b'{' | b'}' | b',' | b':' => 1,
            _ => json.find([',', ']', '}']).unwrap_or(json.len()),
        };
        let token;
        (token, json) = json.split_at(len);
        match first {
            b',' | b':' => {}
            b']' | b'}' => key.push('a'),
            b'n' => key.push('b'),
            b'f' => key.push('c'),
            b't' => key.push('d'),
            b'"' => push_string_key(token, key),
            b'[' => key.push('l'),
            b'{' => key.push('m'),
            _ => push_number_key(token, key),
        }
    }
}

/// With both its quotes.
fn string_len(json: &str) -> usize {
    let mut at = 1;
    while let Some(&byte) = json.as_bytes().get(at).filter(|&&byte| byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    json.ceil_char_boundary(at + 1)
}

fn push_string_key(token: &str, key: &mut String) {
    key.push('k');
    // A NUL in the content must sort after the two that end it.
    match token.contains('\\').then(|| serde_json::from_str::<String>(token)) {
        Some(Ok(content)) => key.push_str(&content.replace('\0', "\0\x01")),
        _ => key.push_str(token.get(1..token.len() - 1).unwrap_or_default()),
    }
    key.push_str("\0\0");
}

/// By the place of the first digit, then by the digits. Both are turned over for a negative number.
fn push_number_key(token: &str, key: &mut String) {
    const PLACES: i64 = 99_999_999;
    match token {
        "-Infinity" => return key.push('e'),
        "Infinity" => return key.push('i'),
        "NaN" => return key.push('j'),
        _ => {}
    }
    let (mantissa, exponent) = token.trim_start_matches('-').split_once(['e', 'E']).unwrap_or((token, "0"));
    let mantissa = mantissa.trim_start_matches('-');
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // Only a damaged file has anything else here.
    let all_digits: String = whole.chars().chain(fraction.chars()).filter(char::is_ascii_digit).collect();
    let from_first = all_digits.trim_start_matches('0');
    let digits = from_first.trim_end_matches('0');
    if digits.is_empty() {
        return key.push('g');
    }

    // A Double reads an exponent of any length, and the cast saturates.
    let exponent = exponent.parse::<f64>().unwrap_or(0.0) as i64;
    let shift = from_first.len() as i64 - fraction.len() as i64;
    let place = exponent.saturating_add(shift + PLACES / 2).clamp(0, PLACES);
    // Writing to a String cannot fail.
    if token.starts_with('-') {
        let turned: String = digits.bytes().map(|digit| char::from(b'9' - digit + b'0')).collect();
        let _ = write!(key, "f{:08}{turned}~", PLACES - place);
    } else {
        let _ = write!(key, "h{place:08}{digits}!");
    }
}
