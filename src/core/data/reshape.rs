//! Picking rows out of columns, and putting columns together.

use std::ops::Range;
use std::sync::Arc;

use super::byte_set::{self, ByteSet};
use super::{BATCH_ROWS, Buffer, Builder, Column, Extent, Lists, Strings, Value};

/// Applies one generic operation to whichever array holds a column's rows.
macro_rules! reshape {
    ($column:expr, $method:ident($rows:expr), $len:expr) => {
        match $column {
            Column::Const(value, _) => Column::Const(value.clone(), $len),
            Column::Bool(buffer) => Column::Bool(buffer.$method($rows)),
            Column::Int(buffer) => Column::Int(buffer.$method($rows)),
            Column::Double(buffer) => Column::Double(buffer.$method($rows)),
            Column::Char(buffer) => Column::Char(buffer.$method($rows)),
            Column::Boxed(buffer) => Column::Boxed(buffer.$method($rows)),
            Column::Str(strings) => Column::Str(strings.with_extents(strings.extents.$method($rows))),
            Column::Option(lists) => Column::Option(lists.with_extents(lists.extents.$method($rows))),
            Column::List(lists) => Column::List(lists.with_extents(lists.extents.$method($rows))),
            Column::Set(lists) => Column::Set(lists.with_extents(lists.extents.$method($rows))),
            Column::Map(lists) => Column::Map(lists.with_extents(lists.extents.$method($rows))),
            Column::Vectors(positions) => {
                Column::Vectors(positions.iter().map(|position| position.$method($rows)).collect())
            }
            Column::Record(class, fields) => {
                Column::Record(*class, fields.iter().map(|field| field.$method($rows)).collect())
            }
        }
    };
}

impl Column {
    pub fn slice(&self, rows: Range<usize>) -> Column {
        if rows == (0..self.len()) {
            return self.clone();
        }
        reshape!(self, slice(rows.clone()), rows.len())
    }

    /// These rows, in this order. Text and list items are shared, not copied.
    pub fn take(&self, rows: &[u32]) -> Column {
        reshape!(self, take(rows), rows.len())
    }

    /// [`Column::take`], for rows that need not be written down first.
    pub fn pick(&self, rows: impl ExactSizeIterator<Item = u32> + Clone) -> Column {
        reshape!(self, pick(rows.clone()), rows.len())
    }

    /// The rows at which `mask` equals `wanted`.
    pub fn rows_where(mask: &[bool], wanted: bool) -> Vec<u32> {
        const WORTH_MASKS: usize = 128;
        if mask.len() >= WORTH_MASKS {
            return byte_set::places(&ByteSet::of(&[wanted.into()]).masks(bytemuck::cast_slice(mask)), 0);
        }
        let (mut rows, mut count) = (vec![0; mask.len() + 1], 0);
        for (row, &flag) in mask.iter().enumerate() {
            rows[count] = row as u32;
            count += usize::from(flag == wanted);
        }
        rows.truncate(count);
        rows
    }

    pub fn filter(&self, mask: &Column) -> Column {
        let rows = Column::rows_where(&mask.bools(), true);
        if rows.len() == self.len() { self.clone() } else { self.take(&rows) }
    }

    /// Consecutive slices of at most `rows` rows.
    pub fn chunks(self, rows: usize) -> impl Iterator<Item = Column> {
        let len = self.len();
        (0..len).step_by(rows).map(move |start| self.slice(start..len.min(start + rows)))
    }

    pub fn batches(self) -> impl Iterator<Item = Column> {
        self.chunks(BATCH_ROWS)
    }

    /// Consecutive slices that are each small when copied, however wide the rows and whatever they share.
    pub fn portions(self) -> impl Iterator<Item = Column> {
        const PORTION_BYTES: usize = 4 << 20;
        let count = if self.constant().is_some() { 1 } else { self.bytes() / PORTION_BYTES + 1 };
        let rows = self.len().div_ceil(count).max(1);
        self.chunks(rows)
    }

