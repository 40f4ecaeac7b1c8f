//! The decimal digits of a number, and their rounding.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Signed};

/// The magnitude is `0.DIGITS` times 10 to the power `point`.
pub struct Digits {
    /// ASCII, with no leading or trailing zero. Zero has no digits.
    digits: Vec<u8>,
    pub point: i64,
    pub is_negative: bool,
    /// The Double of which these are the shortest digits. Its exact value decides an apparent tie.
    source: Option<f64>,
}

impl Digits {
    fn new(digits: Vec<u8>, point: i64, is_negative: bool, source: Option<f64>) -> Digits {
        let mut digits = Digits { digits, point, is_negative, source };
        digits.trim_zeros();
        digits
    }

    /// Returns `None` for an infinity.
    pub fn from_double(number: f64) -> Option<Digits> {
        let text = format!("{:e}", number.abs());
        let (mantissa, exponent) = text.split_once('e')?;
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        Some(Digits::new(digits, exponent.parse::<i64>().ok()? + 1, number.is_sign_negative(), Some(number.abs())))
    }

    /// The digits of `number` times 10 to the power `scale`.
    pub fn from_decimal(number: &BigDecimal, scale: i32) -> Digits {
        let (unscaled, fraction_count) = number.as_bigint_and_exponent();
        let digits = unscaled.magnitude().to_string().into_bytes();
        let point = digits.len() as i64 - fraction_count + i64::from(scale);
        Digits::new(digits, point, unscaled.is_negative(), None)
    }

    pub fn count(&self) -> i64 {
        self.digits.len() as i64
    }

    /// Every `index` outside the digits holds a zero.
    pub fn get(&self, index: i64) -> char {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index)).map_or('0', |digit| char::from(*digit))
    }

    fn trim_zeros(&mut self) {
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        if self.digits.is_empty() {
            self.point = 0;
        }
    }

    /// Keeps the first `kept_count` digits. As in JDK 17, a negative count gives zero in every `mode`.
    pub fn round(&mut self, kept_count: i64, mode: &str) {
        if kept_count >= self.count() {
            return;
        }
        let rounds_up = kept_count >= 0 && self.should_round_up(kept_count, mode);
        self.digits.truncate(kept_count.max(0) as usize);
        if rounds_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(digit) => *digit += 1,
                None => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            }
        }
        self.trim_zeros();
    }

    fn should_round_up(&self, kept_count: i64, mode: &str) -> bool {
        match mode {
            "UP" => true,
            "DOWN" => false,
            "CEILING" => !self.is_negative,
            "FLOOR" => self.is_negative,
            _ => match self.compare_remainder_to_half(kept_count) {
                Ordering::Equal if mode == "HALF_EVEN" => self.get(kept_count - 1) as u8 % 2 == 1,
                Ordering::Equal => mode == "HALF_UP",
                ordering => ordering.is_gt(),
            },
        }
    }

    fn compare_remainder_to_half(&self, kept_count: i64) -> Ordering {
        self.digits[kept_count as usize..].cmp(b"5").then_with(|| {
            let Some(exact) = self.source.and_then(|source| BigDecimal::try_from(source).ok()) else {
                return Ordering::Equal;
            };
            let exact = Digits::from_decimal(&exact, 0);
            (exact.point, &exact.digits).cmp(&(self.point, &self.digits))
        })
    }
}
