//! Breaking a text into lines.

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// The lines of a text, none wider than this.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    textwrap::wrap(text, options(text, width)).into_iter().map(String::from).collect()
}

/// The same as one text, with something before its first line and before each of the others.
pub fn fill(text: &str, width: usize, first_indent: &str, later_indent: &str) -> String {
    textwrap::fill(text, options(text, width).initial_indent(first_indent).subsequent_indent(later_indent))
}

/// Lines break at spaces. Where a word fits on no line, as a record may not, they also break after its signs.
pub fn separator(text: &str, width: usize) -> WordSeparator {
    let has_long_word = text.split_whitespace().any(|word| textwrap::core::display_width(word) > width);
    match (text.contains(is_wide), has_long_word) {
        (true, _) => WordSeparator::Custom(words_and_wide_letters),
        (false, true) => WordSeparator::Custom(words_and_terms),
        (false, false) => WordSeparator::AsciiSpace,
    }
}

fn options<'a>(text: &str, width: usize) -> Options<'a> {
    Options::new(width).word_separator(separator(text, width)).word_splitter(WordSplitter::NoHyphenation)
}

fn words_and_terms(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut words = Vec::new();
    let mut start = 0;
    for (at, sign) in line.match_indices([' ', ',', '+', '=']) {
        let end = at + sign.len();
        if !line[end..].starts_with(' ') {
            words.push(Word::from(&line[start..end]));
            start = end;
        }
    }
    words.push(Word::from(&line[start..]));
    Box::new(words.into_iter())
}

fn is_wide(letter: char) -> bool {
    unicode_width::UnicodeWidthChar::width(letter) == Some(2)
}

/// Chinese has no spaces. It breaks between letters, by Unicode's rules: a line does not start with a full stop.
fn words_and_wide_letters(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_gap = |at: usize| {
        let (before, after) = line.split_at(at);
        after.is_empty() || before.ends_with([' ', ',']) || before.ends_with(is_wide) || after.starts_with(is_wide)
    };
    let ends = unicode_linebreak::linebreaks(line).map(|(at, _)| at).filter(move |&at| is_gap(at));
    Box::new(ends.scan(0, |start, end| Some(Word::from(&line[std::mem::replace(start, end)..end]))))
}
