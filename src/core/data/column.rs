//! A batch of rows, stored by type.
//!
//! A column of a given type is `Const`, that type's own variant, or `Boxed` if it is [irregular](super::nulls). An empty column passes for any type.

use std::sync::Arc;

use ecow::EcoVec;

use super::stack::{Nested, deeper};
use super::value::estimate;
use super::{Buffer, Class, Extent, List, Lists, Strings, Value};

/// About this many rows travel together: enough to spread the cost of interpreting, few enough to stay in cache.
pub const BATCH_ROWS: usize = 4096;

#[derive(Clone, Debug)]
pub enum Column {
    /// One value, and how many rows have it.
    Const(Value, usize),
    Bool(Buffer<bool>),
    Int(Buffer<i64>),
    Double(Buffer<f64>),
    Char(Buffer<char>),
    Str(Strings),
    /// One column for each field, of which there is at least one. Building or opening a tuple moves no data.
    Record(Class, Nested<EcoVec<Column>>),
    Option(Lists),
    List(Lists),
    /// Lists of numbers that all have one length, as a column for each position. It may stand beside `List`.
    Vectors(Nested<EcoVec<Column>>),
    /// Small sets, as lists with no item twice. This and `Map` may stand beside `Boxed` for one type.
    Set(Lists),
    /// Small maps, as lists of pairs.
    Map(Lists),
    /// Sets, maps, functions and objects, and the rows of an irregular column.
    Boxed(Buffer<Value>),
}

macro_rules! accessors {
    ($($name:ident: $variant:ident, $ty:ty, $of_value:ident;)*) => {$(
        /// The rows as an array. A constant is expanded.
        pub fn $name(&self) -> Buffer<$ty> {
            match self {
                Column::$variant(buffer) => buffer.clone(),
                Column::Const(value, len @ 1..) => vec![value.$of_value(); *len].into(),
                other => other.values().map(|value| value.$of_value()).collect(),
            }
        }
    )*};
}

impl Column {
    pub const EMPTY: Column = Column::Const(Value::Unit, 0);

    /// A set or map is rebuilt each time that its row is boxed, so a larger one stays boxed.
    pub const SMALL_TABLE: usize = 256;

    accessors! {
        bools: Bool, bool, bool;
        ints: Int, i64, int;
        doubles: Double, f64, double;
        chars: Char, char, char;
    }

    /// The rows as strings. A constant's text is stored once.
    pub fn strings(&self) -> Strings {
        match self {
            Column::Str(strings) => strings.clone(),
            _ if self.is_empty() => Strings::from_iter::<[&str; 0]>([]),
            Column::Boxed(values) => values.iter().map(Value::str).collect(),
            _ => {
                let text = self.get(0).str().to_owned();
                Strings { extents: vec![Extent::new(0, text.len()); self.len()].into(), text: Arc::new(text) }
            }
        }
    }

    /// The rows of a column of options or of any collections. A constant's items are stored once.
    pub fn lists(&self) -> Lists {
        let items = match self {
            Column::List(lists) | Column::Option(lists) | Column::Set(lists) | Column::Map(lists) => {
                return lists.clone();
            }
            Column::Vectors(positions) => return Lists::interleaved(positions, self.len()),
            Column::Boxed(rows) => {
                let get_items = |row: &Value| match row {
                    Value::Option(content) => content.as_deref().cloned().into_iter().collect(),
                    collection => Value::List(collection.get_items()),
                };
                return Column::from_values(&rows.iter().map(get_items).collect::<Vec<_>>()).lists();
            }
            Column::Record(_, fields) if !matches!(fields[0], Column::Boxed(_) | Column::Const(Value::Cell(_), _)) => {
                return fields[0].lists();
            }
            Column::Record(..) => return Column::Boxed(self.values().collect()).lists(),
            _ if self.is_empty() => Column::EMPTY,
            _ => match self.get(0) {
                Value::Option(content) => {
                    content.map_or(Column::EMPTY, |content| Column::single(Value::clone(&content)))
                }
                collection => collection.get_items().column(),
            },
        };
        Lists::new(vec![Extent::new(0, items.len()); self.len()], items)
    }

