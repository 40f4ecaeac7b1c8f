//! What a record is a record of: a tuple, a named tuple, a user's `case class`, or one of the library's few types.

use std::sync::LazyLock;

use indexmap::IndexSet;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use crate::errors::Span;

/// Four bytes, so that a record carries its class for free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Portable", into = "Portable")]
pub struct Class(u32);

#[derive(PartialEq, Eq, Hash)]
struct CaseClass {
    name: String,
    fields: Vec<String>,
    /// A class that was read from a file, or sent by another process, has none.
    declaration: Option<Span>,
}

/// A table of names, like a compiler's table of symbols. An entry never changes, and lives as long as the process.
static CASE_CLASSES: LazyLock<RwLock<IndexSet<&'static CaseClass>>> = LazyLock::new(RwLock::default);
const FIRST_CASE_CLASS: u32 = 17;

impl Class {
    pub const TUPLE: Class = Class(0);
    /// See [`sum`](super::sum).
    pub const TRY: Class = Class(1);
    /// One field: valid JSON text, with no white space between its tokens.
    pub const JSON: Class = Class(2);
    /// A CSV row: `(names: List[String], cells: List[String])`.
    pub const ROW: Class = Class(3);
    /// Any other library value, such as a match or a partitioner. It prints as its first field.
    pub const OPAQUE: Class = Class(4);
    /// See [`sum`](super::sum).
    pub const EITHER: Class = Class(5);
    /// A BigInt or BigDecimal: see [`decimal`](super::decimal).
    pub const BIG: Class = Class(6);
    /// One field: a Double that 32 bits hold exactly.
    pub const FLOAT: Class = Class(7);
    /// One field: an Int, where it is held as Any and must not pass for a plain one.
    pub const LONG: Class = Class(8);
    /// See [`dates`](super::dates).
    pub const DATE: Class = Class(9);
    pub const DATE_TIME: Class = Class(10);
    /// As [`Class::LONG`].
    pub const SHORT: Class = Class(11);
    pub const BYTE: Class = Class(12);
    /// An [array](super::arrays) that compares by its items and prints as a List.
    pub const ARRAY: Class = Class(13);
    /// An array of Scala mode, which compares and prints by its identity.
    pub const JVM_ARRAY: Class = Class(14);
    /// See [`sequences`](super::sequences).
    pub const SEQUENCE: Class = Class(15);
    /// Only in bytes: a set or map, its [`TableOrder`](super::TableOrder), and its default function.
    pub(super) const TABLE: Class = Class(16);

    #[inline]
    pub fn is_array(self) -> bool {
        matches!(self, Class::ARRAY | Class::JVM_ARRAY)
    }

    /// Whether its first field holds the items of a list.
    #[inline]
    pub fn is_sequence(self) -> bool {
        matches!(self, Class::ARRAY | Class::JVM_ARRAY | Class::SEQUENCE)
    }

    /// Whether its one field is an integer that is held as `Any`, and is not an Int.
    #[inline]
    pub fn is_boxed_integer(self) -> bool {
        matches!(self, Class::LONG | Class::SHORT | Class::BYTE)
    }

    /// A named tuple's class has no name of its own, so the same fields always make the same class.
    pub fn of_named_tuple(fields: Vec<String>) -> Class {
        Class::declare("", fields, None)
    }

    pub fn is_named_tuple(self) -> bool {
        self.case_class().is_some_and(|class| class.name.is_empty())
    }

    /// Whether it is a `case class` or a named tuple.
    pub fn has_names(self) -> bool {
        self.0 >= FIRST_CASE_CLASS
    }

    /// Two declarations make two classes, whatever their names.
    pub fn declare(name: &str, fields: Vec<String>, declaration: Option<Span>) -> Class {
        let class = CaseClass { name: name.into(), fields, declaration };
        let mut classes = CASE_CLASSES.write();
        let index = classes.get_index_of(&class).unwrap_or_else(|| classes.insert_full(Box::leak(class.into())).0);
        Class(FIRST_CASE_CLASS + index as u32)
    }

    fn case_class(self) -> Option<&'static CaseClass> {
        let index = self.0.checked_sub(FIRST_CASE_CLASS)?;
        Some(CASE_CLASSES.read()[index as usize])
    }

    /// Empty unless this is a `case class`.
    pub fn name(self) -> &'static str {
        self.case_class().map_or("", |class| &class.name)
    }

    /// Empty unless this [has names](Class::has_names).
    pub fn fields(self) -> &'static [String] {
        self.case_class().map_or(&[], |class| &class.fields)
    }

    /// Whether a file could not tell the two apart.
    pub fn is_spelled_like(self, other: Class) -> bool {
        match (self.case_class(), other.case_class()) {
            (Some(own), Some(other)) => own.name == other.name && own.fields == other.fields,
            _ => self == other,
        }
    }
}

/// A class as another process can read it.
#[derive(Serialize, Deserialize)]
enum Portable {
    Library(u32),
    Case(String, Vec<String>),
}

impl From<Class> for Portable {
    fn from(class: Class) -> Portable {
        class
            .case_class()
            .map_or(Portable::Library(class.0), |case| Portable::Case(case.name.clone(), case.fields.clone()))
    }
}

impl From<Portable> for Class {
    fn from(portable: Portable) -> Class {
        match portable {
            Portable::Library(number) => Class(number.min(FIRST_CASE_CLASS - 1)),
            Portable::Case(name, fields) => Class::declare(&name, fields, None),
        }
    }
}
