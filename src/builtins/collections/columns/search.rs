//! Looking for an item in every row's list.

use super::calls::{mapped, on_constant, on_items, shared_list};
use super::extents::narrowed;
use super::keys::Keys;
use super::lookups::as_keys;
use super::{Outcome, constant, lists, marked_counts, packed};
use crate::{ColumnHost, MAX_BATCH_ITEMS, Stop, flatten, named};
use rdd_core::data::keys::KeyTable;
use rdd_core::data::{Column, List, Lists};

/// Stands for a place when the search has found nothing. It lies past the end of any list.
const NOWHERE: usize = u32::MAX as usize;

/// A search tests this many items of a list before it looks whether it can stop.
const FIRST_WINDOW: usize = 16;

/// For each row, the place of the first item for which the test gives `wanted`.
///
/// It tests ever wider windows of the lists that are still undecided, so it does at most a few times the work of a
/// search that stops at once.
fn first_where(args: &[Column], wanted: bool, host: &mut dyn ColumnHost) -> Outcome<Vec<usize>> {
    let [this, test] = named(args);
    if let Some(list) = shared_list(this).filter(|list| list.len() <= FIRST_WINDOW) {
        return first_in_shared(list, args, wanted, host);
    }
    let lists = lists(this)?;
    let (mut places, mut from) = (vec![NOWHERE; lists.len()], 0);
    loop {
        let undecided = lists.lengths().zip(&places).filter(|&(len, &place)| place == NOWHERE && len > from).count();
        if undecided == 0 {
            return Ok(places);
        }
        let width = from.min(MAX_BATCH_ITEMS / undecided).max(FIRST_WINDOW);
        let windows = narrowed(&lists, |row, _| if places[row] == NOWHERE { (from, from + width) } else { (0, 0) });
        let results = windows.with_items(on_items(host, test, &windows, flatten(&windows)?)?);
        let flags = results.items.bools();
        for (place, extent) in places.iter_mut().zip(results.extents.iter()) {
            if let Some(offset) = flags[extent.range()].iter().position(|&flag| flag == wanted) {
                *place = from + offset;
            }
        }
        from += width;
    }
}

fn first_in_shared(list: &List, args: &[Column], wanted: bool, host: &mut dyn ColumnHost) -> Outcome<Vec<usize>> {
    let [this, test] = named(args);
    let mut places = vec![NOWHERE; this.len()];
    for (position, item) in list.iter().enumerate() {
        let flags = on_constant(host, test, item, places.len())?.bools();
        for (place, &flag) in places.iter_mut().zip(flags.iter()) {
            *place = if (flag == wanted) & (*place == NOWHERE) { position } else { *place };
        }
    }
    Ok(places)
}

fn found(places: &[usize], wanted: bool) -> Column {
    Column::Bool(places.iter().map(|&place| (place != NOWHERE) == wanted).collect())
}

fn indices(places: &[usize]) -> Column {
    Column::Int(places.iter().map(|&place| if place == NOWHERE { -1 } else { place as i64 }).collect())
}

/// Leaves a search that does not start at 0 to the row form.
fn from_start(from: &Column) -> Outcome<()> {
    constant(from)?.given().map_or(Ok(()), |_| Err(Stop::ByRows))
}

pub fn exists(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    Ok(found(&first_where(args, true, host)?, true))
}

pub fn forall(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    Ok(found(&first_where(args, false, host)?, false))
}

pub fn index_where(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [_, _, from] = named(args);
    from_start(from)?;
    Ok(indices(&first_where(args, true, host)?))
}

pub fn find(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let places = first_where(args, true, host)?;
    Ok(Column::Option(narrowed(&args[0].lists(), |row, _| (places[row], places[row] + 1))))
}

pub fn span(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let (places, lists) = (first_where(args, false, host)?, this.lists());
    let (front, back) = (narrowed(&lists, |row, _| (0, places[row])), narrowed(&lists, |row, len| (places[row], len)));
    Ok(Column::pair(Column::List(front), Column::List(back)))
}

pub fn count(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this, test] = named(args);
    let Some(list) = shared_list(this) else {
        let flags = mapped(this, test, host)?;
        return Ok(Column::Int(marked_counts(&flags, &flags.items.bools()).into_iter().map(|n| n as i64).collect()));
    };
    let mut counts = vec![0; this.len()];
    for item in list.iter() {
        let flags = on_constant(host, test, item, counts.len())?.bools();
        counts.iter_mut().zip(flags.iter()).for_each(|(count, &flag)| *count += i64::from(flag));
    }
    Ok(Column::Int(counts.into()))
}

pub fn contains(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    Ok(found(&first_equal(args)?, true))
}

pub fn index_of(args: &mut [Column], _: &mut dyn ColumnHost) -> Outcome {
    let [_, _, from] = named(args);
    from_start(from)?;
    Ok(indices(&first_equal(args)?))
}

fn first_equal(args: &[Column]) -> Outcome<Vec<usize>> {
    let [this, item] = named(args);
    match shared_list(this) {
        Some(list) if list.as_range().is_some() => Err(Stop::ByRows),
        Some(list) => Ok(look_up(list, item)),
        None => Ok(scan(&packed(this)?, &Keys::new(item))),
    }
}

/// One table for the batch spares every row a walk through the list.
fn look_up(list: &List, wanted: &Column) -> Vec<usize> {
    let mut table = KeyTable::new(usize::MAX, list.len());
    let places = table.assign(&as_keys(&list.column())).firsts;
    table
        .find(&as_keys(wanted))
        .into_iter()
        .map(|id| places.get(id as usize).map_or(NOWHERE, |&place| place as usize))
        .collect()
}

fn scan(lists: &Lists, wanted: &Keys) -> Vec<usize> {
    let items = Keys::new(&lists.items);
    let rows = lists.extents.iter().enumerate();
    match (&items, wanted) {
        (Keys::Doubles(items), Keys::Doubles(wanted))
            if lists.items.len() <= 16 * lists.len() && !wanted.iter().any(|x| x.is_nan()) =>
        {
            rows.map(|(row, extent)| first_place(&items[extent.range()], wanted[row])).collect()
        }
        _ => rows
            .map(|(row, extent)| extent.range().position(|item| items.at(item) == wanted.at(row)).unwrap_or(NOWHERE))
            .collect(),
    }
}

/// Looks at the whole of a short list, which is quicker than a branch that cannot be predicted.
fn first_place(items: &[f64], wanted: f64) -> usize {
    items
        .iter()
        .enumerate()
        .rfold(NOWHERE, |first, (place, &item)| std::hint::select_unpredictable(item == wanted, place, first))
}
