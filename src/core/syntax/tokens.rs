//! Splits any text into tokens, for highlighting, layout and the diagnosis of errors.

use std::ops::Range;

use pest::Parser;

use crate::errors::{SourceId, Span};
use rdd_grammar::{Grammar, Pair, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Name,
    Number,
    /// A character, or a part of a string: its quotes and its runs of text are separate tokens.
    String,
    Comment,
    Operator,
    /// `,`, `.`, `;` or `@`.
    Punctuation,
    Open,
    Close,
    LineEnd,
    /// The opening quote of a string that is never closed.
    UnclosedString,
    UnclosedComment,
    /// Something that is no part of the language.
    Stray,
}

/// The tokens in order, without the spaces between them.
pub fn tokens(text: &str) -> Vec<(TokenKind, Range<usize>)> {
    // The scan fails only if comments or strings nest deeper than the stack allows.
    let Ok(pairs) = Grammar::parse(Rule::scan, text) else { return vec![(TokenKind::UnclosedComment, 0..text.len())] };
    let mut found: Vec<(TokenKind, Range<usize>)> = Vec::new();
    let mut awaiting_end = Vec::new();
    for pair in pairs.flatten() {
        let range = pair.as_span().start()..pair.as_span().end();
        match pair.as_rule() {
            Rule::quote_start => awaiting_end.push(found.len()),
            Rule::short_end | Rule::long_end => drop(awaiting_end.pop()),
            Rule::unclosed => {
                if let Some(start) = awaiting_end.pop() {
                    found[start].0 = TokenKind::UnclosedString;
                }
            }
            _ => {}
        }
        found.extend(kind_of(&pair).filter(|_| !range.is_empty()).map(|kind| (kind, range)));
    }
    found
}

fn kind_of(pair: &Pair) -> Option<TokenKind> {
    Some(match pair.as_rule() {
        Rule::keyword => TokenKind::Keyword,
        Rule::name | Rule::hole_name | Rule::hash_method | Rule::underscore => TokenKind::Name,
        Rule::number => TokenKind::Number,
        Rule::quote_start | Rule::short_end | Rule::long_end | Rule::dollar | Rule::character => TokenKind::String,
        Rule::short_text | Rule::long_text | Rule::short_piece | Rule::long_piece => TokenKind::String,
        Rule::block_comment if pair.clone().into_inner().all(|part| part.as_rule() != Rule::comment_end) => {
            TokenKind::UnclosedComment
        }
        Rule::shebang | Rule::line_comment | Rule::block_comment => TokenKind::Comment,
        Rule::symbol => TokenKind::Operator,
        Rule::punctuation => TokenKind::Punctuation,
        Rule::open => TokenKind::Open,
        Rule::close => TokenKind::Close,
        Rule::line_end => TokenKind::LineEnd,
        Rule::stray => TokenKind::Stray,
        _ => return None,
    })
}

/// A token with its text and place.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// Whether it is more than a comment or a line end.
    pub fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Comment | TokenKind::LineEnd)
    }

    /// Whether it is this word or symbol, outside any string.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != TokenKind::String
    }
}

pub fn scan(source: SourceId, text: &str) -> Vec<Token<'_>> {
    let placed = |(kind, range): (TokenKind, Range<usize>)| {
        let span = Span { source, start: range.start as u32, end: range.end as u32 };
        Token { kind, text: &text[range], span }
    };
    tokens(text).into_iter().map(placed).collect()
}

/// A name as a script must write it: in backquotes, unless it is a word.
pub fn as_written(name: &str) -> String {
    let is_word = !name.starts_with(['`', '?']) && name != "null" && tokens(name) == [(TokenKind::Name, 0..name.len())];
    if is_word && name != "_" { name.into() } else { format!("`{}`", name.replace('`', "``")) }
}
