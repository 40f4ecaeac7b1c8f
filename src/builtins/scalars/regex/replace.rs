//! Replacing matches. In a replacement, `$1` and `${name}` stand for groups, and `\` makes the next character plain.

use super::matches::{self, Places, group_named, no_group};
use super::pattern::{Groups, Pattern};
use crate::Host;
use crate::scalars::lift::{Compiled, written};
use crate::scalars::messages::{check_size, illegal_argument, quoted};
use rdd_core::data::Value;
use rdd_core::errors::Result;
use rdd_core::message;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    First,
    All,
}

pub fn replace(out: &mut String, pattern: &Pattern, text: &str, replacement: &str, which: Which) -> Result<()> {
    let plain = !replacement.bytes().any(|byte| matches!(byte, b'$' | b'\\'));
    let one_for_one = plain && which == Which::All && replacement.len() <= 1;
    if let Some(separator) = pattern.separator().filter(|separator| one_for_one && separator.suits(text)) {
        // Cleaning text, as in `replaceAll("[^a-z]", " ")`, is splitting it and joining the pieces.
        let mut between = None;
        separator.split(text.as_bytes(), 0..text.len(), |piece| {
            out.extend(std::mem::replace(&mut between, replacement.chars().next()));
            if !piece.is_empty() {
                out.push_str(&text[piece.range()]);
            }
        });
        return Ok(());
    }
    rewrite(out, pattern, text, which, |out, groups| {
        if !plain {
            return expand(out, pattern, text, groups, replacement);
        }
        out.push_str(replacement);
        Ok(())
    })
}

/// `regex.replaceAllIn(text, function)`.
pub fn replace_by_function(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let (pattern, text, mut places) = (Pattern::cached(args[0].str())?, args[1].str(), Places::default());
    let write = |out: &mut String, groups: &Groups| {
        let replacement = host.call(&args[2], &mut [matches::value(&args[0], text, groups, &mut places)])?;
        expand(out, &pattern, text, groups, replacement.str())
    };
    written(|out| rewrite(out, &pattern, text, Which::All, write)).map(Value::from)
}

#[inline]
fn rewrite(
    out: &mut String,
    pattern: &Pattern,
    text: &str,
    which: Which,
    mut write: impl FnMut(&mut String, &Groups) -> Result<()>,
) -> Result<()> {
    let (start, mut copied) = (out.len(), 0);
    pattern.each(text, |groups| {
        out.push_str(&text[copied..groups.whole().start]);
        copied = groups.whole().end;
        write(out, groups)?;
        check_size(out.len() - start).map(|()| which == Which::All)
    })?;
    out.push_str(&text[copied..]);
    Ok(())
}

fn expand(out: &mut String, pattern: &Pattern, text: &str, groups: &Groups, replacement: &str) -> Result<()> {
    let stray = |symbol: char| {
        illegal_argument(message!(
            "the replacement {replacement} has a stray `{symbol}`",
            replacement = quoted(replacement),
            symbol
        ))
        .help(message!(r#"`$1` is a group; write "\\$" for a dollar sign and "\\\\" for a backslash"#))
    };
    let (start, mut rest) = (out.len(), replacement.chars());
    while let Some(letter) = rest.next() {
        match letter {
            '\\' => out.push(rest.next().ok_or_else(|| stray('\\'))?),
            '$' => {
                let (group, after) = reference(pattern, rest.as_str()).ok_or_else(|| stray('$'))??;
                out.push_str(&text[groups.range(group)]);
                check_size(out.len() - start)?;
                rest = after.chars();
            }
            _ => out.push(letter),
        }
    }
    Ok(())
}

/// The group that follows a `$`, and the text after it. Digits belong to its number while there is such a group.
fn reference<'a>(pattern: &Pattern, text: &'a str) -> Option<Result<(usize, &'a str)>> {
    if let Some(braced) = text.strip_prefix('{') {
        let (name, after) = braced.split_once('}')?;
        return Some(group_named(pattern, name).map(|group| (group, after)));
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let numbers = (1..=digits).map_while(|len| Some((text[..len].parse().ok()?, &text[len..])));
    let longest = numbers.clone().take_while(|&(group, _)| group <= pattern.names.len()).last();
    let (first, _) = numbers.clone().next()?;
    Some(longest.ok_or_else(|| no_group(first as i64, pattern.names.len())))
}
