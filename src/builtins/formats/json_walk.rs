//! Finding the parts of JSON text that is known to be valid and to have no white space.

use std::borrow::Cow;

use wide::u8x16;

use super::bytes::{among, first_of, mask};
use super::json_check::{plain_end, short_key_end, string_end};
use rdd_core::data::Extent;
use rdd_core::language::Message;
use rdd_core::message;

/// One value, seen in the text around it so that scans can read 16 bytes at a time.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    text: &'a str,
    pub extent: Extent,
}

impl<'a> Json<'a> {
    pub fn whole(text: &'a str) -> Json<'a> {
        Json { text, extent: Extent::new(0, text.len()) }
    }

    #[inline]
    pub fn within(text: &'a str, extent: Extent) -> Json<'a> {
        Json { text, extent }
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.text[self.extent.range()]
    }

    #[inline]
    pub fn starts_with(self, byte: u8) -> bool {
        !self.extent.is_empty() && self.text.as_bytes()[self.extent.start as usize] == byte
    }

    pub fn kind(self) -> Message {
        match self.text().as_bytes().first() {
            Some(b'{') => message!("an object"),
            Some(b'[') => message!("an array"),
            Some(b'"') => message!("a string"),
            Some(b't' | b'f') => message!("a Boolean"),
            Some(b'n') | None => Message::verbatim("null"),
            _ => message!("a number"),
        }
    }

    /// An array's items. Any other value has none.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let mut at = self.inside(b'[');
        std::iter::from_fn(move || self.has_more(at).then(|| self.step(&mut at)))
    }

    /// An object's keys and values. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut at = self.inside(b'{');
        std::iter::from_fn(move || self.has_more(at).then(|| (self.step(&mut at), self.step(&mut at))))
    }

    pub fn keys(self) -> Vec<Cow<'a, str>> {
        self.members().map(|(key, _)| key.string().unwrap_or(key.text().into())).collect()
    }

    /// The first member of this name.
    #[inline(always)]
    pub fn field(self, name: &str) -> Option<Json<'a>> {
        let mut found = None;
        self.find_fields(&[name], |_, value| {
            found = Some(value);
            true
        });
        found
    }

    /// Calls `visit` with each member that has one of the names, and the index of that name, until it returns true.
    #[inline(always)]
    pub fn find_fields(self, names: &[&str], mut visit: impl FnMut(usize, Json<'a>) -> bool) {
        let mut at = self.inside(b'{');
        while self.has_more(at) {
            let (index, value) = (self.step_key(&mut at, names), self.step(&mut at));
            if index.is_some_and(|index| visit(index, value)) {
                return;
            }
        }
    }

    /// Which of the names the key at `at` is. It moves past the key and its colon.
    #[inline(always)]
    fn step_key(self, at: &mut usize, names: &[&str]) -> Option<usize> {
        let Some(end) = short_key_end(self.text.as_bytes(), *at + 1) else {
            let key = self.step(at).string()?;
            return names.iter().position(|name| key == *name);
        };
        let key = &self.text.as_bytes()[*at + 1..end - 1];
        *at = end + 1;
        // Comparing so few bytes one by one beats a call.
        names.iter().position(|name| name.len() == key.len() && name.bytes().zip(key).all(|(a, &b)| a == b))
    }

    pub fn item(self, index: i64) -> Option<Json<'a>> {
        self.items().nth(index.try_into().ok()?)
    }

    /// What lies between a string's quotes, if it has no escapes.
    #[inline(always)]
    pub fn plain_content(self) -> Option<Extent> {
        let (start, end) = (self.extent.start as usize + 1, self.extent.end as usize);
        (self.starts_with(b'"') && plain_end(self.text.as_bytes(), start) + 1 == end)
            .then(|| Extent::new(start, end - 1))
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        match self.plain_content() {
            Some(content) => Some(self.text[content.range()].into()),
            None => serde_json::from_str::<String>(self.text()).ok().map(Cow::Owned),
        }
    }

    /// `2.0` and `1e3` are whole numbers too.
    #[inline]
    pub fn int(self) -> Option<i64> {
        self.text().parse().ok().or_else(|| whole_number(self.text()))
    }

    /// JSON has no words for the last three. Some programs write them as strings, and some bare.
    #[inline]
    pub fn double(self) -> Option<f64> {
        match self.text() {
            "NaN" | "\"NaN\"" => Some(f64::NAN),
            "Infinity" | "\"Infinity\"" => Some(f64::INFINITY),
            "-Infinity" | "\"-Infinity\"" => Some(f64::NEG_INFINITY),
            text => fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite()),
        }
    }

    #[inline]
    pub fn bool(self) -> Option<bool> {
        self.text().parse().ok()
    }

    #[inline(always)]
    fn inside(self, bracket: u8) -> usize {
        (if self.starts_with(bracket) { self.extent.start + 1 } else { self.extent.end }) as usize
    }

    #[inline(always)]
    fn has_more(self, at: usize) -> bool {
        at + 1 < self.extent.end as usize
    }

    /// Gives the value at `at`, and moves past it and the mark after it.
    #[inline(always)]
    fn step(self, at: &mut usize) -> Json<'a> {
        let (bytes, start) = (self.text.as_bytes(), *at);
        let end = match bytes[start] {
            b'"' => string_end(bytes, start + 1).unwrap_or(bytes.len()),
            b'{' | b'[' => brackets_end(bytes, start),
            _ => first_of(bytes, start, |lane| among(lane, *b",]}")),
        };
        *at = end + 1;
        Json::within(self.text, Extent::new(start, end))
    }
}

