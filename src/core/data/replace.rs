//! Rebuilding a value with some of its parts replaced. What does not change is not copied.

use super::stack::deeper;
use super::{Set, Value};

impl Value {
    /// The value with each direct part replaced by what `replace` gives for it, or `None` if that gives nothing for
    /// every part. The fields of an object and the content of a cell are not parts.
    pub fn replace_parts(&self, mut replace: impl FnMut(&Value) -> Option<Value>) -> Option<Value> {
        deeper(|| match self {
            Value::Record(class, fields) => Some(Value::Record(*class, replace_each(fields.iter().cloned(), replace)?)),
            Value::Function(id, captured) => {
                Some(Value::Function(*id, replace_each(captured.iter().cloned(), replace)?))
            }
            Value::Option(Some(content)) => replace(content).map(Value::some),
            Value::Any(Some(content)) => replace(content).map(Value::boxed),
            // The items have one type, so a number or a String speaks for all.
            Value::List(list)
                if list.get(0).is_none_or(|first| first.is_scalar() || matches!(first, Value::Str(_))) =>
            {
                None
            }
            Value::List(list) => replace_each(list.iter(), replace),
            Value::Set(set) => Some(replace_each::<Set>(set.iter().cloned(), replace)?.with_class_of(set).into()),
            Value::Map(map) => {
                let parts = map.iter().flat_map(|(key, value)| [key.clone(), value.clone()]);
                let parts: Vec<Value> = replace_each(parts, replace)?;
                let pairs = parts.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone()));
                Some(pairs.collect::<super::Map>().with_class_of(map).into())
            }
            _ => None,
        })
    }
}

/// The values with their replacements, or `None` if `replace` gives none.
pub(super) fn replace_each<T: FromIterator<Value>>(
    values: impl Iterator<Item = Value>,
    mut replace: impl FnMut(&Value) -> Option<Value>,
) -> Option<T> {
    let mut has_changed = false;
    let replaced = values.map(|value| replace(&value).inspect(|_| has_changed = true).unwrap_or(value)).collect();
    has_changed.then_some(replaced)
}
