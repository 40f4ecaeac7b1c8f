//! The cells that most columns consist of: short plain numbers and ISO dates. All cells of one shape give the same
//! evidence, so a profile classifies only the first, and counts the others.

use super::classify::Origin;
use super::evidence::Category;
use rdd_core::data::dates::Local;

/// A Double holds any number of this many digits, so no digit but the first affects the evidence.
const MAX_DIGITS: usize = 15;

#[derive(Clone, Copy)]
pub enum PlainCell {
    Number(PlainNumber),
    /// `2024-01-15`, perhaps with a time.
    IsoDate {
        has_time: bool,
    },
}

/// Digits, perhaps after a minus sign, and perhaps with a point between them.
#[derive(Clone, Copy)]
pub struct PlainNumber {
    pub is_negative: bool,
    starts_with_zero: bool,
    pub whole_length: usize,
    pub scale: usize,
    /// The magnitude without its point.
    pub unscaled: u64,
}

impl PlainCell {
    #[inline]
    pub fn parse(cell: &str) -> Option<PlainCell> {
        match PlainNumber::parse(cell.as_bytes()) {
            Some(number) => Some(PlainCell::Number(number)),
            None => Local::parse_iso(cell).map(|date| PlainCell::IsoDate { has_time: date.has_time }),
        }
    }

    pub fn get_category(self) -> Category {
        if matches!(self, PlainCell::Number(_)) { Category::Number } else { Category::Date }
    }
}

impl PlainNumber {
    #[inline]
    pub fn parse(cell: &[u8]) -> Option<PlainNumber> {
        let (is_negative, digits) = if let [b'-', rest @ ..] = cell { (true, rest) } else { (false, cell) };
        if digits.len() > MAX_DIGITS || !digits.first()?.is_ascii_digit() {
            return None;
        }
        let (mut unscaled, mut whole_length) = (0, digits.len());
        for (index, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => unscaled = 10 * unscaled + u64::from(byte - b'0'),
                b'.' if index + 1 < whole_length && whole_length == digits.len() => whole_length = index,
                _ => return None,
            }
        }
        let scale = digits.len().saturating_sub(whole_length + 1);
        Some(PlainNumber { is_negative, starts_with_zero: digits[0] == b'0', whole_length, scale, unscaled })
    }
}

/// The shapes that a column has shown: for each origin and integer length, a bit for each sign, first digit and scale.
#[derive(Clone, Default)]
pub struct ShapeSet([[u64; MAX_DIGITS + 1]; 3]);

impl ShapeSet {
    /// Returns whether the shape of `cell` is new.
    #[inline]
    pub fn insert(&mut self, cell: PlainCell, origin: Origin) -> bool {
        let (word, bit) = match cell {
            // No number has an integer length of zero.
            PlainCell::IsoDate { has_time } => (0, usize::from(has_time)),
            PlainCell::Number(PlainNumber { is_negative, starts_with_zero, whole_length, scale, .. }) => {
                (whole_length, 32 * usize::from(is_negative) + 16 * usize::from(starts_with_zero) + scale)
            }
        };
        let word = &mut self.0[origin as usize][word];
        std::mem::replace(word, *word | 1 << bit) >> bit & 1 == 0
    }
}
