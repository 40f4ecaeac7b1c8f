//! Checking JSON text and dropping its white space, which is all that parsing does here.
//!
//! serde_json is the definition: it words the errors, and the tests hold this scanner to it. The scanner exists
//! because it is several times faster on short records, and tells where the white space is.

use serde::de::IgnoredAny;
use wide::u8x16;

use super::bytes::{among, first_of};
use rdd_core::data::{Extent, Strings, StringsBuilder};
use rdd_core::language::{Message, foreign};
use rdd_core::message;

/// How deep arrays and objects may nest.
const MAX_DEPTH: u32 = u128::BITS;

/// Collects checked values, which all lie in one text.
#[derive(Default)]
pub struct JsonChecker {
    values: Vec<Extent>,
    /// White space inside those values, with the index of the value.
    gaps: Vec<(usize, Extent)>,
}

impl JsonChecker {
    /// Adds the value that starts at `start`, and gives its end, if it is valid and passes `accept`.
    ///
    /// `accept` is given the end, and whether the value spreads over several lines.
    #[inline]
    pub fn add(&mut self, bytes: &[u8], start: usize, accept: impl FnOnce(usize, bool) -> bool) -> Option<usize> {
        let known_gaps = self.gaps.len();
        let end = self.value_end(bytes, start).filter(|&end| {
            let mut spaces = self.gaps[known_gaps..].iter().flat_map(|(_, gap)| &bytes[gap.range()]);
            accept(end, spaces.any(|space| matches!(space, b'\n' | b'\r')))
        });
        match end {
            Some(end) => self.values.push(Extent::new(start, end)),
            None => self.gaps.truncate(known_gaps),
        }
        end
    }

    /// Adds a piece of the text, if it is one value with at most white space around it.
    #[inline]
    pub fn add_whole(&mut self, bytes: &[u8], piece: Extent) -> bool {
        let bytes = &bytes[..piece.end as usize];
        let start = skip_json_space(bytes, piece.start as usize);
        self.add(bytes, start, |end, _| skip_json_space(bytes, end) == bytes.len()).is_some()
    }

    /// Where the values lie in the text.
    pub fn extents(&self) -> &[Extent] {
        &self.values
    }

    /// The values without their white space. If they had none, they share the text.
    pub fn finish(self, text: &std::sync::Arc<String>) -> Strings {
        if self.gaps.is_empty() {
            return Strings { text: text.clone(), extents: self.values.into() };
        }
        let (mut tight, mut gaps) = (StringsBuilder::default(), self.gaps.iter().peekable());
        for (index, value) in self.values.iter().enumerate() {
            let mut from = value.start as usize;
            while let Some((_, gap)) = gaps.next_if(|(owner, _)| *owner == index) {
                tight.text.push_str(&text[from..gap.start as usize]);
                from = gap.end as usize;
            }
            tight.push(&text[from..value.end as usize]);
        }
        tight.finish()
    }

    fn value_end(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        // One bit for each open bracket, set for an object.
        let (mut open, mut depth) = (0u128, 0);
        loop {
            match self.token(bytes, &mut at)? {
                b'"' => at = string_end(bytes, at + 1)?,
                bracket @ (b'{' | b'[') if depth < MAX_DEPTH => {
                    at += 1;
                    if self.token(bytes, &mut at)? != closer(bracket == b'{') {
                        (open, depth) = (open << 1 | u128::from(bracket == b'{'), depth + 1);
                        at = if bracket == b'{' { self.key_end(bytes, at)? } else { at };
                        continue;
                    }
                    at += 1;
                }
                b't' => at = word_end(bytes, at, b"true")?,
                b'f' => at = word_end(bytes, at, b"false")?,
                b'n' => at = word_end(bytes, at, b"null")?,
                // These are not JSON, but Python and DuckDB write them, and Spark reads them.
                b'N' => at = word_end(bytes, at, b"NaN")?,
                b'I' => at = word_end(bytes, at, b"Infinity")?,
                b'-' if bytes.get(at + 1) == Some(&b'I') => at = word_end(bytes, at, b"-Infinity")?,
                _ => at = number_end(bytes, at)?,
            }
            loop {
                if depth == 0 {
                    return Some(at);
                }
                let (next, in_object) = (self.token(bytes, &mut at)?, open & 1 == 1);
                at += 1;
                match next {
                    b',' if in_object => break at = self.key_end(bytes, at)?,
                    b',' => break,
                    _ if next == closer(in_object) => (open, depth) = (open >> 1, depth - 1),
                    _ => return None,
                }
            }
        }
    }

