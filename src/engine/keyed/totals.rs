//! One running total for each key, stored by type, and the loops that fold a column into them.

use super::growing::Growing;
use super::merged::Merged;
use super::rows_by_id;
use rdd_builtins::Meaning;
use rdd_builtins::scalars::{max_of_doubles, min_of_doubles};
use rdd_core::data::keys::KeyTable;
use rdd_core::data::{Buffer, Builder, Class, Column, Lists, Value};
use rdd_eval::reducer::{Merge, Number, Part, part_of};

pub enum Totals {
    Int(Vec<i64>),
    Double(Vec<f64>),
    /// A record's fields, or with no class, the items of lists that all have one length.
    Parts(Option<Class>, Vec<Totals>),
    Growing(Growing),
    Merged(Merged),
    /// Maps of sums: the distinct (owner, key) pairs, each pair's sum, and how many maps there are.
    Maps(Number, Box<KeyTable>, Option<Box<Totals>>, usize),
    /// Totals that never change.
    Fixed(Builder),
    Boxed(Vec<Value>),
}

impl Totals {
    /// Empty totals like the example, to be merged in this way, or with none, to be replaced whole.
    pub fn new(example: &Value, merge: Option<&Merge>) -> Totals {
        match (example, merge) {
            (_, Some(Merge::Keep)) => Totals::Fixed(Builder::default()),
            (_, Some(merge @ (Merge::Append | Merge::Prepend | Merge::Union))) => {
                Totals::Growing(Growing::new(merge.clone()))
            }
            (_, Some(Merge::By(merging))) => Totals::Merged(Merged::new(*merging)),
            (_, Some(Merge::AddByKey(number))) => Totals::Maps(*number, Box::new(KeyTable::new(0, 0)), None, 0),
            (Value::Int(_), _) => Totals::Int(Vec::new()),
            (Value::Double(_), _) => Totals::Double(Vec::new()),
            (Value::List(items), Some(Merge::Parts(merges))) => Totals::Parts(
                None,
                items.iter().zip(merges).map(|(item, merge)| Totals::new(&item, Some(merge))).collect(),
            ),
            (Value::Record(class, fields), _) if !fields.is_empty() => {
                let merge = |at| if let Some(Merge::Parts(merges)) = merge { merges.get(at) } else { None };
                Totals::Parts(
                    Some(*class),
                    fields.iter().enumerate().map(|(at, field)| Totals::new(field, merge(at))).collect(),
                )
            }
            _ => Totals::Boxed(Vec::new()),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Totals::Int(totals) => 12 * totals.len(),
            Totals::Double(totals) => 12 * totals.len(),
            Totals::Parts(_, parts) => parts.iter().map(Totals::bytes).sum(),
            Totals::Growing(lists) => lists.bytes(),
            Totals::Merged(totals) => totals.bytes(),
            Totals::Maps(_, pairs, ..) => pairs.bytes() + 12 * pairs.len(),
            Totals::Fixed(totals) => 2 * totals.bytes(),
            Totals::Boxed(totals) => 2 * Value::bytes_of_all(totals),
        }
    }

    /// Starts the totals of new keys. With `refolded`, these values are about to be folded in again in that way, so
    /// the parts that would count them twice start from nothing.
    pub fn push(&mut self, new: &Column, refolded: Option<&Merge>) {
        match (&mut *self, refolded) {
            (Totals::Int(totals), Some(Merge::Add(_))) => totals.resize(totals.len() + new.len(), 0),
            (Totals::Double(totals), Some(Merge::Add(_))) => totals.resize(totals.len() + new.len(), -0.0),
            (Totals::Int(totals), _) => totals.extend_from_slice(&new.ints()),
            (Totals::Double(totals), _) => totals.extend_from_slice(&new.doubles()),
            (Totals::Parts(class, parts), _) => {
                let merge = |at| if let Some(Merge::Parts(merges)) = refolded { merges.get(at) } else { None };
                parts.iter_mut().enumerate().for_each(|(at, totals)| totals.push(&part(new, *class, at), merge(at)));
            }
            (Totals::Growing(Growing { len, .. }) | Totals::Maps(.., len), _) => {
                let ids = std::mem::replace(len, *len + new.len()) as u32..*len as u32;
                if refolded.is_none() {
                    self.grow(&ids.collect::<Vec<_>>(), new);
                }
            }
            (Totals::Merged(totals), _) => {
                let ids = totals.start(new);
                if refolded.is_none() {
                    totals.fold(&ids, new);
                }
            }
            (Totals::Fixed(totals), _) => totals.push(new),
            (Totals::Boxed(totals), _) => totals.extend(new.values()),
        }
    }

