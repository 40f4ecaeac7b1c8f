//! Whether two results are the same, as they print.

use rdd_core::data::{Map, Set, Value, methods};
use rdd_core::draw::rounded;
use rdd_core::errors::Result;

/// The items of a result, as text. A Map counts as its pairs, and what is no collection as one item.
pub fn printed_items(result: &Value) -> Result<Vec<String>> {
    Ok(match plain(result)? {
        Value::List(list) => list.iter().map(|item| item.to_string()).collect(),
        Value::Set(set) => set.iter().map(Value::to_string).collect(),
        Value::Map(map) => map.iter().map(|(key, value)| format!("({key},{value})")).collect(),
        other => vec![other.to_string()],
    })
}

/// A mutable collection becomes its contents, and the Sets and Maps inside a value are put in one order.
fn plain(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Object(object) => match methods::try_call(object, methods::CONTENTS, []).transpose()? {
            Some(contents) => plain(&contents)?,
            None => value.clone(),
        },
        Value::Any(Some(content)) => plain(content)?,
        _ if let Some(list) = value.get_sequence_items() => {
            list.iter().map(|item| part(&item)).collect::<Result<_>>()?
        }
        Value::Record(class, fields) => Value::Record(*class, fields.iter().map(part).collect::<Result<_>>()?),
        Value::Option(Some(content)) => Value::some(part(content)?),
        Value::Map(map) => map.iter().map(|(key, own)| Ok((key.clone(), part(own)?))).collect::<Result<Map>>()?.into(),
        _ => value.clone(),
    })
}

fn part(value: &Value) -> Result<Value> {
    Ok(match plain(value)? {
        Value::Set(set) => sorted(set.iter().cloned()).collect::<Set>().into(),
        Value::Map(map) => {
            let pairs = sorted(map.iter().map(|(key, own)| Value::pair(key.clone(), own.clone())));
            pairs.map(|pair| (pair.field(0).clone(), pair.field(1).clone())).collect::<Map>().into()
        }
        other => other,
    })
}

fn sorted(items: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
    let mut items = Vec::from_iter(items);
    items.sort_by_cached_key(Value::to_string);
    items.into_iter()
}

/// Brackets and commas stand alone, and all that is between them is a word.
pub fn words(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(['(', ')', ',', ' ']);
    pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(['(', ')', ',', ' ']).len())))
        .filter(|word| !word.is_empty())
        .collect()
}

fn double(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite() && word.contains('.'))
}

/// Doubles that were added in another order differ in their last digits.
pub fn are_same_words(a: &str, b: &str) -> bool {
    const TOLERANCE: f64 = 1e-9;
    let is_near = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1e-3);
    a == b
        || (double(a).is_some() || double(b).is_some())
            && a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b)| is_near(a, b))
}

pub fn are_all_same<T>(a: &[T], b: &[T], are_same: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_same(a, b))
}

pub fn are_same_items(found: &[String], wanted: &[String], is_ordered: bool) -> bool {
    let rough = |word: &&str| double(word).map_or(word.to_string(), |number| rounded(number).to_string());
    let [found, wanted] = [found, wanted].map(|items| {
        let mut items: Vec<Vec<&str>> = items.iter().map(|item| words(item)).collect();
        if !is_ordered {
            items.sort_by_cached_key(|words| words.iter().map(rough).collect::<String>());
        }
        items
    });
    are_all_same(&found, &wanted, |a, b| are_all_same(a, b, |a, b| are_same_words(a, b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_doubles_may_differ_and_only_in_their_last_digits() {
        let are_same = |a: &str, b: &str| are_same_items(&[a.into()], &[b.into()], true);
        assert!(are_same("(a,0.30000000000000004)", "(a,0.3)"));
        assert!(!are_same("(a,0.3001)", "(a,0.3)") && !are_same("12345678901234", "12345678901235"));
    }
}
