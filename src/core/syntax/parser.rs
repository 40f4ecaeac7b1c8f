//! The ways into the parser.

use pest::Parser;

use super::ast::{Signature, Statement};
use super::build::Builder;
use super::tokens::{Token, TokenKind, scan};
use super::{diagnose, layout, left_out};
use crate::errors::{Error, Result, SourceId};
use crate::message;
use rdd_grammar::{Grammar, Rule};

/// Reads a script. The deepest tree allowed needs a thread with a large stack.
pub fn parse(source: SourceId, text: &str) -> Result<Vec<Statement>> {
    parse_with(source, text, true)
}

/// Reads a `.scala` file, in which `|` is an operator like any other.
pub fn parse_scala(source: SourceId, text: &str) -> Result<Vec<Statement>> {
    parse_with(source, text, false).map_err(|error| left_out::named(&scan(source, text), error))
}

fn parse_with(source: SourceId, text: &str, has_pipes: bool) -> Result<Vec<Statement>> {
    if u32::try_from(text.len()).is_err() {
        return Err(Error::new(message!("a script must be smaller than 4 GiB")));
    }
    let tokens = scan(source, text);
    if let Some(error) = tokens.iter().find_map(diagnose::bad_token) {
        return Err(error);
    }
    if let Some(opener) = layout::match_brackets(&tokens)? {
        return Err(opener.unclosed());
    }
    let blanked = layout::blank(text, &tokens, has_pipes);
    let mut pairs = Grammar::parse(Rule::script, &blanked).map_err(|failure| diagnose::explain(&tokens, &failure))?;
    Builder::new(source).statements(pairs.next().expect("a parse yields its rule"))
}

/// Reads a built-in's declaration, such as `List[A].take(n: Int): List[A]`.
pub fn parse_signature(text: &str) -> Result<Signature> {
    let source = SourceId::default();
    let mut pairs =
        Grammar::parse(Rule::signature, text).map_err(|failure| diagnose::explain(&scan(source, text), &failure))?;
    Builder::new(source).signature(pairs.next().expect("a parse yields its rule"))
}

/// Whether the REPL should run this input, rather than wait for another line. A wrong input is complete.
pub fn is_complete(text: &str) -> bool {
    let tokens = scan(SourceId::default(), text);
    if let Some(bad) = tokens.iter().find(|token| diagnose::bad_token(token).is_some()) {
        let is_long_string = bad.kind == TokenKind::UnclosedString && bad.text.ends_with("\"\"\"");
        return !is_long_string && bad.kind != TokenKind::UnclosedComment;
    }
    match layout::match_brackets(&tokens) {
        Ok(None) => !awaits_more(text, &tokens),
        Ok(Some(_)) => false,
        Err(_) => true,
    }
}

/// Whether the grammar reads all of the text and then wants more, after a token that invites it.
fn awaits_more(text: &str, tokens: &[Token]) -> bool {
    let code: Vec<Token> = tokens.iter().copied().filter(Token::is_code).collect();
    let (Some(first), Some(last)) = (code.first(), code.last()) else { return false };
    // Any word could be an infix method, but most often it is a postfix one or a slip.
    if let [.., before, _] = code[..]
        && !before.is(".")
        && before.kind != TokenKind::Operator
        && ["to", "until", "by", "union", "min", "max"].iter().any(|infix| last.is(infix))
        && Grammar::parse(Rule::script, &format!("{} x", layout::blank(text, tokens, true))).is_ok()
    {
        return true;
    }
    // An input may continue the one before it, for which any value can stand in.
    let earlier = if first.is("|") || first.is(".") { "it " } else { "" };
    let blanked = format!("{earlier}{}", layout::blank(text, tokens, true));
    let Err(failure) = Grammar::parse(Rule::script, &blanked) else { return false };
    last.is(",") || diagnose::offset(&failure) >= earlier.len() + last.range().end && invites_more(&code)
}

fn invites_more(code: &[Token]) -> bool {
    match code {
        [.., before, last] if diagnose::is_increment(before, last) => false,
        [.., last] if last.is(":") => false,
        [.., last] if last.kind == TokenKind::Name => code
            .iter()
            .rfind(|token| token.kind == TokenKind::Keyword)
            .is_some_and(|keyword| matches!(keyword.text, "def" | "object" | "extends" | "with")),
        _ => true,
    }
}