    fn grow(&mut self, ids: &[u32], collections: &Column) {
        let lists = collections.lists();
        lists.reserve_flattened();
        let Totals::Maps(number, pairs, sums, _) = self else {
            let Totals::Growing(growing) = self else { unreachable!("only collections grow") };
            return growing.add(ids, &lists);
        };
        let add = Merge::Add(*number);
        let owners = Column::Int(lists.owners().into_iter().map(|row| ids[row as usize].into()).collect());
        for batch in Column::pair(owners, lists.flatten()).batches() {
            let (assigned, amounts) =
                (pairs.assign(&Column::pair(batch.field(0), batch.field(1).field(0))), batch.field(1).field(1));
            let sums = sums.get_or_insert_with(|| Box::new(Totals::new(&amounts.get(0), Some(&add))));
            sums.push(&amounts.take(&assigned.firsts), Some(&add));
            sums.fold(&add, &assigned.ids, &amounts);
        }
    }

    /// The caller has seen to it that no sum of Ints can overflow: see [`greatest_int_added`].
    pub fn fold(&mut self, merge: &Merge, ids: &[u32], values: &Column) {
        match (&mut *self, merge) {
            (_, Merge::Keep) => {}
            (Totals::Parts(class, parts), Merge::Parts(merges)) => {
                let mut sums = Vec::new();
                for (at, (totals, merge)) in parts.iter_mut().zip(merges).enumerate() {
                    let is_sum = matches!((&*totals, merge), (Totals::Double(all), Merge::Add(_)) if all.len() > 1);
                    if !is_sum && *merge != Merge::Keep {
                        totals.fold(merge, ids, &part(values, *class, at));
                    } else if let (Totals::Double(totals), true) = (totals, is_sum) {
                        sums.push((&mut totals[..], part(values, *class, at).doubles()));
                    }
                }
                add_side_by_side(&mut sums, ids);
            }
            (_, Merge::Append | Merge::Prepend | Merge::Union | Merge::AddByKey(_)) => self.grow(ids, values),
            (_, Merge::Best { path, comparison, replace_if, .. }) => {
                self.keep_best(ids, values, path, *comparison, *replace_if)
            }
            (Totals::Merged(totals), _) => totals.fold(ids, values),
            (Totals::Int(totals), Merge::Add(_)) => add_ints(totals, ids, values),
            (Totals::Int(totals), Merge::Min(_)) => fold_by_id(totals, ids, &values.ints(), i64::min),
            (Totals::Int(totals), Merge::Max(_)) => fold_by_id(totals, ids, &values.ints(), i64::max),
            (Totals::Double(totals), Merge::Add(_)) => fold_by_id(totals, ids, &values.doubles(), |a, b| a + b),
            (Totals::Double(totals), Merge::Min(_)) => fold_by_id(totals, ids, &values.doubles(), min_of_doubles),
            (Totals::Double(totals), Merge::Max(_)) => fold_by_id(totals, ids, &values.doubles(), max_of_doubles),
            _ => unreachable!("the totals were made for this merge"),
        }
    }

    /// Finds the winning rows by the compared field alone, then copies those rows whole.
    fn keep_best(&mut self, ids: &[u32], values: &Column, path: &[usize], comparison: Meaning, replace_if: bool) {
        let compared = path.iter().fold(values.clone(), |record, &index| record.field(index));
        let rows = match path.iter().fold(&mut *self, |totals, &index| {
            if let Totals::Parts(_, parts) = totals { &mut parts[index] } else { totals }
        }) {
            Totals::Int(best) => winners(best, ids, &compared.ints(), comparison, replace_if),
            Totals::Double(best) => winners(best, ids, &compared.doubles(), comparison, replace_if),
            _ => unreachable!("only numbers are compared so"),
        };
        self.write(&rows.iter().map(|&row| ids[row as usize]).collect::<Vec<_>>(), &values.take(&rows));
    }

    fn write(&mut self, ids: &[u32], new: &Column) {
        match self {
            _ if ids.is_empty() => {}
            Totals::Int(totals) => fold_by_id(totals, ids, &new.ints(), |_, new| new),
            Totals::Double(totals) => fold_by_id(totals, ids, &new.doubles(), |_, new| new),
            Totals::Parts(class, parts) => {
                parts.iter_mut().enumerate().for_each(|(at, totals)| totals.write(ids, &part(new, *class, at)))
            }
            Totals::Boxed(totals) => ids.iter().zip(new.values()).for_each(|(&id, value)| totals[id as usize] = value),
            Totals::Growing(_) | Totals::Merged(_) | Totals::Maps(..) | Totals::Fixed(_) => {
                unreachable!("these are only folded into")
            }
        }
    }

