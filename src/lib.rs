//! rdd: a dataflow language with Apache Spark's RDD semantics.
//!
//! `docs/architecture.md` follows one pipeline through the layers. The lower ones are crates, re-exported here. Each
//! module of this crate imports only from those declared before it.

pub use rdd_builtins as builtins;
pub use rdd_check as check;
#[cfg(all(feature = "cluster", unix))]
pub use rdd_cluster as cluster;
pub use rdd_core::{data, draw, errors, language, platform, syntax};
pub use rdd_engine as engine;
pub use rdd_eval as eval;
pub use rdd_io as io;
pub use rdd_ir as ir;
pub use rdd_plan as plan;

pub mod interpret;

pub mod teach;

pub mod repl;

#[cfg(feature = "web")]
pub mod web;

#[cfg(feature = "terminal")]
pub mod terminal;

#[cfg(feature = "terminal")]
pub mod cli;
