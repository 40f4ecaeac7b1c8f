//! Compiles a `DecimalFormat` pattern, such as `$#,##0.00;($#)`.

use std::iter::Peekable;
use std::str::Chars;

use super::Layout;
use crate::scalars::lift::Compiled;
use crate::scalars::messages::illegal_argument;
use rdd_core::errors::Result;
use rdd_core::message;

const UNLIMITED: i64 = i32::MAX as i64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AffixPart {
    Literal(char),
    CurrencySymbol,
    CurrencyCode,
}

pub struct DecimalPattern {
    /// The prefix and the suffix of a positive number, and then of a negative one.
    pub affixes: [[Vec<AffixPart>; 2]; 2],
    pub(super) layout: Layout,
    /// The power of 10 that multiplies the number: 2 for a percentage, and 3 for per mille.
    pub scale: i32,
    /// 0 unless the notation is scientific.
    pub min_exponent_digits: usize,
    pub always_shows_point: bool,
}

impl Compiled for DecimalPattern {
    fn compile(pattern: &str) -> Result<DecimalPattern> {
        compile(pattern).ok_or_else(|| illegal_argument(message!("Malformed pattern \"{pattern}\"", pattern)))
    }
}

fn compile(pattern: &str) -> Option<DecimalPattern> {
    let mut characters = pattern.chars().peekable();
    let positive = Subpattern::read(&mut characters, true)?;
    let negative = if characters.peek().is_some() { Some(Subpattern::read(&mut characters, false)?) } else { None };

    let negative_affixes = negative.map(|negative| negative.affixes).filter(|affixes| *affixes != positive.affixes);
    let negative_affixes = negative_affixes.unwrap_or_else(|| {
        let [prefix, suffix] = &positive.affixes;
        [[&[AffixPart::Literal('-')], &prefix[..]].concat(), suffix.clone()]
    });
    let mut layout = positive.get_layout()?;
    if pattern.is_empty() {
        (layout.max_fraction_digits, layout.grouping_size) = (UNLIMITED, 3);
    }
    Some(DecimalPattern {
        layout,
        scale: positive.scale,
        min_exponent_digits: positive.min_exponent_digits,
        always_shows_point: positive.number.ends_with('.') || positive.number.starts_with('.'),
        affixes: [positive.affixes, negative_affixes],
    })
}

#[derive(Default)]
struct Subpattern {
    affixes: [Vec<AffixPart>; 2],
    /// The characters `#`, `0`, `,` and `.`. Java also counts those that stand in the suffix.
    number: String,
    scale: i32,
    min_exponent_digits: usize,
}

impl Subpattern {
    fn read(characters: &mut Peekable<Chars>, is_positive: bool) -> Option<Subpattern> {
        let (mut subpattern, mut is_quoted) = (Subpattern::default(), false);
        while let Some(character) = characters.next() {
            let part = match character {
                '\'' if characters.next_if_eq(&'\'').is_none() => {
                    is_quoted = !is_quoted;
                    continue;
                }
                _ if is_quoted => AffixPart::Literal(character),
                '#' | '0' | ',' | '.' => {
                    subpattern.number.push(character);
                    if characters.next_if_eq(&'E').is_some() {
                        subpattern.read_exponent(characters)?;
                    }
                    continue;
                }
                ';' => return (is_positive && !subpattern.number.is_empty()).then_some(subpattern),
                '¤' if characters.next_if_eq(&'¤').is_some() => AffixPart::CurrencyCode,
                '¤' => AffixPart::CurrencySymbol,
                '%' | '‰' if subpattern.scale != 0 => return None,
                '%' | '‰' => {
                    subpattern.scale = if character == '%' { 2 } else { 3 };
                    AffixPart::Literal(character)
                }
                _ => AffixPart::Literal(character),
            };
            subpattern.affixes[usize::from(!subpattern.number.is_empty())].push(part);
        }
        (!is_quoted).then_some(subpattern)
    }

    fn read_exponent(&mut self, characters: &mut Peekable<Chars>) -> Option<()> {
        let is_first = self.min_exponent_digits == 0;
        self.min_exponent_digits = std::iter::from_fn(|| characters.next_if_eq(&'0')).count();
        (is_first && self.min_exponent_digits > 0 && self.number.contains(['#', '0'])).then_some(())
    }

    fn get_layout(&self) -> Option<Layout> {
        let (integer, fraction) = self.number.split_once('.').unwrap_or((&self.number, ""));
        let grouping_size = integer.rsplit_once(',').map(|(_, group)| group.len());
        let (mut integer, mut fraction) = (integer.replace(',', ""), fraction.to_owned());
        // With a point and no `0`, the `#` next to the point counts as a `0`.
        if self.number.contains('.') && !self.number.contains('0') {
            if integer.pop().is_some() {
                integer.push('0');
            } else {
                fraction = fraction.replacen('#', "0", 1);
            }
        }

        let required_integer = integer.trim_start_matches('#');
        let required_fraction = fraction.trim_end_matches('#');
        let is_valid = required_integer.bytes().chain(required_fraction.bytes()).all(|digit| digit == b'0');
        (is_valid && grouping_size != Some(0)).then(|| Layout {
            min_integer_digits: required_integer.len() as i64,
            max_integer_digits: if self.min_exponent_digits > 0 { integer.len() as i64 } else { UNLIMITED },
            min_fraction_digits: required_fraction.len() as i64,
            max_fraction_digits: fraction.len() as i64,
            grouping_size: grouping_size.unwrap_or(0) as i64,
        })
    }
}
