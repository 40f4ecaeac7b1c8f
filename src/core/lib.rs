//! The lowest layers of rdd. Each module imports only from those declared before it.

pub mod language;

pub mod errors;

pub mod syntax;

pub mod data;

pub mod draw;

pub mod platform;
