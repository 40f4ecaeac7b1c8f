//! Excel's workbooks, through `calamine` and `rust_xlsxwriter`.

mod archive;
mod cells;
mod formulas;
mod grid;
mod read;
mod round_trip;
mod saved_schema;
mod write;

pub use grid::MergedCells;
pub use read::sheet_as_csv;
pub use round_trip::{apply_saved_schemas, read_saved_schemas};
pub use write::{MAX_ROWS, write_workbook};