    /// A copy that holds only its own rows, and so lets a read buffer go.
    pub fn compact(&self) -> Column {
        Column::concat(std::slice::from_ref(self))
    }

    /// The parts end to end, in a compact copy.
    pub fn concat(parts: &[Column]) -> Column {
        let mut whole = Builder::expecting(parts.iter().map(Column::len).sum());
        parts.iter().for_each(|part| whole.push(part));
        whole.take()
    }

    /// Something of the variant that this column has when it is not constant, nor by position.
    pub fn variant(&self) -> Column {
        let value = match self {
            Column::Const(value, _) => value,
            Column::Vectors(_) => return Column::List(Column::EMPTY.lists()),
            _ => return self.clone(),
        };
        match value {
            Value::Record(class, fields) => {
                Column::Record(*class, fields.iter().cloned().map(Column::single).collect())
            }
            Value::List(_) => Column::List(Column::EMPTY.lists()),
            Value::Str(_) => Column::Str(Column::EMPTY.strings()),
            Value::Option(_) => Column::Option(Column::EMPTY.lists()),
            _ => Column::unbox(&[value]),
        }
    }

    /// This column with some of its rows replaced.
    pub fn overwrite(&self, rows: &[u32], new: Column) -> Column {
        let all: Vec<u32> = (0..self.len() as u32).collect();
        Column::merge(self.len(), &[(&all, self.clone()), (rows, new)])
    }

    /// For each row, that of `then` or that of `otherwise`.
    pub fn select(mask: &[bool], then: &Column, otherwise: &Column) -> Column {
        let merge_by_mask = || {
            let (yes, no) = (Column::rows_where(mask, true), Column::rows_where(mask, false));
            Column::merge(mask.len(), &[(&yes, then.take(&yes)), (&no, otherwise.take(&no))])
        };
        match then.variant() {
            _ if then.constant().is_some_and(|value| is_constant(otherwise, value)) => then.clone(),
            _ if !then.has_variant_of(otherwise) => merge_by_mask(),
            Column::Bool(_) => Column::Bool(blend(mask, &then.bools(), &otherwise.bools())),
            Column::Int(_) => Column::Int(blend(mask, &then.ints(), &otherwise.ints())),
            Column::Double(_) => Column::Double(blend(mask, &then.doubles(), &otherwise.doubles())),
            Column::Record(class, fields) => {
                let field = |index| Column::select(mask, &then.field(index), &otherwise.field(index));
                Column::record(class, (0..fields.len()).map(field), mask.len())
            }
            _ => merge_by_mask(),
        }
    }

    /// Interleaves parts, each with the rows that it fills. A later part overwrites an earlier one.
    pub fn merge(len: usize, parts: &[(&[u32], Column)]) -> Column {
        let parts: Vec<_> = parts.iter().filter(|(rows, _)| !rows.is_empty()).cloned().collect();
        let Some((_, first)) = parts.first() else { return Column::EMPTY };
        match first.variant() {
            _ if first.constant().is_some_and(|value| parts.iter().all(|(_, part)| is_constant(part, value))) => {
                first.slice(0..len)
            }
            _ if let Some(variant) = table_variant(&parts) => variant(merge_lists(len, &parts)),
            _ if parts[1..].iter().any(|(_, part)| !part.has_variant_of(first)) => merge_by_copying(len, &parts),
            Column::Bool(_) => Column::Bool(scatter(len, &parts, Column::bools)),
            Column::Int(_) => Column::Int(scatter(len, &parts, Column::ints)),
            Column::Double(_) => Column::Double(scatter(len, &parts, Column::doubles)),
            Column::Record(class, fields) => {
                let field = |index| parts.iter().map(|(rows, part)| (*rows, part.field(index))).collect::<Vec<_>>();
                Column::record(class, (0..fields.len()).map(|index| Column::merge(len, &field(index))), len)
            }
            Column::Str(strings) if parts.iter().all(|(_, part)| Arc::ptr_eq(&part.strings().text, &strings.text)) => {
                Column::Str(strings.with_extents(scatter(len, &parts, |part| part.strings().extents)))
            }
            Column::Str(_) if parts.iter().any(|(_, part)| repeats_long_text(&part.strings())) => {
                Column::Str(merge_texts(len, &parts))
            }
            Column::Option(_) => Column::Option(merge_lists(len, &parts)),
            Column::List(_) => Column::List(merge_lists(len, &parts)),
            _ => merge_by_copying(len, &parts),
        }
    }
}

