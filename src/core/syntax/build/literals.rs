//! Numbers, characters and strings.

use std::str::Chars;

use ecow::EcoString;

use super::expressions::sequence;
use super::{Builder, Parts, variable};
use crate::errors::{Error, Result};
use crate::message;
use crate::syntax::ast::{Expr, ExprKind, Literal, Piece};
use rdd_grammar::{Pair, Rule};

impl Builder {
    pub(super) fn literal(&self, pair: Pair) -> Result<Literal> {
        let text = pair.as_str();
        let inside = |quotes: usize| &text[quotes..text.len() - quotes];
        let literal = match pair.as_rule() {
            Rule::number => number(text),
            Rule::string => unescape(inside(1)).map(|text| Literal::Str(text.into())),
            Rule::long_string => read_unicode(inside(3)).map(|text| Literal::Str(text.into())),
            Rule::character => unescape(inside(1)).map(|text| Literal::Char(text.chars().next().unwrap_or_default())),
            _ => Ok(Literal::Bool(text == "true")),
        };
        literal.map_err(|error| error.at(self.span(&pair)))
    }

    pub(super) fn template(&mut self, pair: Pair) -> Result<Expr> {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let interpolator = parts.required().as_str();
        let mut pieces = Vec::new();
        for part in parts {
            let place = self.span(&part);
            match part.as_rule() {
                Rule::hole_name => pieces.push(Piece::Value(variable(self.name(&part)), None)),
                Rule::block => {
                    let value = match self.block(part)? {
                        Expr { kind: ExprKind::Block(statements), span } => sequence(statements, span),
                        function => function,
                    };
                    pieces.push(Piece::Value(value, None));
                }
                _ => push_text(&mut pieces, part.as_str(), interpolator).map_err(|error| error.at(place))?,
            }
        }
        Ok(Expr { kind: ExprKind::Interpolated(pieces), span })
    }
}

fn number(written: &str) -> Result<Literal> {
    let text = written.replace('_', "").to_ascii_lowercase();
    let (sign, digits) = text.strip_prefix('-').map_or((1, &*text), |digits| (-1, digits));
    let value = match digits.split_at_checked(2) {
        Some(("0x", digits)) => bit_pattern(digits, 16).map(|bits| Literal::Int(bits.wrapping_mul(sign))),
        Some(("0b", digits)) => bit_pattern(digits, 2).map(|bits| Literal::Int(bits.wrapping_mul(sign))),
        _ if let Some(digits) = text.strip_suffix('f') => {
            let value = digits.parse().ok().filter(|value: &f32| value.is_finite());
            return value
                .map(Literal::Float)
                .ok_or_else(|| Error::new(message!("this number is too large for a Float")));
        }
        _ if digits.contains(['.', 'e', 'd']) => {
            let value = text.trim_end_matches('d').parse().ok().filter(|value: &f64| value.is_finite());
            return value
                .map(Literal::Double)
                .ok_or_else(|| Error::new(message!("this number is too large for a Double")));
        }
        _ => text.trim_end_matches('l').parse().ok().map(Literal::Int),
    };
    let value = match value {
        Some(Literal::Int(number)) if text.ends_with('l') => Some(Literal::Long(number)),
        other => other,
    };
    value.ok_or_else(|| {
        Error::new(message!("this number is too large for an Int, which has 64 bits"))
            .help(message!("write it as a Double, such as `1e20`"))
    })
}

/// As in Scala, the digits give 32 bits, so `0xFFFFFFFF` is -1, unless they need more or end in `L`.
fn bit_pattern(digits: &str, radix: u32) -> Option<i64> {
    let bits = u64::from_str_radix(digits.trim_end_matches('l'), radix).ok()?;
    Some(match u32::try_from(bits) {
        Ok(bits) if !digits.ends_with('l') => bits.cast_signed().into(),
        _ => bits.cast_signed(),
    })
}