    pub fn field(&self, index: usize) -> Column {
        match self {
            Column::Record(_, fields) => fields[index].clone(),
            _ if self.is_empty() => Column::EMPTY,
            Column::Const(record, len) => Column::Const(record.field(index).clone(), *len),
            Column::Boxed(records) => {
                Column::unbox(&records.iter().map(|record| record.field(index)).collect::<Vec<_>>())
            }
            other => other.get(0).mistyped("Record"),
        }
    }

    pub fn record(class: Class, fields: impl IntoIterator<Item = Column>, len: usize) -> Column {
        let fields: Nested<EcoVec<Column>> = fields.into_iter().collect();
        if fields.iter().all(|field| field.constant().is_some()) {
            Column::Const(Value::record(class, fields.iter().filter_map(Column::constant).cloned()), len)
        } else {
            Column::Record(class, fields)
        }
    }

    pub fn floats(numbers: impl Iterator<Item = f32>) -> Column {
        let doubles = Column::Double(numbers.map(f64::from).collect());
        Column::record(Class::FLOAT, [doubles.clone()], doubles.len())
    }

    pub fn pair(keys: Column, values: Column) -> Column {
        Column::Record(Class::TUPLE, Nested::new([keys, values].into()))
    }

    /// A set or map for each list, which must have no key twice. One large one may stay a list for the while:
    /// the evaluator calls [`Column::with_tables_boxed`] before its row can be repeated.
    pub fn tables(variant: fn(Lists) -> Column, lists: Lists) -> Column {
        if lists.len() == 1 { variant(lists) } else { variant(lists).with_tables_boxed() }
    }

    /// The same rows, with large sets and maps boxed.
    pub fn with_tables_boxed(self) -> Column {
        let inside = |lists: Lists| Lists::new(lists.extents, Column::clone(&lists.items).with_tables_boxed());
        match self {
            Column::Set(ref lists) | Column::Map(ref lists) if lists.lengths().any(|len| len > Column::SMALL_TABLE) => {
                Column::from_values(&self.values().collect::<Vec<_>>())
            }
            Column::Record(class, fields) => {
                deeper(|| Column::Record(class, fields.iter().cloned().map(Column::with_tables_boxed).collect()))
            }
            Column::List(lists) => Column::List(inside(lists)),
            Column::Option(lists) => Column::Option(inside(lists)),
            other => other,
        }
    }

    /// A column of one row.
    pub fn single(value: Value) -> Column {
        Column::Const(value, 1)
    }

