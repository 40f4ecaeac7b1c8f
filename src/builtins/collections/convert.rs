//! Turning a list into another kind of collection, or into text.

use super::columns::totals;
use super::items::{IDENTITY, room, watched};
use super::{maps, sets};
use crate::{Builtin, Host, Quirk, Run, declare, named};
use rdd_core::data::{Flavour, SequenceClass, Value};
use rdd_core::errors::Result;

pub static BUILTINS: &[Builtin] = declare! {
    "C[A].toList: List[A]", "The items, as a list.",
        "(1 to 2).toList" => "List(1, 2)", IDENTITY;
    "C[A].toArray: Array[A]", "The items, in a new Array.",
        "Set(1, 2).toArray" => "List(1, 2)", IDENTITY;
    "C[A].toSeq: List[A]", "The same as `toList`.",
        "Map(1 -> 2).toSeq" => "List((1,2))", IDENTITY;
    "C[A].toVector: List[A]", "The same as `toList`.",
        "List(1, 2).toVector" => "List(1, 2)", TO_VECTOR;
    "C[A].toIndexedSeq: List[A]", "The same as `toList`.",
        "List(1, 2).toIndexedSeq" => "List(1, 2)", TO_VECTOR;
    "C[A].toIterable: List[A]", "The same as `toList`.",
        "Some(1).toIterable" => "List(1)", IDENTITY;
    "C[A].iterator: Iterator[A]", "The items one by one. What is made of it is lazy, and it can be read only once.",
        "List(1, 2).iterator.sum" => "3", IDENTITY;
    "C[A].toIterator: Iterator[A]", "The same as `iterator`.",
        "List(1, 2).toIterator.size" => "2", IDENTITY;
    "C[A].toSet: Set[A]", "The different items.",
        "List(2, 1, 2).toSet" => "Set(2, 1)", sets::FROM_LIST;
    "C[(K, V)].toMap: Map[K, V]", "A map of the pairs. The last value for a key wins.",
        "List((1, 7), (1, 8)).toMap" => "Map(1 -> 8)", maps::FROM_LIST;
    "C[A].mkString: String", "The items as text, with nothing between them.",
        "List(1, 2).mkString" => "12", MK_STRING.with(Quirk::PrintsItems);
    "C[A].mkString(separator: String): String", "The items as text, with a separator between them.",
        r#"List(1, 2).mkString(", ")"# => "1, 2", MK_STRING.with(Quirk::PrintsItems);
    "C[A].mkString(start: String, separator: String, end: String): String",
        "The items as text, with a separator between them and text around them.",
        r#"List(1, 2).mkString("[", "|", "]")"# => "[1|2]", MK_STRING.with(Quirk::PrintsItems);
};

const TO_VECTOR: Run = IDENTITY.with(Quirk::Gives(Flavour::Sequence(SequenceClass::Vector)));
const MK_STRING: Run = Run::rows(mk_string).columns(totals::mk_string);

/// What `mkString` writes before, between and after the items.
pub struct Punctuation<'a>([&'a str; 3]);

impl<'a> Punctuation<'a> {
    pub fn new(args: &'a [Value]) -> Punctuation<'a> {
        Punctuation(match args {
            [separator] => ["", separator.str(), ""],
            [start, separator, end] => [start.str(), separator.str(), end.str()],
            _ => [""; 3],
        })
    }

    #[inline]
    pub fn write<T>(&self, items: impl Iterator<Item = T>, out: &mut String, print: impl Fn(T, &mut String)) {
        let [start, separator, end] = self.0;
        out.push_str(start);
        for (index, item) in items.enumerate() {
            out.push_str(if index > 0 { separator } else { "" });
            print(item, out);
        }
        out.push_str(end);
    }
}

fn mk_string(args: &mut [Value], _: &mut dyn Host) -> Result<Value> {
    let [this] = named(args);
    room(this.list().len())?;
    let mut text = String::new();
    let items = watched(this.list()).map_while(Result::ok);
    Punctuation::new(&args[1..]).write(items, &mut text, |item, out| item.print(out));
    rdd_core::data::cancellation::check().map(|()| text.into())
}