/// Adds a run of an interpolated string's text. In `f"..."` its start may be the format of the value before it.
fn push_text(pieces: &mut Vec<Piece>, written: &str, interpolator: &str) -> Result<()> {
    let mut written = written;
    if let ("f", Some(Piece::Value(_, format))) = (interpolator, pieces.last_mut()) {
        let (found, rest) = written.split_at(format_length(written));
        *format = (!found.is_empty()).then(|| found.into());
        written = rest;
    }
    let text = written.split("$$").map(|run| run.replace("$\"", "\"")).collect::<Vec<_>>().join("$");
    let text: EcoString = match interpolator {
        "raw" => read_unicode(&text)?.into(),
        "f" => unescape(&read_percents(&text)?)?.into(),
        _ => unescape(&text)?.into(),
    };
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(())
}

/// The length of a format such as `%-8.2f` at the start of the text, or 0.
fn format_length(text: &str) -> usize {
    let Some(flags) = text.strip_prefix('%') else { return 0 };
    let conversion = flags.trim_start_matches(|flag: char| flag.is_ascii_digit() || "-#+ ,(.".contains(flag));
    let is_format = conversion.starts_with(|letter: char| letter.is_ascii_alphabetic() && letter != 'n');
    if is_format { text.len() - conversion.len() + 1 } else { 0 }
}

fn read_percents(text: &str) -> Result<String> {
    let runs: Vec<String> = text.split("%%").map(|run| run.replace("%n", "\n")).collect();
    if runs.iter().any(|run| run.contains('%')) {
        let help = message!("write `%%` for a percent sign; a format comes right after its value, as in `$x%.2f`");
        return Err(Error::new(message!("this `%` is not the format of a value")).help(help));
    }
    Ok(runs.join("%"))
}

/// `\uXXXX` is the one escape that Scala reads even in raw text, unless its backslash is the second of a pair.
fn read_unicode(raw: &str) -> Result<String> {
    let is_unicode = |rest: &str| {
        let digits = rest.strip_prefix('u').and_then(|rest| rest.trim_start_matches('u').get(..4));
        digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let (mut escaped, mut is_second) = (String::with_capacity(raw.len()), false);
    for (at, character) in raw.char_indices() {
        escaped.push(character);
        if character == '\\' && (is_second || !is_unicode(&raw[at + 1..])) {
            escaped.push('\\');
        }
        is_second = character == '\\' && !is_second;
    }
    unescape(&escaped)
}

fn unescape(written: &str) -> Result<String> {
    if !written.contains('\\') {
        return Ok(written.into());
    }
    // Through UTF-16, because two `\u` escapes may make one character.
    let mut units = Vec::with_capacity(written.len());
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => units.push(escape(&mut characters)?),
            _ => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16(&units).map_err(|_| {
        Error::new(message!("a `\\u` escape here is half of a surrogate pair"))
            .help(message!("add the other half, or type the character itself"))
    })
}

/// Reads what follows a backslash.
fn escape(characters: &mut Chars) -> Result<u16> {
    Ok(match characters.next().unwrap_or(' ') {
        'n' => 0x0A,
        't' => 0x09,
        'r' => 0x0D,
        'b' => 0x08,
        'f' => 0x0C,
        itself @ ('\\' | '"' | '\'') => itself as u16,
        'u' => {
            let digits: Vec<u32> =
                characters.skip_while(|&c| c == 'u').take(4).filter_map(|c| c.to_digit(16)).collect();
            if digits.len() < 4 {
                return Err(Error::new(message!("the escape `\\u` needs four hex digits"))
                    .help(message!("write `\\\\` for a backslash")));
            }
            digits.into_iter().fold(0, |unit, digit| unit * 16 + digit as u16)
        }
        other => {
            let help = message!(
                "write `\\\\{other}` for a backslash and `{other}`, or use \"\"\"triple quotes\"\"\"; in a path, `/` will do too",
                other
            );
            return Err(Error::new(message!("`\\{other}` is not an escape", other)).help(help));
        }
    })
}