    /// Steps over a key and its colon.
    #[inline(always)]
    fn key_end(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        if self.token(bytes, &mut at)? != b'"' {
            return None;
        }
        at = short_key_end(bytes, at + 1).or_else(|| string_end(bytes, at + 1))?;
        (self.token(bytes, &mut at)? == b':').then_some(at + 1)
    }

    /// Moves to the next byte that is not white space, and gives it.
    #[inline(always)]
    fn token(&mut self, bytes: &[u8], at: &mut usize) -> Option<u8> {
        match *bytes.get(*at)? {
            ..=b' ' => {
                *at = self.note_gap(bytes, *at);
                bytes.get(*at).copied()
            }
            byte => Some(byte),
        }
    }

    #[cold]
    #[inline(never)]
    fn note_gap(&mut self, bytes: &[u8], start: usize) -> usize {
        let end = skip_json_space(bytes, start);
        self.gaps.push((self.values.len(), Extent::new(start, end)));
        end
    }
}

#[inline(always)]
fn closer(is_object: bool) -> u8 {
    if is_object { b'}' } else { b']' }
}

#[inline]
pub fn skip_json_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\t' | b'\n' | b'\r') = bytes.get(at) {
        at += 1;
    }
    at
}

#[inline(always)]
fn word_end(bytes: &[u8], at: usize, word: &[u8]) -> Option<usize> {
    bytes[at..].starts_with(word).then_some(at + word.len())
}

#[inline(always)]
fn number_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let digits_end = |from| Some(first_of(bytes, from, not_digits)).filter(|&end| end > from);
    at += usize::from(bytes[at] == b'-');
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits_end(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits_end(at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        at = digits_end(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    // Without this, `01` would pass for two numbers.
    (!bytes.get(at).is_some_and(u8::is_ascii_digit)).then_some(at)
}

#[inline(always)]
fn not_digits(lane: u8x16) -> u8x16 {
    (lane - u8x16::splat(b'0')).simd_ge(u8x16::splat(10))
}

/// Just past the closing quote of the string whose content starts at `at`.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], at: usize) -> Option<usize> {
    let stop = plain_end(bytes, at);
    if bytes.get(stop) == Some(&b'"') { Some(stop + 1) } else { escaped_string_end(bytes, stop) }
}

/// [`string_end`] for a short key without escapes.
///
/// Keys repeat from record to record, so the processor predicts where this loop stops and runs ahead. With a vector
/// scan it would have to wait for the answer.
#[inline(always)]
pub(super) fn short_key_end(bytes: &[u8], at: usize) -> Option<usize> {
    let window: &[u8; 16] = bytes.get(at..)?.first_chunk()?;
    let len = window.iter().position(|&byte| byte <= b'"' || byte == b'\\')?;
    (window[len] == b'"').then_some(at + len + 1)
}

/// The first quote, backslash or control character.
#[inline(always)]
pub(super) fn plain_end(bytes: &[u8], at: usize) -> usize {
    first_of(bytes, at, |lane| among(lane, *b"\"\\") | lane.simd_le(u8x16::splat(0x1f)))
}

#[cold]
fn escaped_string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += match &bytes[at..] {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', code @ ..] if code.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
        at = plain_end(bytes, at);
    }
}

/// Why a text is not one JSON value, and at which byte.
pub fn json_fault(text: &str) -> (Message, usize) {
    // serde_json must not stop at the words that are accepted here. Each gives way to a number of its length.
    let strict = text.replace("NaN", "100").replace("Infinity", "10000000");
    let Err(error) = serde_json::from_str::<IgnoredAny>(&strict) else {
        return (message!("brackets nest more than {limit} deep", limit = MAX_DEPTH), 0);
    };
    if error.is_eof() {
        return (message!("it ends too early"), text.trim_end().len());
    }
    let lines_above: usize = text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().replace("ident", "value");
    (foreign(cause), text.floor_char_boundary((lines_above + error.column()).saturating_sub(1)))
}