/// Just past the bracket that closes the one at `at`.
#[inline]
fn brackets_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    loop {
        let (mut brackets, next) = brackets_from(bytes, at);
        while brackets != 0 {
            let position = at + brackets.trailing_zeros() as usize;
            depth += if matches!(bytes[position], b'{' | b'[') { 1 } else { -1 };
            if depth == 0 {
                return position + 1;
            }
            brackets &= brackets - 1;
        }
        at = next;
    }
}

/// A bit for each bracket outside strings in a stretch that starts at `at`, and where the stretch ends. Neither its
/// start nor its end is inside a string.
#[inline(always)]
fn brackets_from(bytes: &[u8], at: usize) -> (u64, usize) {
    let Some(block) = bytes[at..].first_chunk::<64>() else {
        return match bytes[at] {
            b'"' => (0, string_end(bytes, at + 1).unwrap_or(bytes.len())),
            byte => (matches!(byte, b'{' | b'[' | b'}' | b']').into(), at + 1),
        };
    };
    let quotes = mask(block, |lane| among(lane, *b"\""));
    let in_strings = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |odd, shift| odd ^ odd << shift);
    // Square and curly brackets differ in one bit.
    let brackets = mask(block, |lane| among(lane | u8x16::splat(0x20), *b"{}")) & !in_strings;
    // Counting quotes holds up to the first backslash. The string with that, or with the block's end, is left whole.
    let trusted = mask(block, |lane| among(lane, *b"\\")).trailing_zeros().min(63);
    let len = 64 - (!in_strings & u64::MAX >> (63 - trusted)).leading_zeros();
    match len {
        0 => (0, string_end(bytes, at + 1).unwrap_or(bytes.len())),
        _ => (brackets & (u64::MAX >> (64 - len)), at + len as usize),
    }
}

/// Works on the digits, since a Double would round a long number.
pub fn whole_number(text: &str) -> Option<i64> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    if !all_digits.ends_with(|last: char| last.is_ascii_digit()) {
        return None;
    }
    let digits = all_digits.trim_end_matches('0');
    if !whole.is_empty() && matches!(digits, "" | "-") {
        return Some(0);
    }
    let shift =
        i64::from(exponent.parse::<i32>().ok()?) + (all_digits.len() - digits.len()) as i64 - fraction.len() as i64;
    digits.parse::<i64>().ok()?.checked_mul(10i64.checked_pow(shift.try_into().ok()?)?)
}
