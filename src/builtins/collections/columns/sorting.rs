//! Sorting every row's list, and finding its least or greatest item.

use multiversion::multiversion;

use super::super::Order;
use super::calls::{on_constant, on_items, shared_list};
use super::keys::Keys;
use super::{Outcome, constant, packed, require_items};
use crate::{ColumnHost, MAX_BATCH_ITEMS, Stop, named};
use rdd_core::data::{Column, Extent, List, Lists, double_rank};

/// What `(list, ordering)` or `(list, key function, ordering)` asks for.
struct Ranking {
    /// Applied in turn, they make an item into its key.
    functions: Vec<Column>,
    descending: bool,
}

impl Ranking {
    fn new(args: &[Column], reversed: bool) -> Outcome<Ranking> {
        let (ordering, key) = (&args[args.len() - 1], &args[1..args.len() - 1]);
        let order = Order::of(constant(ordering)?);
        if order.less_than.is_some() {
            return Err(Stop::ByRows);
        }
        let further = order.keys.into_iter().map(|function| Column::Const(function, ordering.len()));
        Ok(Ranking { functions: key.iter().cloned().chain(further).collect(), descending: order.reversed != reversed })
    }

    /// The key of each item of packed lists.
    fn keys(&self, lists: &Lists, host: &mut dyn ColumnHost) -> Outcome<Keys> {
        let items = Column::clone(&lists.items);
        let keys = self.functions.iter().try_fold(items, |keys, function| on_items(host, function, lists, keys))?;
        Ok(Keys::new(&keys))
    }

    /// All ones if descending: flipping a number's bits reverses its order, and cannot overflow.
    fn flip(&self) -> i64 {
        -i64::from(self.descending)
    }

    /// Numbers that rise in the wanted order, if the keys are numbers or tuples of them.
    fn ranks(&self, keys: &Keys) -> Option<Vec<i64>> {
        let flip = self.flip();
        Some(rising_ranks(keys)?.into_iter().map(|rank| rank ^ flip).collect())
    }

    fn directed(&self, order: std::cmp::Ordering) -> std::cmp::Ordering {
        if self.descending { order.reverse() } else { order }
    }
}

fn rising_ranks(keys: &Keys) -> Option<Vec<i64>> {
    match keys {
        Keys::Ints(numbers) => Some(numbers.to_vec()),
        Keys::Doubles(numbers) => Some(numbers.iter().map(|&number| double_rank(number)).collect()),
        Keys::Fields(fields) => packed_ranks(fields),
        _ => None,
    }
}

/// One rank for a tuple of numbers, if the bits in which each field varies fit in a word together.
/// It gains 2.5 times on sorting groups by a pair.
fn packed_ranks(fields: &[Keys]) -> Option<Vec<i64>> {
    let (mut packed, mut free_bits) = (None, i64::BITS - 1);
    for field in fields {
        let ranks = rising_ranks(field)?;
        let width = append_bits(packed.get_or_insert_with(|| vec![0; ranks.len()]), &ranks);
        free_bits = free_bits.checked_sub(width)?;
    }
    packed
}

/// Shifts into each word the bits in which its rank differs from the least. Returns how many there are.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn append_bits(words: &mut [i64], ranks: &[i64]) -> u32 {
    let least = ranks.iter().fold(i64::MAX, |least, &rank| least.min(rank));
    let varying = ranks.iter().fold(0, |bits, rank| bits | rank.wrapping_sub(least).cast_unsigned());
    let shift = varying.trailing_zeros() % u64::BITS;
    let width = u64::BITS - (varying >> shift).leading_zeros();
    for (word, rank) in words.iter_mut().zip(ranks) {
        *word = word.wrapping_shl(width) | (rank.wrapping_sub(least).cast_unsigned() >> shift).cast_signed();
    }
    width
}

