//! A column that grows. It copies what it is given, so it keeps no read buffer alive.

use std::sync::Arc;

use super::reshape::is_constant;
use super::stack::{Nested, deeper};
use super::{Class, Column, Extent, Lists, Strings, Value, utf8};

#[derive(Default)]
pub struct Builder {
    rows: usize,
    /// How many rows there will be, if that is known.
    expected: usize,
    data: Data,
}

#[derive(Default)]
enum Data {
    #[default]
    Empty,
    Const(Value),
    Bool(Vec<bool>),
    Int(Vec<i64>),
    Double(Vec<f64>),
    Char(Vec<char>),
    Str(Vec<Extent>, Vec<u8>),
    Record(Class, Nested<Vec<Builder>>),
    Vectors(Vec<Builder>),
    /// With the variant that the lists go in.
    Lists(fn(Lists) -> Column, Vec<Extent>, Box<Builder>),
    Tables(fn(Lists) -> Column, Vec<Extent>, Box<Builder>),
    Boxed(Vec<Value>),
}

impl Builder {
    pub fn expecting(rows: usize) -> Builder {
        Builder { expected: rows, ..Builder::default() }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// As [`Column::bytes`] counts them.
    pub fn bytes(&self) -> usize {
        match &self.data {
            Data::Empty => 0,
            Data::Const(value) => value.bytes(),
            Data::Bool(_) => self.rows,
            Data::Char(_) => 4 * self.rows,
            Data::Int(_) | Data::Double(_) => 8 * self.rows,
            Data::Str(_, text) => 8 * self.rows + text.len(),
            Data::Record(_, fields) => deeper(|| fields.iter().map(Builder::bytes).sum()),
            Data::Vectors(positions) => positions.iter().map(Builder::bytes).sum(),
            Data::Lists(_, _, items) | Data::Tables(_, _, items) => 8 * self.rows + items.bytes(),
            Data::Boxed(values) => Value::bytes_of_all(values),
        }
    }

    pub fn push(&mut self, column: &Column) {
        match (&self.data, column.constant()) {
            _ if column.is_empty() => return,
            (Data::Empty, Some(value)) => self.data = Data::Const(value.clone()),
            (Data::Const(value), _) if is_constant(column, value) => {}
            (Data::Empty, None) => self.start(column),
            // What came so far is stored again, in a form that can hold this too.
            (Data::Const(value), _) if !Column::single(value.clone()).has_variant_of(column) => {
                self.restart(box_rows, column)
            }
            (Data::Const(_), _) => self.restart(Column::clone, column),
            (Data::Tables(..), _) if !matches!(column, Column::Set(_) | Column::Map(_)) => {
                self.restart(box_rows, column)
            }
            (Data::Boxed(_) | Data::Tables(..), _) => self.append(column),
            _ if !self.has_variant_of(column) => self.restart(box_rows, column),
            (Data::Vectors(own), _) if column.common_len() != Some(own.len()) => {
                self.restart(|vectors| Column::List(vectors.lists()), column)
            }
            _ => self.append(column),
        }
        self.rows += column.len();
    }

    /// Whether the rows so far, which are not boxed, are stored as those of `column` are.
    fn has_variant_of(&self, column: &Column) -> bool {
        match (&self.data, column) {
            (_, Column::Boxed(_) | Column::Const(Value::Any(_) | Value::Cell(_) | Value::Object(_), _)) => false,
            (Data::Record(..), _) => matches!(column, Column::Record(..) | Column::Const(Value::Record(..), _)),
            (Data::Lists(..) | Data::Vectors(_), _) => matches!(column.variant(), Column::List(_) | Column::Option(_)),
            _ => true,
        }
    }

    fn restart(&mut self, convert: fn(&Column) -> Column, column: &Column) {
        let (expected, earlier) = (self.expected, convert(&self.take()));
        self.expected = expected;
        self.start(&earlier);
        self.rows = earlier.len();
        self.append(column);
    }

    fn start(&mut self, column: &Column) {
        let (rows, first) = (self.expected.max(column.len()), column.len());
        // The first batch shows about how much text, or how many items, a row has.
        let in_all = |of_first: usize| {
            if rows == first { of_first } else { (of_first as f64 * rows as f64 / first as f64 * 1.05) as usize }
        };
        let items = || Box::new(Builder::expecting(in_all(column.lists().total_items()).min(64 * rows)));
        self.data = match column.variant() {
            _ if let Some(positions) = column.positions() => {
                Data::Vectors(positions.iter().map(|_| Builder::expecting(self.expected)).collect())
            }
            Column::Bool(_) => Data::Bool(Vec::with_capacity(rows)),
            Column::Int(_) => Data::Int(Vec::with_capacity(rows)),
            Column::Double(_) => Data::Double(Vec::with_capacity(rows)),
            Column::Char(_) => Data::Char(Vec::with_capacity(rows)),
            Column::Str(_) => Data::Str(
                Vec::with_capacity(rows),
                Vec::with_capacity(in_all(column.strings().total_bytes()).min(1024 * rows) + 32),
            ),
            Column::Record(class, fields) => {
                Data::Record(class, fields.iter().map(|_| Builder::expecting(self.expected)).collect())
            }
            Column::Option(_) => Data::Lists(Column::Option, Vec::with_capacity(rows), items()),
            Column::List(_) => Data::Lists(Column::List, Vec::with_capacity(rows), items()),
            Column::Set(_) => Data::Tables(Column::Set, Vec::with_capacity(rows), items()),
            Column::Map(_) => Data::Tables(Column::Map, Vec::with_capacity(rows), items()),
            Column::Const(..) | Column::Vectors(_) | Column::Boxed(_) => Data::Boxed(Vec::with_capacity(rows)),
        };
        self.append(column);
    }

    fn append(&mut self, column: &Column) {
        match &mut self.data {
            Data::Empty | Data::Const(_) => unreachable!("`push` has chosen a form"),
            Data::Bool(all) => all.extend_from_slice(&column.bools()),
            Data::Int(all) => all.extend_from_slice(&column.ints()),
            Data::Double(all) => all.extend_from_slice(&column.doubles()),
            Data::Char(all) => all.extend_from_slice(&column.chars()),
            Data::Str(extents, text) => {
                let strings = column.strings();
                Extent::pack_onto(extents, strings.extents.iter().map(|extent| extent.len()), 1);
                strings.copy_bytes(text, None);
            }
            Data::Record(_, fields) => {
                deeper(|| fields.iter_mut().enumerate().for_each(|(index, field)| field.push(&column.field(index))))
            }
            Data::Vectors(positions) => {
                positions.iter_mut().enumerate().for_each(|(index, position)| position.push(&column.item(index)))
            }
            Data::Lists(_, extents, items) | Data::Tables(_, extents, items) => {
                let lists = column.lists();
                let item_bytes = if lists.items.constant().is_some() { 1 } else { size_of::<u32>() };
                Extent::pack_onto(extents, lists.lengths(), item_bytes);
                items.push(&lists.flatten());
            }
            Data::Boxed(all) => all.extend(column.values()),
        }
    }

    /// Everything so far. The builder is then empty again.
    pub fn take(&mut self) -> Column {
        let Builder { rows, data, .. } = std::mem::take(self);
        match data {
            Data::Empty => Column::EMPTY,
            Data::Const(value) => Column::Const(value, rows),
            Data::Bool(all) => Column::Bool(all.into()),
            Data::Int(all) => Column::Int(all.into()),
            Data::Double(all) => Column::Double(all.into()),
            Data::Char(all) => Column::Char(all.into()),
            Data::Str(extents, text) => Column::Str(Strings {
                text: Arc::new(utf8(text).expect("whole characters were copied")),
                extents: extents.into(),
            }),
            Data::Record(class, mut fields) => {
                deeper(|| Column::record(class, fields.iter_mut().map(Builder::take), rows))
            }
            Data::Vectors(mut positions) => {
                Column::of_positions(positions.iter_mut().map(Builder::take).collect(), rows)
            }
            Data::Lists(variant, extents, mut items) | Data::Tables(variant, extents, mut items) => {
                variant(Lists::new(extents, items.take()))
            }
            Data::Boxed(all) => Column::Boxed(all.into()),
        }
    }
}

fn box_rows(column: &Column) -> Column {
    Column::Boxed(column.values().collect())
}
