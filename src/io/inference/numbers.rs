//! Numbers as people and spreadsheets write them, and the types that hold them without loss.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::DecimalMark::{Comma, Point};
use rdd_builtins::formats::whole_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn symbol(self) -> char {
        if self == Point { '.' } else { ',' }
    }

    pub fn other(self) -> DecimalMark {
        if self == Point { Comma } else { Point }
    }
}

/// A set of numeric types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NumberTypes(u8);

impl NumberTypes {
    pub const NONE: NumberTypes = NumberTypes(0);
    pub const ALL: NumberTypes = NumberTypes(u8::MAX);
    pub const INT: NumberTypes = NumberTypes(1);
    pub const DOUBLE: NumberTypes = NumberTypes(1 << 1);
    pub const DECIMAL: NumberTypes = NumberTypes(1 << 2);
    /// Written with no fraction and no exponent.
    pub const BIG_INT: NumberTypes = NumberTypes(1 << 3);

    fn with_if(self, condition: bool, other: NumberTypes) -> NumberTypes {
        if condition { NumberTypes(self.0 | other.0) } else { self }
    }

    pub fn intersect(self, other: NumberTypes) -> NumberTypes {
        NumberTypes(self.0 & other.0)
    }

    pub fn contains(self, other: NumberTypes) -> bool {
        self.intersect(other) == other
    }

    /// The types that hold `text`, if it is a number in JSON's syntax, or has only one side of its point.
    pub fn from_plain_number(text: &str) -> NumberTypes {
        /// A Double holds every integer of this many digits, and no program prints one with more than 17 by default.
        const EXACT_DIGITS: usize = 15;
        const PRINTED_DIGITS: usize = 17;
        let (whole, rest) = split_digits(text.strip_prefix('-').unwrap_or(text));
        let (fraction, exponent) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let has_exponent = exponent.starts_with(['e', 'E']) && exponent[1..].parse::<i16>().is_ok();
        let digit_count = whole.len() + fraction.len();
        if digit_count == 0 || (whole.len() > 1 && whole.starts_with('0')) || !(exponent.is_empty() || has_exponent) {
            return NumberTypes::NONE;
        }

        // A long fraction is a Double as some program printed it. A long integer part is an amount, and is exact.
        let max_digits = if has_exponent || fraction.len() > whole.len() { PRINTED_DIGITS } else { EXACT_DIGITS };
        let is_short = !has_exponent && digit_count <= max_digits;
        let is_double = is_short || {
            let digits = [whole, fraction].concat();
            let significant = digits.trim_matches('0');
            let number: f64 = format!("0{whole}.{fraction}0{exponent}").parse().unwrap_or(f64::NAN);
            let is_as_printed =
                || format!("{number:.*e}", significant.len() - 1).replace('.', "").starts_with(significant);
            significant.is_empty()
                || number.is_normal() && (!rest.is_empty() && significant.len() <= max_digits || is_as_printed())
        };
        NumberTypes::NONE
            .with_if(rest.is_empty() && (is_short || text.parse::<i64>().is_ok()), NumberTypes::INT)
            .with_if(rest.is_empty(), NumberTypes::BIG_INT)
            .with_if(is_double, NumberTypes::DOUBLE)
            .with_if(is_double || !has_exponent, NumberTypes::DECIMAL)
    }
}

/// The leading ASCII digits, and the rest.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Replaces full-width characters and the typographic minus sign by their ASCII forms.
pub fn fold_to_ascii(text: &str) -> Cow<'_, str> {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    let fold = |character: char| match character {
        '−' => '-',
        '！'..='～' => char::from((character as u32 - FULL_WIDTH_OFFSET) as u8),
        _ => character,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(fold).collect() }
}

/// The signed number in `$5`, `-5 €`, `(5)` or `5-`, if `text` has one of those forms.
pub fn strip_accounting_notation(text: &str) -> Option<String> {
    const CURRENCY_SYMBOLS: [char; 9] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺'];
    let text = text.trim();
    let unmarked = text.trim_matches(CURRENCY_SYMBOLS).trim();
    let negated = unmarked.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).or(unmarked.strip_suffix('-'));
    let amount = negated.or(unmarked.strip_prefix('-'));
    let magnitude = amount.unwrap_or(unmarked).trim_matches(CURRENCY_SYMBOLS).trim();
    let sign = if amount.is_some() { "-" } else { "" };
    (negated.is_some() || sign.len() + magnitude.len() < text.len()).then(|| format!("{sign}{magnitude}"))
}

/// The number without thousands separators or a currency symbol, and with a decimal point. Only its integer part is
/// validated.
pub fn normalize(cell: &str, mark: DecimalMark) -> Option<String> {
    let folded = fold_to_ascii(cell.trim());
    let stripped = strip_accounting_notation(&folded);
    let text = stripped.as_deref().unwrap_or(&folded);
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let (whole, rest) = unsigned.split_at(unsigned.find([mark.symbol(), 'e', 'E']).unwrap_or(unsigned.len()));
    let groups: Vec<&str> = whole.split([mark.other().symbol(), ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let has_valid_groups = match &groups[..] {
        // In India the middle groups have two digits.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && [2, 3].iter().any(|&length| middle.iter().all(|group| group.len() == length))
        }
        _ => true,
    };
    let digits = groups.concat();
    let is_number = has_valid_groups && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| format!("{sign}{digits}{}", rest.replacen(mark.symbol(), ".", 1)))
}

pub fn parse_double(cell: &str, mark: DecimalMark) -> Option<f64> {
    // NaN, Inf and Infinity, in any case.
    if !cell.contains(char::is_numeric) {
        return cell.trim().parse().ok();
    }
    normalize(cell, mark)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// `12.00` is an integer, and so is R's `1e+05`. `1.2E+11` is refused, since that is how a spreadsheet writes a number
/// whose digits it dropped.
pub fn parse_int(cell: &str, mark: DecimalMark) -> Option<i64> {
    normalize(cell, mark).filter(|number| !number.contains('E')).and_then(|number| whole_number(&number))
}
