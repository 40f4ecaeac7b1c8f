//! Text and numbers, made harmless and easy to read.

use unicode_width::UnicodeWidthStr;

/// Whether a terminal would obey this character, or reorder the text around it, rather than draw it.
fn is_command(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            _ if !is_command(letter) || kept.contains(&letter) => shown.push(letter),
            '\n' | '\r' | '\t' => shown.extend(letter.escape_default()),
            _ => shown.push_str(&format!("\\u{:04x}", u32::from(letter))),
        }
    }
    shown
}

/// The text on one line, with control characters written as a string literal would have them.
pub fn one_line(text: &str) -> String {
    escaped(text, &[])
}

/// [`one_line`], but line ends and tabs stay.
pub fn harmless(text: &str) -> String {
    escaped(text, &['\n', '\t'])
}

/// How many columns a line takes. A Chinese character takes two.
pub fn width(line: &str) -> usize {
    line.width()
}

/// As Spark writes a size: a unit is used from two of it up.
pub fn sized(bytes: usize) -> String {
    let units = [("GiB", 30), ("MiB", 20), ("KiB", 10)].into_iter();
    let (unit, bits) = units.into_iter().find(|(_, bits)| bytes >> bits >= 2).unwrap_or(("B", 0));
    format!("{:.*} {unit}", usize::from(bits > 0), bytes as f64 / (1u64 << bits) as f64)
}