fn sort_runs<T>(lists: &Lists, mut items: Vec<T>, mut sort: impl FnMut(&mut [T])) -> Vec<T> {
    lists.extents.iter().for_each(|extent| sort(&mut items[extent.range()]));
    items
}

pub(super) fn places(lists: &Lists) -> Vec<u32> {
    (0..lists.items.len() as u32).collect()
}

/// `sorted` and `sortBy`.
pub fn sort(args: &mut [Column], host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let (ranking, lists) = (Ranking::new(args, false)?, packed(this)?);
    let keys = ranking.keys(&lists, host)?;
    let are_plain = ranking.functions.is_empty() && !matches!(keys, Keys::Fields(_));
    let items = match ranking.ranks(&keys) {
        // Long runs of plain numbers are sorted themselves, since nobody can tell equal ones apart.
        Some(ranks) if are_plain && ranks.len() > SHORT_RUN * lists.len() => {
            let ranks = sort_runs(&lists, ranks, <[i64]>::sort_unstable).into_iter().map(|rank| rank ^ ranking.flip());
            match keys {
                Keys::Ints(_) => Column::Int(ranks.collect()),
                _ => Column::Double(ranks.map(double_of_rank).collect()),
            }
        }
        Some(ranks) => lists.items.take(&rising_order(&ranks, &lists.extents)),
        None => {
            let compare = |&a: &u32, &b: &u32| ranking.directed(keys.at(a as usize).compare(keys.at(b as usize)));
            lists.items.take(&sort_runs(&lists, places(&lists), |run| run.sort_by(compare)))
        }
    };
    Ok(Column::List(Lists::new(lists.extents, items)))
}

/// Up to this length a run is sorted by counting, which has no branch to mispredict: about twice as fast at ten items.
const SHORT_RUN: usize = 16;

/// The places of the ranks, sorted stably within each run.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2", "x86_64+sse4.2"))]
fn rising_order(ranks: &[i64], runs: &[Extent]) -> Vec<u32> {
    let (mut order, mut tagged) = (vec![0; ranks.len()], Vec::new());
    for run in runs {
        let (own, sorted) = (&ranks[run.range()], &mut order[run.range()]);
        match ranks[run.start as usize..].first_chunk() {
            Some(window) if own.len() <= SHORT_RUN => order_by_counting(own, window, run.start, sorted),
            _ => {
                // With its place in the low bits, an item keeps its order among equals, and one comparison decides.
                tagged.extend(
                    own.iter().zip(run.start..).map(|(&rank, place)| i128::from(rank) << 32 | i128::from(place)),
                );
                tagged.sort_unstable();
                sorted.iter_mut().zip(tagged.drain(..)).for_each(|(place, tagged)| *place = tagged as u32);
            }
        }
    }
    order
}

/// An item goes after all that are less, and after the equal ones before it. `window` is the run and whatever follows
/// it, so that the inner loop has a fixed width.
#[inline(always)]
fn order_by_counting(run: &[i64], window: &[i64; SHORT_RUN], start: u32, sorted: &mut [u32]) {
    let (mut less, mut equal) = ([0_usize; SHORT_RUN], [0_u8; SHORT_RUN]);
    for rank in run {
        less.iter_mut().zip(window).for_each(|(count, other)| *count += usize::from(rank < other));
    }
    for (&less, place) in less[..run.len()].iter().zip(start..) {
        sorted[less + usize::from(equal[less])] = place;
        equal[less] += 1;
    }
}

/// Undoes [`double_rank`].
fn double_of_rank(rank: i64) -> f64 {
    f64::from_bits(rank as u64 ^ ((rank >> 63) as u64 >> 1))
}

/// `min`, `max`, `minBy` and `maxBy`.
pub fn best(args: &[Column], greatest: bool, host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let ranking = Ranking::new(args, greatest)?;
    if let (Some(list), [function]) = (shared_list(this), &ranking.functions[..]) {
        let items = super::lists(this)?.items;
        return Ok(items.take(&best_of_shared(list, this.len(), function, &ranking, host)?));
    }
    let lists = packed(this)?;
    require_items(&lists)?;
    best_of_each(&lists, &ranking, host)
}