    pub fn constant(&self) -> Option<&Value> {
        match self {
            Column::Const(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Column::Const(_, len) => *len,
            Column::Bool(buffer) => buffer.len(),
            Column::Int(buffer) => buffer.len(),
            Column::Double(buffer) => buffer.len(),
            Column::Char(buffer) => buffer.len(),
            Column::Str(strings) => strings.len(),
            Column::Record(_, fields) | Column::Vectors(fields) => fields[0].len(),
            Column::Option(lists) | Column::List(lists) | Column::Set(lists) | Column::Map(lists) => lists.len(),
            Column::Boxed(buffer) => buffer.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row, boxed. It keeps no read buffer alive.
    pub fn get(&self, row: usize) -> Value {
        /// From this length up, a list is cheaper to copy as a column than to box.
        const LONG: usize = 64;
        match self {
            Column::Const(value, _) => value.clone(),
            Column::Bool(buffer) => Value::Bool(buffer[row]),
            Column::Int(buffer) => Value::Int(buffer[row]),
            Column::Double(buffer) => Value::Double(buffer[row]),
            Column::Char(buffer) => Value::Char(buffer[row]),
            Column::Str(strings) => strings.get(row).into(),
            Column::Record(class, fields) => deeper(|| match &fields[..] {
                [key, value] => Value::Record(*class, Nested::new([key.get(row), value.get(row)].into())),
                _ => Value::record(*class, fields.iter().map(|field| field.get(row))),
            }),
            Column::Vectors(positions) => positions.iter().map(|position| position.get(row)).collect(),
            Column::Option(lists) => lists.extents[row].range().next().map(|item| lists.items.get(item)).into(),
            Column::List(lists) => match lists.extents[row].range() {
                run if run.len() < LONG => run.map(|item| lists.items.get(item)).collect(),
                run => List::of_column(lists.items.slice(run).compact()).into(),
            },
            Column::Set(lists) => {
                lists.extents[row].range().map(|item| lists.items.get(item)).collect::<super::Set>().into()
            }
            Column::Map(lists) => {
                let [keys, values] = [0, 1].map(|half| lists.items.field(half));
                lists.extents[row].range().map(|pair| (keys.get(pair), values.get(pair))).collect::<super::Map>().into()
            }
            Column::Boxed(buffer) => buffer[row].clone(),
        }
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Unboxes values of one type.
    pub fn from_values(values: &[Value]) -> Column {
        match values {
            [value] => Column::single(value.clone()),
            _ => Column::unbox(&values.iter().collect::<Vec<_>>()),
        }
    }

    pub fn unbox(values: &[&Value]) -> Column {
        let each = values.iter();
        let has_variant_of_first = |value: &&Value| std::mem::discriminant(*value) == std::mem::discriminant(values[0]);
        match values.first() {
            None => Column::EMPTY,
            Some(_) if !values.iter().all(has_variant_of_first) => {
                Column::Boxed(each.map(|&value| value.clone()).collect())
            }
            Some(Value::Unit) => Column::Const(Value::Unit, values.len()),
            Some(Value::Bool(_)) => Column::Bool(each.map(|value| value.bool()).collect()),
            Some(Value::Int(_)) => Column::Int(each.map(|value| value.int()).collect()),
            Some(Value::Double(_)) => Column::Double(each.map(|value| value.double()).collect()),
            Some(Value::Char(_)) => Column::Char(each.map(|value| value.char()).collect()),
            Some(Value::Str(_)) => Column::Str(each.map(|value| value.str()).collect()),
            Some(Value::Record(class, fields)) => {
                let field = |index| Column::unbox(&each.clone().map(|value| value.field(index)).collect::<Vec<_>>());
                deeper(|| Column::record(*class, (0..fields.len()).map(field), values.len()))
            }
            Some(Value::Option(_)) => {
                let items = Column::unbox(&each.clone().filter_map(|value| value.option()).collect::<Vec<_>>());
                Column::Option(Lists::packed(each.map(|value| usize::from(value.option().is_some())), items))
            }
            Some(Value::List(_)) => Column::unbox_lists(&each.map(|value| value.list()).collect::<Vec<_>>()),
            Some(_) => Column::Boxed(each.map(|&value| value.clone()).collect()),
        }
    }

    fn unbox_lists(lists: &[&List]) -> Column {
        let total = lists.iter().fold(0, |total: usize, list| total.saturating_add(list.len()));
        super::memory_budget::reserve(total.saturating_mul(size_of::<u32>()));
        let items = if lists.iter().any(|list| list.len() > BATCH_ROWS && list.is_columnar()) {
            Column::concat(&lists.iter().map(|list| list.column()).collect::<Vec<_>>())
        } else {
            Column::from_values(&lists.iter().flat_map(|list| list.iter()).collect::<Vec<_>>())
        };
        Column::List(Lists::packed(lists.iter().map(|list| list.len()), items))
    }

    /// About how much memory a compact copy would hold.
    pub fn bytes(&self) -> usize {
        match self {
            Column::Const(value, _) => value.bytes(),
            Column::Bool(buffer) => buffer.len(),
            Column::Char(buffer) => 4 * buffer.len(),
            Column::Int(_) | Column::Double(_) => 8 * self.len(),
            Column::Str(strings) => 8 * strings.len() + strings.total_bytes(),
            Column::Record(_, fields) | Column::Vectors(fields) => deeper(|| fields.iter().map(Column::bytes).sum()),
            Column::Option(lists) | Column::List(lists) | Column::Set(lists) | Column::Map(lists) => {
                let sample = lists.extents.iter().map(|extent| lists.items.slice(extent.range()).bytes());
                let items = lists
                    .contiguous()
                    .map_or_else(|| estimate(lists.len(), sample), |run| lists.items.slice(run).bytes());
                8 * lists.len() + items
            }
            Column::Boxed(buffer) => Value::bytes_of_all(buffer),
        }
    }
}
