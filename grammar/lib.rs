//! The parser that pest generates from `rdd.pest`. It is a crate of its own because a package cannot include a file
//! outside its directory.

// The generated code refers to `alloc`.
extern crate alloc;

#[derive(pest_derive::Parser)]
#[grammar = "rdd.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub type Failure = pest::error::Error<Rule>;
