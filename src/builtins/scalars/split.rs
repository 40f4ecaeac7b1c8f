//! `split`. The pieces are extents of the text that was split, so nothing is copied.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use super::chars::is_whitespace;
use super::lift::{Arg, Compiled, row_form};
use super::regex::pattern::Pattern;
use super::scan;
use super::separator::Separator;
use crate::{Builtin, Gist, Quirk, Run, Stop, declare, named};
use rdd_core::data::List;
use rdd_core::data::{Column, Extent, Flavour, Lists, Strings, Value};
use rdd_core::errors::Result;

pub static BUILTINS: &[Builtin] = declare! {
    "String.split: List[String]", "The words: the pieces between white space, none of them empty.",
        r#"" to  be ".split"# => "List(to, be)",
        row_form!(|text: &str| text.split(is_whitespace).filter(|word| !word.is_empty()).collect::<Value>())
            .columns(named!(|[this], _| Ok(words(&this.strings())))).with(Quirk::Gives(Flavour::Array)).gist(Gist::Splits);
    "String.split(regex: String, limit: Int = 0): List[String]",
        "The pieces between matches. Empty ones at the end are dropped, unless `limit` is -1 or caps the count.",
        r#""a,,b,".split(",")"# => "List(a, , b)",
        row_form!(|text: &str, pattern: Rc<Pattern>, limit: i64| split(text, &pattern, limit))
            .columns(|args, _| match args[2].constant() {
                Some(limit) => split_rows(&args[0].strings(), &*<Rc<Pattern>>::reader(&args[1])?, limit.int()),
                None => Err(Stop::ByRows),
            }).with(Quirk::Gives(Flavour::Array)).gist(Gist::SplitsAtRegex);
    "String.split(separator: Char): List[String]", "The pieces between such characters, without empty ones at the end.",
        r#""a.b".split('.')"# => "List(a, b)",
        row_form!(|text: &str, separator: char| split(text, &*just(separator)?, 0))
            .columns(|args, _| match args[1].constant().map(|separator| just(separator.char())) {
                Some(Ok(pattern)) => split_rows(&args[0].strings(), &pattern, 0),
                _ => Err(Stop::ByRows),
            }).with(Quirk::Gives(Flavour::Array)).gist(Gist::Splits);
    "String.split(separators: List[Char]): List[String]", "The same, at any of several characters.",
        r#""a;b c".split(Array(';', ' '))"# => "List(a, b, c)",
        Run::rows(named!(|[this, separators], _| split(this.str(), &*any_of(separators.list())?, 0)))
            .with(Quirk::Gives(Flavour::Array));
    "Regex.split(text: String): List[String]", "The pieces between matches, without empty ones at the end.",
        r#"", *".r.split("a, b,c")"# => "List(a, b, c)",
        row_form!(|pattern: Rc<Pattern>, text: &str| split(text, &pattern, 0))
            .columns(named!(|[this, text], _| split_rows(&text.strings(), &*<Rc<Pattern>>::reader(this)?, 0)))
            .with(Quirk::Gives(Flavour::Array));
};

static WHITE_SPACE: LazyLock<Separator> =
    LazyLock::new(|| Separator::new(|byte| byte.is_ascii() && is_whitespace(byte.into()), true, true));

/// The regex for one character.
fn just(letter: char) -> Result<Rc<Pattern>> {
    Pattern::cached(&ecow::eco_format!(r"\Q{letter}"))
}

fn any_of(letters: &List) -> Result<Rc<Pattern>> {
    let codes: String = letters.iter().map(|letter| format!(r"\x{{{:x}}}", u32::from(letter.char()))).collect();
    Pattern::cached(&if codes.is_empty() { "(?!)".into() } else { format!("[{codes}]") })
}

fn split(text: &str, pattern: &Pattern, limit: i64) -> Result<Value> {
    let mut pieces = Vec::with_capacity(16);
    match pattern.separator().filter(|separator| limit <= 0 && separator.suits(text)) {
        Some(separator) => separator.split(text.as_bytes(), 0..text.len(), |piece| pieces.push(piece)),
        None => split_at_matches(text, 0..text.len(), pattern, limit, &mut pieces)?,
    }
    let kept = if limit == 0 { without_empty_end(&pieces) } else { pieces.len() };
    Ok(pieces[..kept].iter().map(|piece| &text[piece.range()]).collect())
}

