//! Colours for the text being typed, from the grammar's own tokens.

use serde::Serialize;

use super::commands;
use rdd_check::{Library, Target};
use rdd_core::draw::style::{FAINT, KEYWORD, Look, NUMBER, OPERATOR, STRAY, STRING, STRONG, Style};
use rdd_core::syntax::{TokenKind, tokens};

pub fn highlighted(input: &str, library: &Library) -> String {
    let look = Look { is_coloured: true, width: None };
    let code = commands::code_in(input).unwrap_or_default();
    let (command, mut done) = (&input[..input.len() - code.len()], 0);
    let mut painted = if command.is_empty() { String::new() } else { look.paint(STRONG, command) };
    for (kind, range) in tokens(code) {
        if let Some(colour) = Colour::of(kind, &code[range.clone()], library) {
            painted += &code[done..range.start];
            painted += &look.paint(colour.style(), &code[range.clone()]);
            done = range.end;
        }
    }
    painted + &code[done..]
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Keyword,
    Number,
    String,
    Comment,
    Stray,
    Operator,
    Pipe,
}

impl Colour {
    pub fn of(kind: TokenKind, text: &str, library: &Library) -> Option<Colour> {
        let is_operator = || library.named(text).any(|entry| matches!(entry.target, Target::Operator(_)));
        Some(match kind {
            TokenKind::Keyword => Colour::Keyword,
            TokenKind::Number => Colour::Number,
            TokenKind::String | TokenKind::UnclosedString => Colour::String,
            TokenKind::Comment | TokenKind::UnclosedComment => Colour::Comment,
            TokenKind::Stray => Colour::Stray,
            TokenKind::Name if is_operator() => Colour::Operator,
            TokenKind::Operator if text == "|" => Colour::Pipe,
            _ => return None,
        })
    }

    fn style(self) -> Style {
        match self {
            Colour::Keyword => KEYWORD,
            Colour::Number => NUMBER,
            Colour::String => STRING,
            Colour::Comment => FAINT,
            Colour::Stray => STRAY,
            Colour::Operator => OPERATOR,
            Colour::Pipe => STRONG,
        }
    }
}
