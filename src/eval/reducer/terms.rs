//! What a reducer computes, as a formula over its two arguments.

use std::rc::Rc;

use rdd_builtins::Meaning;
use rdd_core::data::Value;

/// A reducer's two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Total,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Int,
    Double,
}

/// One step into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Field(usize),
    Item(usize),
    /// Stands for each pair of a map in turn.
    AnyItem,
}

/// A part of one argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub side: Side,
    pub path: Vec<Part>,
}

impl Place {
    pub fn whole(side: Side) -> Place {
        Place { side, path: Vec::new() }
    }

    pub fn inside(&self, part: Part) -> Place {
        Place { side: self.side, path: [&self.path[..], &[part]].concat() }
    }

    /// The same part of the new value.
    pub fn in_new_value(&self) -> Place {
        Place { side: Side::New, path: self.path.clone() }
    }

    pub fn contains(&self, other: &Place) -> bool {
        self.side == other.side && other.path.starts_with(&self.path)
    }
}

/// Names the branch of an `if` in which something was computed. The function's own body is 0.
pub type Branch = usize;

#[derive(Clone, Debug)]
pub enum Term {
    Known(Value),
    Argument(Place),
    /// Something computed without the total. Each has a number of its own.
    Free(usize),
    Record(Rc<[Term]>),
    List(Rc<[Term]>),
    /// A new array of a list's items.
    NewArray(Rc<Term>),
    /// An operation on something that depends on the total.
    Operation(Rc<Operation>),
    Choice(Rc<Choice>),
}

#[derive(Debug)]
pub struct Operation {
    pub meaning: Meaning,
    pub operands: Vec<Term>,
    /// The type of its operands, if they are numbers.
    pub number: Option<Number>,
    pub branch: Branch,
}

#[derive(Debug)]
pub struct Choice {
    pub test: Term,
    /// What it gives if the test holds, and if not.
    pub arms: [(Branch, Term); 2],
    pub branch: Branch,
}

impl Term {
    pub fn is(&self, place: &Place) -> bool {
        matches!(self, Term::Argument(own) if own == place)
    }

    /// Whether it is the same whatever the total is.
    pub fn is_free(&self) -> bool {
        match self {
            Term::Known(_) | Term::Free(_) => true,
            Term::Argument(place) => place.side == Side::New,
            Term::Record(parts) | Term::List(parts) => parts.iter().all(Term::is_free),
            Term::NewArray(items) => items.is_free(),
            Term::Operation(_) | Term::Choice(_) => false,
        }
    }

    /// Whether two free terms are sure to be one value.
    pub fn is_same(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Known(a), Term::Known(b)) => a.is_identical(b),
            (Term::Argument(a), Term::Argument(b)) => a == b,
            (Term::Free(a), Term::Free(b)) => a == b,
            (Term::Record(a), Term::Record(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_same(b))
            }
            _ => false,
        }
    }

    pub fn field(&self, index: usize) -> Option<Term> {
        match self {
            Term::Known(record) if !record.is_null() => Some(Term::Known(record.field(index).clone())),
            Term::Argument(place) => Some(Term::Argument(place.inside(Part::Field(index)))),
            Term::Record(fields) => Some(fields[index].clone()),
            _ => None,
        }
    }

    pub fn known_int(&self) -> Option<i64> {
        if let Term::Known(Value::Int(number)) = self { Some(*number) } else { None }
    }
}
