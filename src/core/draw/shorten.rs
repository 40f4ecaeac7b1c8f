//! Texts and values, cut down to what there is room for.

use unicode_width::UnicodeWidthChar;

use super::{one_line, width};
use crate::data::stack::deeper;
use crate::data::{Class, Map, Set, Value};
use crate::language::grouped;
use crate::say;

/// The line, or as much as fits in this many columns with a `…`.
pub fn cut(line: &str, columns: usize) -> String {
    if width(line) <= columns {
        return line.into();
    }
    let mut used = 1;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= columns
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

/// The first letters of a text, and `mark` if there are more.
pub fn opening(text: &str, letters: usize, mark: &str) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}{mark}", &text[..end]),
        None => text.into(),
    }
}

/// A value on one line of at most this many columns.
pub fn cell(value: &Value, columns: usize) -> String {
    cut(&one_line(&brief(value, columns.saturating_mul(2)).0), columns)
}

/// A value printed in about this many letters, and whether something was left out.
pub fn brief(value: &Value, letters: usize) -> (String, bool) {
    let mut pruner = Pruner { room: Room::InAll(letters), has_cut: false };
    (pruner.value(value).to_string(), pruner.has_cut)
}

/// A small copy of a value, with `…` for what there is no room for. The rest is never looked at.
pub fn shortened(value: &Value, room: Room) -> Value {
    Pruner { room, has_cut: false }.value(value)
}

/// To six digits, or to two after the point if that is more.
pub fn rounded(number: f64) -> f64 {
    let text = if (1e4..1e7).contains(&number.abs()) { format!("{number:.2}") } else { format!("{number:.5e}") };
    text.parse().unwrap_or(number)
}

#[derive(Clone, Copy)]
pub enum Room {
    /// About this many letters, for whatever comes first.
    InAll(usize),
    /// The same for every part, so that records look alike wherever they stand. Of a collection with more than
    /// `items`, only the first few are kept, and the others are counted. Doubles are rounded.
    ForEach { letters: usize, items: usize },
}

const FEW_ITEMS: usize = 3;
/// A text as short as this is kept whole, so that a list is cut between its items.
const SHORT_TEXT: usize = 40;
const SEPARATOR_LETTERS: usize = 2;

struct Pruner {
    room: Room,
    has_cut: bool,
}

impl Pruner {
    fn value(&mut self, value: &Value) -> Value {
        self.spend(SEPARATOR_LETTERS);
        match value {
            Value::Str(text) => self.text(text),
            Value::Record(Class::ROW, fields) => Value::record(Class::ROW, [fields[0].clone(), self.value(&fields[1])]),
            Value::Record(class @ (Class::JSON | Class::OPAQUE), fields) => {
                Value::record(*class, [self.value(&fields[0])])
            }
            Value::Record(class, _) if class.is_array() || *class == Class::SEQUENCE => self.shorten_sequence(value),
            Value::Record(class, fields) if !matches!(*class, Class::BIG | Class::DATE | Class::DATE_TIME) => {
                deeper(|| Value::record(*class, fields.iter().map(|field| self.value(field))))
            }
            // As it is now: it may have changed by the time that it is drawn.
            Value::Object(_) => Value::record(Class::OPAQUE, [self.text(&value.to_string())]),
            Value::Double(number) if matches!(self.room, Room::ForEach { .. }) => rounded(*number).into(),
            Value::Any(Some(content)) => Value::boxed(self.value(content)),
            Value::Option(Some(_)) if matches!(self.room, Room::InAll(0)) => Value::some(self.gap(0).into()),
            Value::Option(Some(content)) => Value::some(self.value(content)),
            Value::List(list) => {
                let items = self.first(list.iter(), list.len(), |pruner, item| pruner.value(&item));
                self.collection(items.into(), list.len())
            }
            Value::Set(set) => {
                let items = self.first(set.iter(), set.len(), Pruner::value);
                self.collection(Set::from_iter(items).into(), set.len())
            }
            Value::Map(map) => {
                let entries =
                    self.first(map.iter(), map.len(), |pruner, (key, value)| (pruner.value(key), pruner.value(value)));
                self.collection(Map::from_iter(entries).into(), map.len())
            }
            other => {
                self.spend(other.to_string().len());
                other.clone()
            }
        }
    }

    /// An array shows its items, as in spark-shell.
    fn shorten_sequence(&mut self, sequence: &Value) -> Value {
        let name = match (sequence, sequence.get_sequence_class()) {
            (_, Some(class)) if class.is_range() => return sequence.clone(),
            (_, Some(class)) => class.get_name(),
            (Value::Record(Class::JVM_ARRAY, _), _) => "Array",
            _ => return self.value(&sequence.get_items().into()),
        };
        let items = self.value(&sequence.get_items().into()).to_string();
        Value::opaque(items.replacen("List", name, 1), [])
    }

    fn text(&mut self, text: &str) -> Value {
        let letters = match self.room {
            Room::InAll(letters) => letters.max(SHORT_TEXT),
            Room::ForEach { letters, .. } => letters,
        };
        let kept = opening(text, letters, "…");
        self.has_cut |= kept != text;
        self.spend(width(&kept));
        kept.into()
    }

    /// As many items as there is room for, each shortened.
    fn first<T, S>(
        &mut self,
        mut items: impl Iterator<Item = T>,
        len: usize,
        shorten: impl Fn(&mut Pruner, T) -> S,
    ) -> Vec<S> {
        let mut kept = Vec::new();
        while self.has_room(kept.len(), len)
            && let Some(item) = items.next()
        {
            kept.push(shorten(self, item));
        }
        kept
    }

    fn has_room(&self, kept: usize, len: usize) -> bool {
        match self.room {
            Room::InAll(letters) => letters > 0,
            Room::ForEach { items, .. } => len <= items || kept < FEW_ITEMS,
        }
    }

    /// What was kept of `len` items. If that is not all, it becomes its own text, with a gap at the end.
    fn collection(&mut self, kept: Value, len: usize) -> Value {
        let count = if let Value::List(list) = &kept { list.len() } else { kept.entries().list().len() };
        if count == len {
            return kept;
        }
        let mut text = kept.to_string();
        text.pop();
        let comma = if count == 0 { "" } else { ", " };
        Value::opaque(format!("{text}{comma}{})", self.gap(len - count)), [])
    }

    fn spend(&mut self, letters: usize) {
        if let Room::InAll(room) = &mut self.room {
            *room = room.saturating_sub(letters);
        }
    }

    fn gap(&mut self, left_out: usize) -> String {
        self.has_cut = true;
        match self.room {
            Room::InAll(_) => "…".into(),
            Room::ForEach { .. } => say!("… {count} more", count = grouped(left_out as u64)),
        }
    }
}