fn merge_by_copying(len: usize, parts: &[(&[u32], Column)]) -> Column {
    let mut sources = vec![0; len];
    parts.iter().flat_map(|(rows, _)| *rows).zip(0..).for_each(|(&row, source)| sources[row as usize] = source);
    Column::concat(&parts.iter().map(|(_, part)| part.clone()).collect::<Vec<_>>()).take(&sources)
}

pub(super) fn is_constant(column: &Column, value: &Value) -> bool {
    column.constant().is_some_and(|own| own.is_identical(value))
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn blend<T: Copy>(mask: &[bool], then: &[T], otherwise: &[T]) -> Buffer<T> {
    let mut blended = otherwise.to_vec();
    for ((slot, &flag), &item) in blended.iter_mut().zip(mask).zip(then) {
        *slot = std::hint::select_unpredictable(flag, item, *slot);
    }
    blended.into()
}

fn scatter<T: Copy + Default>(
    len: usize,
    parts: &[(&[u32], Column)],
    buffer: impl Fn(&Column) -> Buffer<T>,
) -> Buffer<T> {
    let mut all = vec![T::default(); len];
    for (rows, part) in parts {
        rows.iter().zip(buffer(part).iter()).for_each(|(&row, &item)| all[row as usize] = item);
    }
    all.into()
}

/// The variant of parts that are all sets, or all maps, kept as lists. An empty constant can join them.
fn table_variant(parts: &[(&[u32], Column)]) -> Option<fn(Lists) -> Column> {
    let mut variant = None::<fn(Lists) -> Column>;
    for (_, part) in parts {
        match part {
            Column::Set(_) => variant = Some(Column::Set),
            Column::Map(_) => variant = Some(Column::Map),
            Column::Const(Value::Set(set), _) if set.is_empty() && set.is_plain() => {}
            Column::Const(Value::Map(map), _) if map.is_empty() && map.is_plain() => {}
            _ => return None,
        }
    }
    variant
}

fn repeats_long_text(strings: &Strings) -> bool {
    strings.total_bytes() > strings.text.len() + (1 << 20)
}

/// Copies each part's whole text once, so that rows that shared a string still do.
fn merge_texts(len: usize, parts: &[(&[u32], Column)]) -> Strings {
    let (mut extents, mut text) = (vec![Extent::default(); len], String::new());
    for (rows, part) in parts {
        let strings = part.strings();
        super::memory_budget::reserve(text.len() + strings.text.len());
        place_extents(&mut extents, rows, &strings.extents, text.len() as u32);
        text.push_str(&strings.text);
    }
    Strings { text: Arc::new(text), extents: extents.into() }
}

fn place_extents(all: &mut [Extent], rows: &[u32], extents: &[Extent], offset: u32) {
    for (&row, extent) in rows.iter().zip(extents) {
        all[row as usize] = Extent { start: extent.start + offset, end: extent.end + offset };
    }
}

fn merge_lists(len: usize, parts: &[(&[u32], Column)]) -> Lists {
    let (mut extents, mut items, mut offset) = (vec![Extent::default(); len], Vec::new(), 0);
    for (rows, part) in parts {
        let lists = part.lists();
        // Items that no row uses are left behind; items that many rows share stay shared.
        let lists = if lists.total_items() < lists.items.len() { lists.with_items(lists.flatten()) } else { lists };
        place_extents(&mut extents, rows, &lists.extents, offset);
        offset += lists.items.len() as u32;
        items.extend((!lists.items.is_empty()).then(|| Column::clone(&lists.items)));
    }
    Lists::new(extents, if items.len() == 1 { items.remove(0) } else { Column::concat(&items) })
}
