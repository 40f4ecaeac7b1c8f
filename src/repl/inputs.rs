//! Where one input ends and the next begins, in text that was not typed a line at a time.

use super::commands;
use rdd_core::syntax::{self, TokenKind, tokens};

/// Lines that arrive one by one.
pub trait Lines {
    /// The next line, without its ending. Unless `may_wait`, only if it has already arrived.
    fn line(&mut self, may_wait: bool) -> Option<String>;
}

impl Lines for std::str::Lines<'_> {
    fn line(&mut self, _: bool) -> Option<String> {
        self.next().map(String::from)
    }
}

/// Groups lines into inputs. A blank line or a comment between inputs is an input of its own.
pub struct Inputs<L> {
    lines: L,
    /// Lines that were read to see whether the last input went on, the next one last.
    ahead: Vec<String>,
}

impl<L: Lines> Inputs<L> {
    pub fn new(lines: L) -> Inputs<L> {
        Inputs { lines, ahead: Vec::new() }
    }

    fn line(&mut self, may_wait: bool) -> Option<String> {
        self.ahead.pop().or_else(|| self.lines.line(may_wait))
    }

    /// The lines up to the next that has code, if that belongs to an input which began with `first`.
    fn sequel(&mut self, first: &str) -> Option<String> {
        let mut read = Vec::new();
        while let Some(line) = self.line(false) {
            let (is_gap, goes_on) = (is_blank(&line), goes_on(first, &line));
            read.push(line);
            match (is_gap, goes_on) {
                (true, _) => {}
                (_, true) => return Some(read.join("\n")),
                _ => break,
            }
        }
        self.ahead.extend(read.into_iter().rev());
        None
    }
}

impl<L: Lines> Iterator for Inputs<L> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let first = self.line(true)?;
        let mut input = first.clone();
        if is_blank(&first) {
            return Some(input);
        }
        // Reading a long block again at each of its lines would be slow. It cannot end until enough brackets close.
        let mut unclosed = 0;
        loop {
            let more = match self.sequel(&first) {
                Some(more) => Some(more),
                None if unclosed > 0 => self.line(true),
                None if is_complete(&input) => None,
                None => {
                    unclosed = bracket_balance(&input);
                    self.line(true)
                }
            };
            let Some(more) = more else { return Some(input) };
            let may_end_quote = more.contains("\"\"\"") || more.contains("*/");
            unclosed = if may_end_quote || unclosed <= 0 { 0 } else { unclosed + bracket_balance(&more) };
            input = input + "\n" + &more;
        }
    }
}

/// How many more brackets open than close.
fn bracket_balance(text: &str) -> isize {
    tokens(text)
        .iter()
        .map(|(kind, _)| isize::from(*kind == TokenKind::Open) - isize::from(*kind == TokenKind::Close))
        .sum()
}

/// Whether a line belongs to the input before it: it is indented further, or starts with a word such as `else`.
fn goes_on(first: &str, line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let word = line.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
    let is_sequel = indent(line) > indent(first) || matches!(word, Some("else" | "yield" | "catch" | "finally"));
    is_sequel && !commands::is_command(line) && (!commands::is_command(first) || continues(line))
}

/// Whether there is nothing but space and comments.
pub fn is_blank(text: &str) -> bool {
    tokens(text).iter().all(|(kind, _)| matches!(kind, TokenKind::Comment | TokenKind::LineEnd))
}

/// Whether an input continues the one before it.
pub fn continues(input: &str) -> bool {
    let start = input.trim_start();
    start.starts_with('|')
        || start.strip_prefix('.').is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// Whether Enter should run this input, rather than start another line.
pub fn is_complete(input: &str) -> bool {
    commands::code_in(&without_prompts(input)).is_none_or(syntax::is_complete)
}

/// The same, for a pasted text that may hold several inputs.
pub fn ends_complete(text: &str) -> bool {
    pieces(text).last().is_none_or(|piece| is_complete(piece))
}

/// What was typed, of a session that is pasted with its prompts. Its replies are left out.
pub fn without_prompts(text: &str) -> String {
    const PROMPTS: [&str; 2] = ["scala>", "rdd> "];
    const LATER_PROMPTS: [&str; 2] = ["     | ", "...> "];
    if !PROMPTS.iter().any(|prompt| text.trim_start().starts_with(prompt)) {
        return text.into();
    }
    let typed = |line: &str| {
        let first = PROMPTS.iter().find_map(|prompt| Some(line.trim_start().strip_prefix(prompt)?.trim_start()));
        first.or_else(|| LATER_PROMPTS.iter().find_map(|prompt| line.strip_prefix(prompt))).map(String::from)
    };
    text.lines().filter_map(typed).collect::<Vec<_>>().join("\n")
}

/// The innermost bracket that is still open, and the number of its line.
pub fn open_bracket(text: &str) -> Option<(&str, usize)> {
    let mut open = Vec::new();
    for (kind, range) in tokens(text) {
        match kind {
            TokenKind::Open => open.push(range),
            TokenKind::Close => drop(open.pop()),
            _ => {}
        }
    }
    open.pop().map(|bracket| (&text[bracket.clone()], 1 + text[..bracket.start].matches('\n').count()))
}

/// Cuts pasted text at its commands. The code between them stays whole, so that its `def`s may come in any order.
pub fn pieces(text: &str) -> Vec<String> {
    if !text.lines().any(commands::is_command) {
        return vec![text.into()];
    }
    let inputs: Vec<String> = Inputs::new(text.lines()).collect();
    let are_code = |a: &String, b: &String| !commands::is_command(a) && !commands::is_command(b);
    inputs.chunk_by(are_code).map(|piece| piece.join("\n")).collect()
}

/// A script's text as its author saw it, whichever editor saved it.
pub fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
