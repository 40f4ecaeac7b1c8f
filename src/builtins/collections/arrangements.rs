//! Combinations, permutations and subsets, in Scala's order. Equal items count as the same item.

use super::items::{MAX_ITEMS, room, stored};
use crate::{Builtin, Host, Quirk, Run, declare, named, named_mut};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rdd_core::data::{Value, cancellation};
use rdd_core::errors::Result;

pub static BUILTINS: &[Builtin] = declare! {
    "C[A].combinations(n: Int): List[C[A]]", "Every different way to choose n items.",
        "List(1, 2, 3).combinations(2).toList" => "List(List(1, 2), List(1, 3), List(2, 3))",
        Run::rows(named!(|[this, n], _| Ok(Bag::of(stored(this)?).choices::<Value>(n.int())?.into())))
            .columns(super::columns::combinations::combinations).may_loop().with(Quirk::GivesIteratorInScala);
    "C[A].permutations: List[C[A]]", "Every different order of the items.",
        "List(1, 1, 2).permutations.toList" => "List(List(1, 1, 2), List(1, 2, 1), List(2, 1, 1))",
        Run::rows(permutations).may_loop().with(Quirk::GivesIteratorInScala);
};

/// Items with repeats: the different ones in first-seen order, and each item's place among those, sorted.
pub struct Bag {
    different: IndexSet<Value, RandomState>,
    ids: Vec<usize>,
}

impl Bag {
    pub fn of(items: impl IntoIterator<Item = Value>) -> Bag {
        let mut different = IndexSet::default();
        let mut ids: Vec<usize> = items.into_iter().map(|item| different.insert_full(item).0).collect();
        ids.sort_unstable();
        Bag { different, ids }
    }

    fn repeats(&self) -> impl Iterator<Item = usize> {
        self.ids.chunk_by(|a, b| a == b).map(<[usize]>::len)
    }

    /// Every way to choose `size` items, each collected into a `T`.
    pub fn choices<T: FromIterator<Value> + Into<Value>>(&self, size: i64) -> Result<Vec<Value>> {
        let Some(size) = usize::try_from(size).ok().filter(|&size| size <= self.ids.len()) else {
            return Ok(Vec::new());
        };
        room(self.count_choices(size).saturating_mul(size))?;
        let (mut places, mut all): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
        loop {
            cancellation::check()?;
            all.push(places.iter().map(|&place| self.different[self.ids[place]].clone()).collect::<T>().into());
            if !self.advance(&mut places) {
                return Ok(all);
            }
        }
    }

    /// Moves the last place that can move on to a different item, and puts the later places right after it.
    fn advance(&self, places: &mut [usize]) -> bool {
        for slot in (0..places.len()).rev() {
            let next = self.ids.partition_point(|&id| id <= self.ids[places[slot]]);
            if next + places.len() - slot <= self.ids.len() {
                places[slot..].iter_mut().zip(next..).for_each(|(place, new)| *place = new);
                return true;
            }
        }
        false
    }

    /// How many choices there are, or some number over the limit.
    fn count_choices(&self, size: usize) -> usize {
        // Choosing what to leave out is the same. Up to half of the items, a larger choice has no fewer ways.
        let size = size.min(self.ids.len() - size);
        let mut ways = vec![0; size + 1];
        ways[0] = 1;
        for repeats in self.repeats() {
            // The new `ways[n]` is the total of the old `ways[n - repeats..=n]`: a difference of running totals.
            (1..=size).for_each(|n| ways[n] += ways[n - 1]);
            (repeats + 1..=size).rev().for_each(|n| ways[n] -= ways[n - repeats - 1]);
            if ways.iter().any(|&count| count > MAX_ITEMS) {
                return usize::MAX;
            }
        }
        ways[size]
    }

    fn count_permutations(&self) -> f64 {
        let nth_repeat = self.repeats().flat_map(|repeats| 1..=repeats);
        nth_repeat.zip(1..).map(|(repeat, placed): (usize, usize)| placed as f64 / repeat as f64).product()
    }
}

fn permutations(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this] = named_mut(args);
    let mut bag = Bag::of(stored(this)?);
    room((bag.count_permutations() * bag.ids.len() as f64) as usize)?;
    let mut all = Vec::new();
    loop {
        cancellation::check()?;
        all.push(bag.ids.iter().map(|&id| bag.different[id].clone()).collect::<Value>());
        let Some(rise) = bag.ids.array_windows().rposition(|[left, right]| left < right) else { return Ok(all.into()) };
        bag.ids[rise + 1..].reverse();
        let next_greater = bag.ids[rise + 1..].partition_point(|&id| id <= bag.ids[rise]);
        bag.ids.swap(rise, rise + 1 + next_greater);
    }
}
