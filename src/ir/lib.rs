//! The typed tree: what is left of a program once names, types, overloads and patterns are settled.
//!
//! The checker makes it. The evaluators, the reducer analysis, hints and `explain` read it, and none of them needs the
//! checker or the source. Every expression and every slot has its type, and every function its [`Behaviour`].

mod behaviour;
pub mod bytecode;
pub mod closures;
mod expr;
mod function;
pub mod optimize;

pub use behaviour::Behaviour;
pub use expr::{BuiltinId, Case, Expr, Form, OperatorCall, OuterSlots, Slot, Step};
pub use function::{Code, Function, RowsOnly, TaskFault};
