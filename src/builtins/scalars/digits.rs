//! Reads a column of short decimal numbers with no loop over digits.
//!
//! Each number is fetched as the one or two machine words that end where it does. Turning words into values takes no
//! branch, so the processor does several rows at once. Whatever is long or unusual is left to a general parser.

use multiversion::multiversion;

use rdd_core::data::{Extent, Strings};

const BLOCK: usize = 64;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

pub trait Number: Copy + Default {
    const HAS_POINT: bool;

    /// The number `digits / scale`.
    fn new(negative: bool, digits: u64, scale: u64) -> Self;
}

impl Number for i64 {
    const HAS_POINT: bool = false;

    #[inline(always)]
    fn new(negative: bool, digits: u64, _: u64) -> i64 {
        if negative { (digits as i64).wrapping_neg() } else { digits as i64 }
    }
}

impl Number for f64 {
    const HAS_POINT: bool = true;

    /// Beside a point there is room for 15 digits, so both operands are exact, and the quotient is the nearest Double.
    #[inline(always)]
    fn new(negative: bool, digits: u64, scale: u64) -> f64 {
        let size = digits as i64 as f64 / scale as i64 as f64;
        if negative { -size } else { size }
    }
}

/// A number for every row, and the rows that `general` could not read either.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn read_rows<T: Number>(strings: &Strings, general: fn(&str) -> Option<T>) -> (Vec<T>, Vec<u32>) {
    let (text, mut numbers, mut failed) = (strings.text.as_str(), vec![T::default(); strings.len()], Vec::new());
    for (block, (numbers, rows)) in numbers.chunks_mut(BLOCK).zip(strings.extents.chunks(BLOCK)).enumerate() {
        let mut unread = [false; BLOCK];
        if rows.iter().fold(false, |any, row| any | (row.len() > 8)) {
            read_block::<T, true>(text.as_bytes(), rows, numbers, &mut unread);
        } else {
            read_block::<T, false>(text.as_bytes(), rows, numbers, &mut unread);
        }
        if unread == [false; BLOCK] {
            continue;
        }
        for index in (0..rows.len()).filter(|&index| unread[index]) {
            match general(&text[rows[index].range()]) {
                Some(number) => numbers[index] = number,
                None => failed.push((block * BLOCK + index) as u32),
            }
        }
    }
    (numbers, failed)
}

#[inline(always)]
fn read_block<T: Number, const LONG: bool>(text: &[u8], rows: &[Extent], numbers: &mut [T], unread: &mut [bool]) {
    let (mut highs, mut lows) = ([0; BLOCK], [0; BLOCK]);
    for ((high, low), row) in highs.iter_mut().zip(&mut lows).zip(rows) {
        *low = word_before(text, row.end as usize);
        if LONG {
            *high = word_before(text, (row.end as usize).wrapping_sub(8));
        }
    }
    for (((number, unread), row), (&high, &low)) in
        numbers.iter_mut().zip(unread).zip(rows).zip(highs.iter().zip(&lows))
    {
        let len = row.len() as u64;
        let mut whole = Digits::read::<T>(low, len.min(8), len <= 8);
        if LONG {
            whole = Digits::read::<T>(high, len.saturating_sub(8).min(8), true).followed_by(whole);
        }
        *number = T::new(whole.negative, whole.value, whole.scale.max(1));
        *unread = whole.invalid | (len > 16) | (len <= u64::from(whole.negative) + u64::from(whole.scale != 0));
    }
}

/// Too near the start of the text there is no such word, and zero bytes are not digits.
#[inline(always)]
fn word_before(text: &[u8], end: usize) -> u64 {
    text.get(..end).and_then(<[u8]>::last_chunk).map_or(0, |&word| u64::from_le_bytes(word))
}

struct Digits {
    negative: bool,
    /// The digits, as if there were no point.
    value: u64,
    /// Ten to the number of digits after the point, or 0 without one.
    scale: u64,
    invalid: bool,
}

impl Digits {
    /// Reads the last `len` bytes of a word, which may start with a minus sign if they are the number's first.
    // The fallback toolchain of `.ci/other-rust` lacks `isolate_lowest_one`.
    #[clippy::msrv = "1.96"]
    #[inline(always)]
    fn read<T: Number>(word: u64, len: u64, first: bool) -> Digits {
        let skipped = (64 - 8 * len) as u32;
        let negative = first & (word.unbounded_shr(skipped) & 0xff == u64::from(b'-'));
        let word = (word ^ (EACH_BYTE * u64::from(b'0'))) & u64::MAX.unbounded_shl(skipped + 8 * u32::from(negative));
        // Of the bytes that may appear, only the point has this bit. `point` has a 1 in the first such byte.
        let marks = if T::HAS_POINT { (word >> 4) & EACH_BYTE } else { 0 };
        let point = marks & marks.wrapping_neg();
        let rest = word ^ (point * u64::from(b'.' ^ b'0'));
        let not_digits = (rest | rest.wrapping_add(EACH_BYTE * 0x76)) & (EACH_BYTE * 0x80);
        let before_point = rest & point.saturating_sub(1);
        Digits {
            negative,
            value: eight_digits((rest ^ before_point) | (before_point << 8)),
            scale: eight_digits(point),
            invalid: not_digits | (rest & (point * 0xff)) != 0,
        }
    }

    #[inline(always)]
    fn followed_by(self, low: Digits) -> Digits {
        Digits {
            negative: self.negative | low.negative,
            value: self.value * if low.scale == 0 { 100_000_000 } else { 10_000_000 } + low.value,
            scale: self.scale * 100_000_000 + low.scale,
            invalid: self.invalid | low.invalid | ((self.scale != 0) & (low.scale != 0)),
        }
    }
}

/// Adds up neighbouring digits, then pairs, then fours.
#[inline(always)]
fn eight_digits(word: u64) -> u64 {
    let pairs = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}
