//! A script as a list of statements, with the names that each defines and mentions. It lets `rdd check` leave out a
//! statement that is wrong, together with all that depends on it, and go on to the next mistake.

use std::ops::Range;

use hashbrown::HashSet;
use pest::Parser;

use super::layout;
use super::tokens::{Token, TokenKind, scan};
use crate::errors::SourceId;
use rdd_grammar::{Grammar, Pair, Rule};

pub struct Outline<'t> {
    text: &'t str,
    statements: Vec<Entry<'t>>,
}

struct Entry<'t> {
    /// From the end of the statement before, so that it takes in modifiers such as `private`.
    range: Range<usize>,
    defines: HashSet<&'t str>,
    mentions: HashSet<&'t str>,
    is_import: bool,
    is_left_out: bool,
}

impl<'t> Outline<'t> {
    /// The top level's statements, where an `object` and its `main` count as the statements in them.
    pub fn of(text: &'t str) -> Option<Outline<'t>> {
        let tokens = scan(SourceId::default(), text);
        layout::match_brackets(&tokens).ok()?;
        let blanked = layout::blank(text, &tokens, true);
        let script = Grammar::parse(Rule::script, &blanked).ok()?.next()?;
        let mut outline = Outline { text, statements: Vec::new() };
        outline.add_statements(script, 0, &tokens);
        Some(outline)
    }

    fn add_statements(&mut self, list: Pair, mut start: usize, tokens: &[Token<'t>]) {
        for statement in list.into_inner() {
            let end = statement.as_span().end();
            let mut parts = statement.clone().into_inner();
            let defining: Vec<Pair> = match statement.as_rule() {
                Rule::expr => Vec::new(),
                Rule::import => vec![statement.clone()],
                Rule::binding => parts.filter(|part| part.as_rule() == Rule::bound_pattern).collect(),
                Rule::def | Rule::class | Rule::alias | Rule::object | Rule::packaging => {
                    Vec::from_iter(parts.find(|part| part.as_rule() == Rule::name))
                }
                _ => continue,
            };
            match inner_statements(&statement, defining.first().map(Pair::as_str)) {
                Some(block) => self.add_statements(block.clone(), block.as_span().start() + "{".len(), tokens),
                None => self.statements.push(Entry {
                    range: start..end,
                    defines: defining.iter().flat_map(|part| names_in(part, tokens)).collect(),
                    mentions: names_in(&statement, tokens).collect(),
                    is_import: statement.as_rule() == Rule::import,
                    is_left_out: false,
                }),
            }
            start = end;
        }
    }

    /// Leaves out the statement at an offset and its dependants, and returns the text with blanks in their place.
    /// Nothing, if there is no such statement, or if it is an import, which any name may depend on.
    pub fn leave_out(&mut self, offset: usize) -> Option<String> {
        let is_wrong = |entry: &Entry| entry.range.contains(&offset) && !entry.is_import && !entry.is_left_out;
        let wrong = self.statements.iter().position(is_wrong)?;
        self.statements[wrong].is_left_out = true;

        let mut lost: Vec<&str> = self.statements[wrong].defines.iter().copied().collect();
        while let Some(name) = lost.pop() {
            for entry in self.statements.iter_mut().filter(|entry| !entry.is_left_out && entry.mentions.contains(name))
            {
                entry.is_left_out = true;
                lost.extend(&entry.defines);
            }
        }

        let mut bytes = self.text.as_bytes().to_vec();
        for entry in self.statements.iter().filter(|entry| entry.is_left_out) {
            bytes[entry.range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        String::from_utf8(bytes).ok()
    }
}

/// The block of an `object`, a package or a `def main`.
fn inner_statements<'p>(statement: &Pair<'p>, name: Option<&str>) -> Option<Pair<'p>> {
    let is_main = statement.as_rule() == Rule::def && name == Some("main");
    if !is_main && !matches!(statement.as_rule(), Rule::object | Rule::packaging) {
        return None;
    }
    let body = statement.clone().into_inner().next_back()?;
    let mut candidates = std::iter::once(body.clone()).chain(body.clone().into_inner().flatten());
    candidates.find(|pair| pair.as_rule() == Rule::block && pair.as_str() == body.as_str().trim_end())
}

fn names_in<'t>(pair: &Pair, tokens: &[Token<'t>]) -> impl Iterator<Item = &'t str> {
    let span = pair.as_span();
    let first = tokens.partition_point(|token| token.range().start < span.start());
    let end = tokens.partition_point(|token| token.range().start < span.end());
    let names = tokens[first..end].iter().filter(|token| token.kind == TokenKind::Name);
    names.map(|token| token.text.trim_matches('`'))
}
