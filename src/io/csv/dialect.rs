//! How one file separates, quotes and pads its cells.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use super::{CsvOptions, formula};
use rdd_core::data::Extent;

/// A byte-order mark. Files that were joined end to end have one inside.
pub const MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone)]
pub struct Dialect {
    pub separator: String,
    pub quote: Option<u8>,
    /// Inside quotes, this makes text of a quote or of itself. Doubling a quote always does.
    pub escape: Option<u8>,
    /// Whether the spaces around a bare cell only line it up, and are no part of it.
    pub is_padded: bool,
}

impl Dialect {
    pub fn new(separator: &str, options: &CsvOptions) -> Dialect {
        let quote = options.quote.unwrap_or(Some(b'"'));
        let escape = options.escape.filter(|&escape| Some(escape) != quote);
        Dialect { separator: separator.into(), quote, escape, is_padded: false }
    }

    #[inline]
    fn is_pad(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && !self.separator.as_bytes().contains(&byte)
    }

    /// The cell without the spaces around it.
    pub fn trimmed(&self, bytes: &[u8], cell: Extent) -> Extent {
        let content = &bytes[cell.range()];
        let before = content.iter().take_while(|&&byte| self.is_pad(byte)).count();
        let after = content[before..].iter().rev().take_while(|&&byte| self.is_pad(byte)).count();
        Extent { start: cell.start + before as u32, end: cell.end - after as u32 }
    }

    /// Where the quote is that opens a cell, if only spaces come before it.
    #[inline]
    pub fn opening_quote(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        let quote = self.quote?;
        while self.is_pad(*bytes.get(at)?) {
            at += 1;
        }
        (bytes[at] == quote).then_some(at)
    }

    /// Whether a quote opens a cell after these bytes, which are outside quotes.
    pub fn precedes_cell(&self, before: &[u8]) -> bool {
        let pads = before.iter().rev().take_while(|&&byte| self.is_pad(byte)).count();
        let before = &before[..before.len() - pads];
        let line = before.strip_suffix(MARK).unwrap_or(before);
        before.ends_with(self.separator.as_bytes()) || matches!(line, [] | [.., b'\n' | b'\r'])
    }

    /// Whether the text after the quote at `at` is surely outside quotes: if that does not close a cell, it opens none.
    pub fn leaves_quotes(&self, bytes: &[u8], at: usize) -> bool {
        let Some(&[before, _, after]) = bytes.get(at.wrapping_sub(1)..at + 2) else { return false };
        let may_precede_cell =
            b" \t\r\n".iter().chain(MARK).chain(self.separator.as_bytes()).any(|&byte| byte == before);
        !may_precede_cell && ![self.quote, self.escape].contains(&Some(before)) && self.quote != Some(after)
    }

    /// Just past the closing quote of a cell whose content goes on at `at`. If that is not among these bytes, the
    /// error is where to go on from when there are more.
    #[inline]
    pub fn quoted_end(&self, bytes: &[u8], mut at: usize) -> Result<usize, usize> {
        let quote = self.quote.unwrap_or_default();
        loop {
            let rest = &bytes[at..];
            let found = self.escape.map_or_else(|| memchr(quote, rest), |escape| memchr2(quote, escape, rest));
            at += found.ok_or(bytes.len())?;
            let next = bytes.get(at + 1).copied();
            if bytes[at] == quote && next != Some(quote) {
                return Ok(at + 1);
            }
            next.ok_or(at)?;
            at += 2;
        }
    }

    /// What lies inside a cell's quotes, or the cell if it has none.
    #[inline]
    pub fn inner(&self, bytes: &[u8], cell: Extent) -> Extent {
        match bytes[cell.range()] {
            [first, .., last] if Some(first) == self.quote && last == first => {
                Extent { start: cell.start + 1, end: cell.end - 1 }
            }
            _ => cell,
        }
    }

    #[inline]
    pub fn is_blank(&self, bytes: &[u8], cell: Extent) -> bool {
        bytes[self.inner(bytes, cell).range()].iter().all(u8::is_ascii_whitespace)
    }

    /// Where a cell's text lies, unless it has escapes to undo.
    #[inline]
    pub fn plain(&self, text: &str, cell: Extent) -> Option<Extent> {
        let inner = self.inner(text.as_bytes(), cell);
        let content = &text.as_bytes()[inner.range()];
        let is_marked = content.starts_with(b"'") && formula::is_marked(&text[inner.range()]);
        let has = |special: Option<u8>| special.is_some_and(|special| content.contains(&special));
        (inner == cell || !(has(self.quote) || has(self.escape)))
            .then_some(Extent { start: inner.start + u32::from(is_marked), ..inner })
    }

    pub fn content<'t>(&self, text: &'t str, cell: Extent) -> Cow<'t, str> {
        if let Some(plain) = self.plain(text, cell) {
            return text[plain.range()].into();
        }
        let quoted = &text[self.inner(text.as_bytes(), cell).range()];
        let is_special =
            |letter: char| [self.quote, self.escape].into_iter().flatten().any(|own| letter == char::from(own));

        let mut content = String::new();
        let mut letters = quoted[usize::from(formula::is_marked(quoted))..].chars().peekable();
        while let Some(letter) = letters.next() {
            content.push(letters.next_if(|&next| is_special(letter) && is_special(next)).unwrap_or(letter));
        }
        content.into()
    }
}