/// Java's definition. An empty match at the very start cuts nothing off.
fn split_at_matches(
    text: &str,
    row: Range<usize>,
    pattern: &Pattern,
    limit: i64,
    pieces: &mut Vec<Extent>,
) -> Result<()> {
    let (mut start, mut left) = (row.start, if limit > 0 { limit - 1 } else { i64::MAX });
    pattern.each(&text[row.clone()], |groups| {
        let found = groups.whole();
        if left > 0 && found.end > 0 {
            pieces.push(Extent::new(start, row.start + found.start));
            start = row.start + found.end;
            left -= 1;
        }
        Ok(left > 0)
    })?;
    pieces.push(Extent::new(start, row.end));
    Ok(())
}

/// How many of a row's pieces to keep. A text with no separator is its own one piece, even if it is empty.
#[inline]
fn without_empty_end(pieces: &[Extent]) -> usize {
    if pieces.len() == 1 { 1 } else { pieces.iter().rposition(|piece| !piece.is_empty()).map_or(0, |last| last + 1) }
}

fn split_rows(rows: &Strings, pattern: &Pattern, limit: i64) -> Result<Column, Stop> {
    let separator = pattern.separator().filter(|_| limit <= 0);
    let for_all = separator.filter(|separator| !separator.ascii_only || scan::surely_ascii(rows));
    if let Some((pieces, mut runs)) = for_all.and_then(|separator| separator.split_lines(rows)) {
        for run in runs.iter_mut().filter(|run| limit == 0 && pieces[run.end as usize - 1].is_empty()) {
            run.end = run.start + without_empty_end(&pieces[run.range()]) as u32;
        }
        return Ok(lists(rows, pieces, runs));
    }
    let (mut pieces, mut runs) = (Vec::with_capacity(8 * rows.len()), Vec::with_capacity(rows.len()));
    for row in rows.extents.iter() {
        let first = pieces.len();
        match for_all.or_else(|| separator.filter(|_| rows.text[row.range()].is_ascii())) {
            Some(separator) => separator.split(rows.text.as_bytes(), row.range(), |piece| pieces.push(piece)),
            None => split_at_matches(&rows.text, row.range(), pattern, limit, &mut pieces)
                .map_err(|_| Stop::Failed(Vec::new()))?,
        }
        if limit == 0 {
            pieces.truncate(first + without_empty_end(&pieces[first..]));
        }
        runs.push(Extent::new(first, pieces.len()));
    }
    Ok(lists(rows, pieces, runs))
}

fn words(rows: &Strings) -> Column {
    let (text, white_space) = (rows.text.as_str(), &*WHITE_SPACE);
    let plain_spaces = scan::span(rows).is_some_and(|span| !scan::beyond_ascii(&text[span]).any(is_whitespace));
    let (mut pieces, mut runs) = (Vec::with_capacity(8 * rows.len()), Vec::with_capacity(rows.len()));
    for row in rows.extents.iter() {
        let (first, line) = (pieces.len(), text[row.range()].trim_start_matches(is_whitespace));
        let start = row.end as usize - line.len();
        if plain_spaces || line.is_ascii() {
            white_space.split(text.as_bytes(), start..row.end as usize, |piece| pieces.push(piece));
            pieces.pop_if(|last| last.is_empty());
        } else {
            let words = line.split(is_whitespace).filter(|word| !word.is_empty());
            let offsets = words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word.len()));
            pieces.extend(offsets.map(|(start, len)| Extent::new(start, start + len)));
        }
        runs.push(Extent::new(first, pieces.len()));
    }
    lists(rows, pieces, runs)
}

fn lists(rows: &Strings, pieces: Vec<Extent>, runs: Vec<Extent>) -> Column {
    Column::List(Lists::new(runs, Column::Str(rows.with_extents(pieces))))
}
