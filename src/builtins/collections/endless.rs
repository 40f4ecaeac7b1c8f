//! Endless sequences, such as `Iterator.from(1)`. Each is a recipe, which is followed afresh until a method has enough.

use std::ops::ControlFlow::{self, Break, Continue};

use super::items::{amount, apply, holds, room};
use crate::{Builtin, Host, Run, declare, named};
use rdd_core::data::{Value, cancellation};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub static BUILTINS: &[Builtin] = declare! {
    "static List.iterate[A](start: A)(f: A => A): Endless[A]", "`start`, `f` of that, `f` of that, and so on.",
        "Iterator.iterate(1)(_ * 2).take(4)" => "List(1, 2, 4, 8)",
        Run::rows(named!(|[start, f], _| Ok(recipe(start.take(), f.take())))).keeps_function().may_loop();
    "static List.from(start: Int, step: Int = 1): Endless[Int]", "The numbers from `start` on.",
        "Iterator.from(5).take(2)" => "List(5, 6)",
        Run::rows(named!(|[start, step], _| Ok(recipe(start.take(), step.take()))));
    "static List.continually[A](item: => A): Endless[A]", "An item that is computed again and again.",
        "Iterator.continually(0).take(2)" => "List(0, 0)",
        Run::rows(named!(|[item], _| Ok(recipe(item.take(), Value::Unit)))).keeps_function();
    "Endless[A].map(f: A => B): Endless[B]", "The result of `f` for each item.",
        "Iterator.from(1).map(_ * 3).take(2)" => "List(3, 6)", stage::<MAP>().may_loop();
    "Endless[A].filter(test: A => Boolean): Endless[A]", "The items that pass the test.",
        "Iterator.from(1).filter(_ % 2 == 0).take(2)" => "List(2, 4)", stage::<FILTER>().may_loop();
    "Endless[A].dropWhile(test: A => Boolean): Endless[A]", "The items from the first that fails the test.",
        "Iterator.from(1).dropWhile(_ < 9).head" => "9", stage::<DROP_WHILE>().may_loop();
    "Endless[A].drop(n: Int): Endless[A]", "All but the first `n` items.",
        "Iterator.from(1).drop(2).head" => "3", stage::<DROP>().may_loop();
    "Endless[A].zipWithIndex: Endless[(A, Int)]", "Each item with its place.",
        "Iterator.from(7).zipWithIndex.take(2)" => "List((7,0), (8,1))", stage::<NUMBER>().may_loop();
    "Endless[A].take(n: Int): List[A]", "The first `n` items.",
        "Iterator.from(1).take(3)" => "List(1, 2, 3)",
        Run::rows(named!(|[this, n], host| first(this, amount(n), host).map(Value::from))).may_loop();
    "Endless[A].takeWhile(test: A => Boolean): List[A]", "The items before the first that fails the test.",
        "Iterator.from(1).takeWhile(_ < 3)" => "List(1, 2)", Run::rows(take_while).may_loop();
    "Endless[A].zip(other: List[B]): List[(A, B)]", "As many items as the list has, each with the list's.",
        "Iterator.from(1).zip(List(7, 8))" => "List((1,7), (2,8))",
        Run::rows(named!(|[this, other], host| zip(this, other, Value::pair, host))).may_loop();
    "C[A].zip(other: Endless[B]): C[(A, B)]", "", "" => "",
        Run::rows(named!(|[this, other], host| zip(other, this, |b, a| Value::pair(a, b), host)));
    "Endless[A].head: A", "The first item.",
        "Iterator.from(1).head" => "1",
        Run::rows(named!(|[this], host| follow(this, host, |item, _| Ok(Break(item))))).may_loop();
    "Endless[A].apply(index: Int): A", "The item at a place, counting from 0.",
        "LazyList.from(1)(4)" => "5", Run::rows(at).may_loop();
    "Endless[A].find(test: A => Boolean): Option[A]", "The first item that passes the test.",
        "Iterator.from(1).find(n => n * n > 50)" => "Some(8)",
        Run::rows(|args, host| Ok(Value::some(search(args, host)?.1))).may_loop();
    "Endless[A].indexWhere(test: A => Boolean): Int", "The place of the first item that passes the test.",
        "Iterator.from(1).indexWhere(_ > 3)" => "3",
        Run::rows(|args, host| Ok(search(args, host)?.0.into())).may_loop();
};