    pub fn finish(self, len: usize) -> Column {
        match self {
            Totals::Int(totals) => Column::Int(totals.into()),
            Totals::Double(totals) => Column::Double(totals.into()),
            Totals::Parts(class, parts) => {
                let parts: Vec<Column> = parts.into_iter().map(|totals| totals.finish(len)).collect();
                class.map_or_else(
                    || Column::of_positions(parts.clone(), len),
                    |class| Column::record(class, parts.clone(), len),
                )
            }
            Totals::Growing(growing) => growing.finish(),
            Totals::Merged(totals) => totals.finish(),
            Totals::Maps(_, pairs, sums, _) => {
                let pairs = pairs.into_keys();
                let (order, extents) =
                    rows_by_id(&pairs.field(0).ints().iter().map(|&id| id as u32).collect::<Vec<_>>(), len);
                let entries = sums.map_or(Column::EMPTY, |sums| Column::pair(pairs.field(1), sums.finish(pairs.len())));
                Column::Map(Lists::new(extents, entries.take(&order))).with_tables_boxed()
            }
            Totals::Fixed(mut totals) => totals.take(),
            Totals::Boxed(totals) => Column::from_values(&totals),
        }
    }
}

/// A field of each record, or an item of each list.
fn part(column: &Column, class: Option<Class>, at: usize) -> Column {
    part_of(column.clone(), &if class.is_some() { Part::Field(at) } else { Part::Item(at) })
}

/// A value need not have the parts that are only kept.
fn changing_parts(merges: &[Merge]) -> impl Iterator<Item = (usize, &Merge)> {
    merges.iter().enumerate().filter(|(_, merge)| **merge != Merge::Keep)
}

/// No less than the size of any Int among these values that this merge adds up.
pub fn greatest_int_added(merge: &Merge, values: &Column) -> u64 {
    match (merge, values.variant()) {
        (Merge::Add(_), Column::Int(numbers)) => all_bits(&numbers),
        (Merge::AddByKey(number), _) => greatest_int_added(&Merge::Add(*number), &values.lists().items.field(1)),
        (Merge::Parts(merges), variant) => {
            let class = if let Column::Record(class, _) = variant { Some(class) } else { None };
            let each = changing_parts(merges).map(|(at, merge)| greatest_int_added(merge, &part(values, class, at)));
            each.max().unwrap_or(0)
        }
        _ => 0,
    }
}

/// The bits that are set in the size of any of the numbers. It is quicker to find than the greatest size.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn all_bits(numbers: &[i64]) -> u64 {
    numbers.iter().fold(0, |bits, number| bits | number.unsigned_abs())
}

#[inline]
fn fold_by_id<T: Copy>(totals: &mut [T], ids: &[u32], values: &[T], mut merge: impl FnMut(T, T) -> T) {
    if let [only] = totals {
        *only = values.iter().copied().fold(*only, merge);
        return;
    }
    for (&id, &value) in ids.iter().zip(values) {
        totals[id as usize] = merge(totals[id as usize], value);
    }
}

/// With few keys, each addition must wait for the one before. Meanwhile the processor can add to other totals.
fn add_side_by_side(sums: &mut [(&mut [f64], Buffer<f64>)], ids: &[u32]) {
    let (threes, rest) = sums.as_chunks_mut();
    for [(a, to_a), (b, to_b), (c, to_c)] in threes {
        for (((&id, to_a), to_b), to_c) in ids.iter().zip(&**to_a).zip(&**to_b).zip(&**to_c) {
            a[id as usize] += to_a;
            b[id as usize] += to_b;
            c[id as usize] += to_c;
        }
    }
    rest.iter_mut().for_each(|(totals, values)| fold_by_id(totals, ids, values, |a, b| a + b));
}

fn add_ints(totals: &mut [i64], ids: &[u32], values: &Column) {
    match values.constant() {
        Some(&Value::Int(value)) => ids.iter().for_each(|&id| totals[id as usize] += value),
        _ => fold_by_id(totals, ids, &values.ints(), |total, value| total + value),
    }
}

/// The rows that beat their key's best so far, which is kept up to date.
fn winners<T: Copy + PartialOrd>(
    best: &mut [T],
    ids: &[u32],
    values: &[T],
    comparison: Meaning,
    replace_if: bool,
) -> Vec<u32> {
    let if_less = matches!(comparison, Meaning::Less | Meaning::LessOrEqual);
    let if_equal = matches!(comparison, Meaning::LessOrEqual | Meaning::GreaterOrEqual);
    let (mut rows, mut count) = (vec![0; ids.len() + 1], 0);
    for ((&id, &new), row) in ids.iter().zip(values).zip(0..) {
        let old = best[id as usize];
        let wins = ((old < new) & if_less | (old == new) & if_equal | (old > new) & !if_less) == replace_if;
        best[id as usize] = std::hint::select_unpredictable(wins, new, old);
        rows[count] = row;
        count += usize::from(wins);
    }
    rows.truncate(count);
    rows
}
