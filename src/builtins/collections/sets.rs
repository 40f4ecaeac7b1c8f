//! Sets. They iterate in insertion order, and borrow their other methods from List.

use super::arrangements::Bag;
use super::columns::{lookups, tables};
use super::items::{IDENTITY, room, watched};
use crate::{Builtin, Host, Meaning, Quirk, Run, declare, looks, named, named_mut};
use rdd_core::data::{Set, Value};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub static BUILTINS: &[Builtin] = declare! {
    "Set[A](items: A*): Set[A]", "A set of these items.",
        "Set(1, 2, 1)" => "Set(1, 2)", FROM_LIST;
    "static Set.empty[A]: Set[A]", "The empty set.",
        "Set.empty[Int]" => "Set()", Run::rows(|_, _| Ok(Set::default().into()));
    "Set[A].toList: List[A]", "The items, in the order in which they were added.",
        "Set(2, 1).toList" => "List(2, 1)",
        looks!(|[this]| Ok(this.set().iter().cloned().collect())).columns(tables::to_list).sees_order();
    "Set[A].toSet: Set[A]", "The set itself.",
        "Set(1).toSet" => "Set(1)", IDENTITY;
    "Set[A].size: Int", "How many items there are.",
        "Set(1, 1).size" => "1", looks!(|[this]| Ok(this.set().len().into())).columns(tables::size);
    "Set[A].isEmpty: Boolean", "Whether there are no items.",
        "Set(1).isEmpty" => "false", looks!(|[this]| Ok(this.set().is_empty().into()));
    "Set[A].nonEmpty: Boolean", "Whether there is an item.",
        "Set(1).nonEmpty" => "true", looks!(|[this]| Ok((!this.set().is_empty()).into()));
    "Set[A].head: A", "The item that was added first.",
        "Set(2, 1).head" => "2", Run::rows(head).sees_order();
    "Set[A].headOption: Option[A]", "The item that was added first, or None.", "Set(2, 1).headOption" => "Some(2)",
        looks!(|[this]| Ok(this.set().iter().next().cloned().into())).sees_order();
    "Set[A].contains(item: A): Boolean", "Whether the set has this item.",
        "Set(1, 2).contains(2)" => "true", CONTAINS;
    "Set[A].apply(item: A): Boolean", "The same as `contains`. It is written `set(item)`.",
        "Set(1, 2)(3)" => "false", CONTAINS;
    "Set[A].+(item: A): Set[A]", "The set with this item.",
        "Set(1) + 2" => "Set(1, 2)", INCLUDE.with(Quirk::TakesWiderItem);
    "Set[A].incl(item: A): Set[A]", "The same as `+`.",
        "Set(1).incl(1)" => "Set(1)", INCLUDE;
    "Set[A].-(item: A): Set[A]", "The set without this item.",
        "Set(1, 2) - 1" => "Set(2)", EXCLUDE;
    "Set[A].excl(item: A): Set[A]", "The same as `-`.",
        "Set(1, 2).excl(3)" => "Set(1, 2)", EXCLUDE;
    "Set[A].++(other: Set[A]): Set[A]", "The items of both sets.",
        "Set(1) ++ Set(1, 2)" => "Set(1, 2)", UNION;
    "Set[A].++(items: List[A]): Set[A]", "The set with all these items.",
        "Set(1) ++ List(2, 2)" => "Set(1, 2)", UNION;
    "Set[A].union(other: Set[A]): Set[A]", "The items of both sets.",
        "Set(1) union Set(2)" => "Set(1, 2)", UNION;
    "Set[A].|(other: Set[A]): Set[A]", "", "" => "", UNION;
    "Set[A].--(other: Set[A]): Set[A]", "The items that the other set lacks.",
        "Set(1, 2) -- Set(1)" => "Set(2)", DIFF;
    "Set[A].--(items: List[A]): Set[A]", "The set without any of these items.",
        "Set(1, 2) -- List(2, 3)" => "Set(1)", DIFF;
    "Set[A].diff(other: Set[A]): Set[A]", "The items that the other set lacks.",
        "Set(1, 2) diff Set(2)" => "Set(1)", DIFF;
    "Set[A].&(other: Set[A]): Set[A]", "The items that are in both sets.",
        "Set(1, 2) & Set(2, 3)" => "Set(2)", INTERSECT;
    "Set[A].intersect(other: Set[A]): Set[A]", "The items that are in both sets.",
        "Set(1, 2) intersect Set(1)" => "Set(1)", INTERSECT;
    "Set[A].subsetOf(other: Set[A]): Boolean", "Whether the other set has all these items.",
        "Set(1).subsetOf(Set(1, 2))" => "true",
        looks!(|[this, other]| Ok(this.set().is_subset(other.set()).into()));
    "Set[A].subsets(size: Int = _): List[Set[A]]", "Every subset of this size, or every subset from the smallest up.",
        "Set(1, 2).subsets().toList" => "List(Set(), Set(1), Set(2), Set(1, 2))", Run::rows(subsets).may_loop().sees_order().with(Quirk::GivesIteratorInScala);
};

