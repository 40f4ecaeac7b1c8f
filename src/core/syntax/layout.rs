//! Matches brackets, and decides which line ends matter.

use super::tokens::{Token, TokenKind};
use crate::errors::{Error, Result};
use crate::message;

const MAX_BRACKET_DEPTH: usize = 200;

/// What the grammar is given for a `|` that cannot be a pipe.
pub const PLAIN_BAR: &str = "\u{01}";

/// A copy of the text for the grammar to read, with every byte in its place.
///
/// Comments become spaces. So do line ends inside round and square brackets, as in Scala, unless a `.` comes next:
/// there the line end closes a stage's bare arguments. In Scala no statement starts with `[`, so a `.scala` file also
/// loses the line ends before one.
pub fn blank(text: &str, tokens: &[Token], has_pipes: bool) -> String {
    let mut copy = String::with_capacity(text.len());
    let mut in_braces = vec![true];
    for (index, token) in tokens.iter().enumerate() {
        copy.extend(std::iter::repeat_n(' ', token.range().start - copy.len()));
        match token.kind {
            TokenKind::Open => in_braces.push(token.text == "{"),
            TokenKind::Close => drop(in_braces.pop()),
            _ => {}
        }
        let lines_matter = in_braces.last() == Some(&true);
        let next = tokens.get(index + 1);
        match token.kind {
            TokenKind::Comment if lines_matter && token.text.contains('\n') => copy.push('\n'),
            TokenKind::Comment => {}
            // A line that holds only a comment is not a blank line.
            TokenKind::LineEnd if next.is_some_and(|next| next.text.starts_with("//")) => {}
            TokenKind::LineEnd if !lines_matter && !next.is_some_and(|next| next.is(".")) => {}
            _ if token.is("|") && !has_pipes => copy.push_str(PLAIN_BAR),
            TokenKind::Open if token.text == "[" && !has_pipes => {
                let whitespace = copy.trim_end_matches([' ', '\n']).len()..copy.len();
                copy.replace_range(whitespace.clone(), &" ".repeat(whitespace.len()));
                copy.push('[');
            }
            _ => copy.push_str(token.text),
        }
    }
    copy
}

#[derive(Clone, Copy)]
pub struct Opener<'a> {
    token: Token<'a>,
    /// The indentation of the line on which its statement starts.
    indent: usize,
    /// The first bracket inside this one whose partner is indented less than it, and so was meant for another.
    suspect: Option<Token<'a>>,
}

impl Opener<'_> {
    /// The error for this bracket being left open.
    pub fn unclosed(&self) -> Error {
        let token = self.suspect.filter(|suspect| suspect.text == self.token.text).unwrap_or(self.token);
        Error::new(message!("this `{token}` is never closed", token = token.text))
            .at(token.span)
            .help(message!("add the missing `{partner}`", partner = partner(token.text)))
    }
}

/// Checks that each closing bracket has its partner, and gives the innermost bracket that is still open at the end.
pub fn match_brackets<'a>(tokens: &[Token<'a>]) -> Result<Option<Opener<'a>>> {
    let mut open: Vec<Opener> = Vec::new();
    let (mut line_start, mut indent) = (Some(0), 0);
    for &token in tokens {
        let starts_line = line_start.take().map(|start| indent = token.range().start - start).is_some();
        match token.kind {
            TokenKind::LineEnd => line_start = Some(token.range().end),
            TokenKind::Open if open.len() == MAX_BRACKET_DEPTH => return Err(too_deep(token)),
            TokenKind::Open => open.push(Opener { token, indent, suspect: None }),
            TokenKind::Close => {
                let opener = close(&mut open, token)?;
                let outdented = (starts_line && indent < opener.indent).then_some(opener.token);
                if let Some(outer) = open.last_mut() {
                    outer.suspect = outer.suspect.or(opener.suspect).or(outdented);
                }
                indent = indent.min(opener.indent);
            }
            _ => {}
        }
    }
    Ok(open.pop())
}

fn close<'a>(open: &mut Vec<Opener<'a>>, closer: Token) -> Result<Opener<'a>> {
    match open.pop() {
        Some(opener) if partner(opener.token.text) == closer.text => Ok(opener),
        Some(opener) if opener.token.text == "{" && !open.iter().any(|outer| outer.token.text != "{") => {
            Err(unmatched(closer))
        }
        Some(opener) => {
            Err(opener.unclosed().note(message!("a `{closer}` comes where it should close", closer = closer.text)))
        }
        None => Err(unmatched(closer)),
    }
}

fn partner(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn unmatched(closer: Token) -> Error {
    Error::new(message!("unmatched `{closer}`: there is no such bracket to close", closer = closer.text))
        .at(closer.span)
        .help(message!("remove it, or add the missing opening bracket"))
}

fn too_deep(opener: Token) -> Error {
    Error::new(message!("brackets nest more than {max_bracket_depth} deep", max_bracket_depth = MAX_BRACKET_DEPTH))
        .at(opener.span)
        .help(message!("give the inner parts names with `val`"))
}
