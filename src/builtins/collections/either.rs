//! `Either`: a value of one of two types. By custom, the right one is the result and the left one says what went wrong.

use super::items::apply;
use crate::scalars::field;
use crate::{Builtin, Host, Run, declare, looks, named};
use rdd_core::data::sum::EITHER;
use rdd_core::data::{Class, Value};
use rdd_core::errors::Result;

pub static BUILTINS: &[Builtin] = declare! {
    "Left[A, B](x: A): Either[A, B]", "A value of the first type.",
        r#"Left("bad")"# => "Left(bad)", Run::rows(named!(|[x], _| Ok(left(x.take()))));
    "Right[A, B](x: B): Either[A, B]", "A value of the second type.",
        "Right(1)" => "Right(1)", Run::rows(named!(|[x], _| Ok(right(x.take()))));
    "static Either.cond(test: Boolean, right: => B, left: => A): Either[A, B]", "Right if the test holds, or else Left.",
        r#"Either.cond(1 > 2, 1, "no")"# => "Left(no)",
        Run::rows(named!(|[test, right_given, left_given], host| if test.bool() { host.call(right_given, &mut []).map(right) } else { host.call(left_given, &mut []).map(left) }));
    "Either[A, B].isLeft: Boolean", "Whether it is a Left.",
        "Left(1).isLeft" => "true", looks!(|[this]| Ok(content(this).is_err().into()));
    "Either[A, B].isRight: Boolean", "Whether it is a Right.",
        "Left(1).isRight" => "false", looks!(|[this]| Ok(content(this).is_ok().into()));
    "Either[A, B].toOption: Option[B]", "The right value, or None.",
        "Right(1).toOption" => "Some(1)", field::<1>();
    "Either[A, B].right: Option[B]", "The same as `toOption`.", "Right(1).right.get" => "1", field::<1>();
    "Either[A, B].left: Option[A]", "The left value, or None.", "Left(1).left.get" => "1", field::<0>();
    "Option[A].toOption: Option[A]", "", "" => "", super::items::IDENTITY;
    "Either[A, B].toSeq: List[B]", "A list of the right value, or the empty list.",
        "Right(1).toSeq" => "List(1)", looks!(|[this]| Ok(content(this).into_iter().collect()));
    "Either[A, B].swap: Either[B, A]", "Left for Right, and Right for Left.",
        "Right(1).swap" => "Left(1)", looks!(|[this]| Ok(content(this).map_or_else(right, left)));
    "Either[A, A].merge: A", "The value, whichever side it is on.",
        "Right[Int, Int](1).merge" => "1",
        looks!(|[this]| Ok(content(this).unwrap_or_else(|value| value)));
    "Either[A, B].getOrElse(default: => B): B", "The right value, or else the default.",
        "Left(1).getOrElse(2)" => "2",
        Run::rows(named!(|[this, default], host| content(this).or_else(|_| host.call(default, &mut []))));
    "Either[A, B].map(f: B => D): Either[A, D]", "Changes a right value.",
        "Right(1).map(_ + 1)" => "Right(2)",
        Run::rows(|args, host| on_right(args, |value| apply(host, &args[1], value).map(right)));
    "Either[A, B].flatMap(f: B => Either[A, D]): Either[A, D]", "The Either that `f` gives for a right value.",
        "Right(1).flatMap(n => Left(n))" => "Left(1)",
        Run::rows(|args, host| on_right(args, |value| apply(host, &args[1], value)));
    "Either[A, B].foreach(f: B => Unit): Unit", "Calls `f` on a right value.",
        "var n = 0; Right(2).foreach(x => n = x); n" => "2",
        Run::rows(|args, host| on_right(args, |value| apply(host, &args[1], value)).map(|_| Value::Unit));
    "Either[A, B].exists(test: B => Boolean): Boolean", "Whether it is a Right whose value passes the test.",
        "Right(1).exists(_ > 0)" => "true",
        Run::rows(named!(|[this, test], host| content(this).map_or(Ok(false.into()), |value| apply(host, test, value))));
    "Either[A, B].fold[D](ifLeft: A => D, ifRight: B => D): D", "The result of one function or the other.",
        "Right[String, Int](1).fold(_.length, _ + 1)" => "2", Run::rows(fold);
    "Option[A].toRight(left: => B): Either[B, A]", "The value as a Right, or else this Left.",
        r#"Some(1).toRight("none")"# => "Right(1)",
        Run::rows(named!(|[this, left_given], host| this.option().map_or_else(|| host.call(left_given, &mut []).map(left), |value| Ok(right(value.clone())))));
    "Try[A].toEither: Either[Throwable, A]", "The result as a Right, or the failure as a Left.",
        "Try(1).toEither" => "Right(1)",
        looks!(|[this]| Ok(Value::record(Class::EITHER, [this.field(1).clone(), this.field(0).clone()])));
    "C[A].partitionMap(f: A => Either[B, D]): (C[B], C[D])", "The left results, and the right ones.",
        "List(1, 2).partitionMap(n => if (n > 1) Right(n) else Left(n))" => "(List(1),List(2))",
        Run::rows(partition_map);
};

fn left(value: Value) -> Value {
    EITHER.value(0, value)
}

fn right(value: Value) -> Value {
    EITHER.value(1, value)
}

/// The right value, or else the left.
fn content(either: &Value) -> Result<Value, Value> {
    let side = |index| either.field(index).option().cloned();
    side(1).ok_or_else(|| side(0).expect("an Either has one side"))
}

fn on_right(args: &[Value], next: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
    let [this] = named(args);
    content(this).map_or_else(|_| Ok(this.clone()), next)
}

fn fold(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [this, if_left, if_right] = named(args);
    match content(this) {
        Err(value) => apply(host, if_left, value),
        Ok(value) => apply(host, if_right, value),
    }
}

fn partition_map(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [this, f] = named(args);
    let (mut lefts, mut rights) = (Vec::new(), Vec::new());
    for item in this.list().iter() {
        content(&apply(host, f, item)?).map_or_else(|value| lefts.push(value), |value| rights.push(value));
    }
    Ok(Value::pair(lefts.into(), rights.into()))
}