pub const FROM_LIST: Run = Run::rows(named!(|[items], _| as_set(items).map(Value::Set))).columns(tables::to_set);
const CONTAINS: Run = looks!(|[this, item]| Ok(this.set().contains(item).into())).columns(lookups::contains);
const INCLUDE: Run = Run::rows(include).columns(tables::include).meaning(Meaning::Include);
const EXCLUDE: Run = Run::rows(exclude).meaning(Meaning::Grow);
const UNION: Run = Run::rows(union).columns(tables::union).meaning(Meaning::Union);
const DIFF: Run = Run::rows(diff).columns(|args, host| tables::overlap(args, false, host)).with(Quirk::DerivesTable);
const INTERSECT: Run =
    Run::rows(intersect).columns(|args, host| tables::overlap(args, true, host)).with(Quirk::DerivesTable);

/// A set as it is, or the different items of a list.
pub fn as_set(items: &Value) -> Result<Set> {
    if let Value::Set(set) = items {
        return Ok(set.clone());
    }
    room(items.list().len())?;
    watched(items.list()).collect()
}

fn writable(set: &mut Value) -> &mut Set {
    match set {
        Value::Set(set) => set,
        other => other.mistyped("Set"),
    }
}

fn head(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this] = named(args);
    this.set()
        .iter()
        .next()
        .cloned()
        .ok_or_else(|| Error::thrown("NoSuchElementException", message!("head of empty set")))
}

fn include(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, item] = named_mut(args);
    let mut set = this.take();
    if !set.set().contains(item) {
        writable(&mut set).insert(item.take());
    }
    Ok(set)
}

fn exclude(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, item] = named_mut(args);
    writable(this).remove(item);
    Ok(this.take())
}

fn union(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, other] = named_mut(args);
    let more = as_set(other)?;
    writable(this).extend(more.iter().cloned());
    Ok(this.take())
}

fn diff(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, other] = named_mut(args);
    writable(this).remove_all(&as_set(other)?);
    Ok(this.take())
}

/// Goes through the smaller set, and keeps the receiver's order.
fn intersect(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, other] = named(args);
    let (set, other) = (this.set(), other.set());
    if set.len() <= other.len() {
        return Ok(set.iter().filter(|item| other.contains(item)).cloned().collect::<Set>().into());
    }
    let mut shared: Vec<_> = other.iter().filter_map(|item| Some((set.rank_of(item)?, item))).collect();
    shared.sort_unstable_by_key(|(rank, _)| *rank);
    Ok(shared.into_iter().map(|(_, item)| item.clone()).collect::<Set>().into())
}

fn subsets(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this, size_given] = named(args);
    let (len, bag) = (this.set().len(), Bag::of(this.set().iter().cloned()));
    if let Some(size) = size_given.given() {
        return bag.choices::<Set>(size.int()).map(Value::from);
    }
    room(2_usize.saturating_pow(len as u32).saturating_mul(len) / 2)?;
    let by_size = (0..=len as i64).map(|size| bag.choices::<Set>(size)).collect::<Result<Vec<_>>>()?;
    Ok(by_size.into_iter().flatten().collect())
}