const MAP: i64 = 0;
const FILTER: i64 = 1;
const DROP_WHILE: i64 = 2;
const DROP: i64 = 3;
const NUMBER: i64 = 4;

/// `next` is a function, a step to add, or `()` if `start` is a function that gives every item.
/// Each later field is a stage: its kind, and its argument.
fn recipe(start: Value, next: Value) -> Value {
    Value::opaque("<endless>", [start, next])
}

const fn stage<const KIND: i64>() -> Run {
    Run::rows(|args, _| {
        let stage = Value::pair(KIND.into(), args.get(1).cloned().unwrap_or_default());
        Ok(Value::opaque("<endless>", args[0].fields()[1..].iter().cloned().chain([stage])))
    })
    .keeps_function()
}

/// Hands over the items one by one, and computes none before it is needed.
fn follow<T>(
    endless: &Value,
    host: &mut dyn Host,
    mut visit: impl FnMut(Value, &mut dyn Host) -> Result<ControlFlow<T>>,
) -> Result<T> {
    let (mut state, next, stages) = (endless.field(1).clone(), endless.field(2), &endless.fields()[3..]);
    let mut counts = vec![0; stages.len()];
    loop {
        cancellation::check()?;
        let mut item = Some(if next.given().is_some() { state.clone() } else { host.call(&state, &mut [])? });
        for (stage, count) in stages.iter().zip(&mut counts) {
            item = item.map_or(Ok(None), |item| pass(stage, count, item, host))?;
        }
        if let Some(Break(result)) = item.map(|item| visit(item, host)).transpose()? {
            return Ok(result);
        }
        state = match next {
            Value::Unit => state,
            Value::Int(step) => state
                .int()
                .checked_add(*step)
                .ok_or_else(|| Error::new(message!("this count has passed the largest Int")))?
                .into(),
            function => apply(host, function, state)?,
        };
    }
}

/// `count` is how many items the stage has seen, or for `dropWhile` how many it has let through.
fn pass(stage: &Value, count: &mut i64, item: Value, host: &mut dyn Host) -> Result<Option<Value>> {
    let (argument, seen) = (stage.field(1), *count);
    let passed = match stage.field(0).int() {
        MAP => Some(apply(host, argument, item)?),
        FILTER => holds(host, argument, item.clone())?.then_some(item),
        DROP_WHILE if seen == 0 && holds(host, argument, item.clone())? => return Ok(None),
        DROP => (seen >= argument.int()).then_some(item),
        NUMBER => Some(Value::pair(item, seen.into())),
        _ => Some(item),
    };
    *count += 1;
    Ok(passed)
}

fn first(endless: &Value, count: usize, host: &mut dyn Host) -> Result<Vec<Value>> {
    let mut items = room(count).map(|()| Vec::new())?;
    if count > 0 {
        follow(endless, host, |item, _| {
            items.push(item);
            Ok(if items.len() == count { Break(()) } else { Continue(()) })
        })?;
    }
    Ok(items)
}

fn zip(endless: &Value, list: &Value, pair: fn(Value, Value) -> Value, host: &mut dyn Host) -> Result<Value> {
    let items = first(endless, list.list().len(), host)?;
    Ok(items.into_iter().zip(list.list().iter()).map(|(own, other)| pair(own, other)).collect())
}

fn take_while(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [this, test] = named(args);
    let mut items = Vec::new();
    follow(this, host, |item, host| {
        if !holds(host, test, item.clone())? {
            return Ok(Break(()));
        }
        items.push(item);
        room(items.len()).map(Continue)
    })?;
    Ok(items.into())
}

fn at(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [this, index] = named(args);
    let negative =
        |_| Error::thrown("IndexOutOfBoundsException", message!("there is no item at {index}", index = *index));
    let mut before = 0..usize::try_from(index.int()).map_err(negative)?;
    follow(this, host, |item, _| Ok(if before.next().is_some() { Continue(()) } else { Break(item) }))
}

fn search(args: &[Value], host: &mut dyn Host) -> Result<(usize, Value)> {
    let [this, test] = named(args);
    let mut seen = 0;
    follow(this, host, |item, host| {
        seen += 1;
        Ok(if holds(host, test, item.clone())? { Break((seen - 1, item)) } else { Continue(()) })
    })
}