pub fn best_option(args: &[Column], greatest: bool, host: &mut dyn ColumnHost) -> Outcome {
    let [this] = named(args);
    let (ranking, lists) = (Ranking::new(args, greatest)?, packed(this)?);
    Ok(Column::Option(Lists::packed(lists.lengths().map(|len| len.min(1)), best_of_each(&lists, &ranking, host)?)))
}

/// The first item with the best key, from each list that is not empty.
fn best_of_each(lists: &Lists, ranking: &Ranking, host: &mut dyn ColumnHost) -> Outcome {
    let keys = ranking.keys(lists, host)?;
    let runs = lists.extents.iter().filter(|extent| !extent.is_empty());
    let places: Vec<u32> = match ranking.ranks(&keys) {
        Some(ranks) => runs.map(|run| run.start + place_of_least(&ranks[run.range()])).collect(),
        None => {
            let compare = |&a: &u32, &b: &u32| ranking.directed(keys.at(a as usize).compare(keys.at(b as usize)));
            // A tuple's first field nearly always settles it.
            let leading = if let Keys::Fields(fields) = &keys {
                fields.first().and_then(|first| ranking.ranks(first))
            } else {
                None
            };
            let untied = |run: &Extent| {
                let ranks = &leading.as_ref()?[run.range()];
                let place = place_of_least(ranks);
                (ranks.iter().filter(|&&rank| rank == ranks[place as usize]).count() == 1).then_some(run.start + place)
            };
            runs.filter_map(|run| untied(run).or_else(|| (run.start..run.end).min_by(compare))).collect()
        }
    };
    Ok(lists.items.take(&places))
}

#[inline]
fn place_of_least(ranks: &[i64]) -> u32 {
    let (mut least, mut place) = (i64::MAX, 0);
    for (&rank, index) in ranks.iter().zip(0..) {
        place = std::hint::select_unpredictable(rank < least, index, place);
        least = least.min(rank);
    }
    place
}

/// Position by position, keeping each row's best so far. This is the search for the nearest centre in k-means.
fn best_of_shared(
    list: &List,
    rows: usize,
    function: &Column,
    ranking: &Ranking,
    host: &mut dyn ColumnHost,
) -> Outcome<Vec<u32>> {
    let (mut least, mut places, mut earlier) = (vec![i64::MAX; rows], vec![0; rows], Vec::<Keys>::new());
    let flip = ranking.flip();
    for (item, position) in list.iter().zip(0..) {
        match Keys::new(&on_constant(host, function, item, rows)?) {
            Keys::Ints(keys) => keep_least(&mut least, &mut places, &keys, position, |key| key ^ flip),
            Keys::Doubles(keys) => keep_least(&mut least, &mut places, &keys, position, |key| double_rank(key) ^ flip),
            _ if list.len() * rows > MAX_BATCH_ITEMS => return Err(Stop::TooLarge),
            keys => {
                earlier.push(keys);
                for (row, place) in places.iter_mut().enumerate() {
                    let order = earlier[position as usize].at(row).compare(earlier[*place as usize].at(row));
                    *place = if ranking.directed(order).is_lt() { position } else { *place };
                }
            }
        }
    }
    Ok(places)
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2", "x86_64+sse4.2"))]
fn keep_least<T: Copy, F: Fn(T) -> i64>(least: &mut [i64], places: &mut [u32], keys: &[T], position: u32, rank: F) {
    for ((least, place), &key) in least.iter_mut().zip(places).zip(keys) {
        let rank = rank(key);
        // Positions only rise, so `max` keeps the latest that was better. It needs no branch and no masked store.
        *place = (*place).max(position * u32::from(rank < *least));
        *least = rank.min(*least);
    }
}
