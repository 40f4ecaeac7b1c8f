//! List methods that programs seldom use. They have no column form.

use super::items::{IDENTITY, apply, gather, holds, room, watched};
use crate::{Builtin, Host, Meaning, Run, declare, looks, named, named_mut};
use rdd_core::data::Value;
use rdd_core::errors::Result;

const SIZE: Run = looks!(|[this]| Ok(this.list().len().into()));
const COMPARE_SIZE: Run = looks!(|[this, size]| Ok(((this.list().len() as i64).cmp(&size.int()) as i64).into()));

pub static BUILTINS: &[Builtin] = declare! {
    "C[A].lengthCompare(size: Int): Int", "-1, 0 or 1, as there are fewer items than that, as many, or more.",
        "List(7, 8).lengthCompare(1)" => "1", COMPARE_SIZE;
    "C[A].sizeCompare(size: Int): Int", "", "" => "", COMPARE_SIZE;
    "C[A].sizeIs: Int", "", "" => "", SIZE;
    "C[A].lengthIs: Int", "", "" => "", SIZE;
    "List[A].asScala: List[A]", "", "" => "", IDENTITY;
    "List[A].toStream: List[A]", "", "" => "", IDENTITY;
    "List[A].lazyZip(other: List[B]): List[(A, B)]", "The same as `zip`.",
        "List(1, 2).lazyZip(List(3, 4)).map(_ * _)" => "List(3, 8)",
        looks!(|[this, other]| zip(this, other)).meaning(Meaning::Zip);
    "(List[A], List[B]).zipped: List[(A, B)]", "The same as `zip`, for a pair of lists.",
        "(List(1, 2), List(3, 4)).zipped.map(_ + _)" => "List(4, 6)",
        looks!(|[this]| zip(this.field(0), this.field(1)));
    "C[A].segmentLength(test: A => Boolean): Int", "How many items at the start pass the test.",
        "List(1, 2, 9, 1).segmentLength(_ < 5)" => "2", Run::rows(segment_length);
    "C[A].prefixLength(test: A => Boolean): Int", "", "" => "", Run::rows(segment_length);
    "C[A].tapEach(f: A => Unit): C[A]", "Calls `f` on each item, and gives the items.",
        "var n = 0; List(1, 2).tapEach(n += _).size + n" => "5",
        Run::rows(named!(|[this, f], host| gather(this.list().iter().map(|item| apply(host, f, item.clone()).map(|_| item)))));
    "static List.unfold[A, S](start: S)(next: S => Option[(A, S)]): List[A]",
        "The items that `next` gives, each with the state for the next call, until it gives None.",
        "List.unfold(9)(n => if (n > 0) Some((n % 2, n / 2)) else None)" => "List(1, 0, 0, 1)", Run::rows(unfold);
};

fn zip(first: &Value, second: &Value) -> Result<Value> {
    gather(watched(first.list()).zip(second.list().iter()).map(|(a, b)| Ok(Value::pair(a?, b))))
}

fn segment_length(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [this, test] = named(args);
    for (index, item) in this.list().iter().enumerate() {
        if !holds(host, test, item)? {
            return Ok(index.into());
        }
    }
    Ok(this.list().len().into())
}

fn unfold(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [start, next_given] = named_mut(args);
    let (mut items, mut state) = (Vec::new(), start.take());
    while let Some(next) = apply(host, next_given, state)?.option() {
        room(items.len() + 1)?;
        items.push(next.field(0).clone());
        state = next.field(1).clone();
    }
    Ok(items.into())
}
