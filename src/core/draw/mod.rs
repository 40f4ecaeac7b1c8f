//! Text for a screen. Everything that rdd draws is made of these parts, and all of them measure in columns, so that
//! Chinese lines up.

mod bar;
mod canvas;
mod columns;
mod shorten;
pub mod style;
mod text;
mod wrap;

pub use bar::bar;
pub use canvas::{Canvas, Line};
pub use columns::{padded, right_aligned, table, widest};
pub use shorten::{Room, brief, cell, cut, opening, rounded, shortened};
pub use style::Look;
pub use text::{harmless, one_line, sized, width};
pub use wrap::{fill, separator, wrap};

/// How wide a drawing is where no terminal says. A projector can show this much.
pub const WIDTH: usize = 80;
