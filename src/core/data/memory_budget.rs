//! The engine spills what it stores, but a script's own values cannot be spilled. So a session has a memory limit, past
//! which the work stops with an error where the system would kill the process.

use super::context;
use crate::errors::{Error, Result};
use crate::language::Message;
use crate::message;

/// A column has 32-bit offsets.
const MAX_BUFFER_BYTES: usize = u32::MAX as usize;
/// Smaller allocations are not checked.
const MIN_CHECKED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct MemoryBudget {
    /// In bytes, for the whole process.
    pub limit: usize,
}

impl Default for MemoryBudget {
    fn default() -> MemoryBudget {
        MemoryBudget { limit: usize::MAX }
    }
}

impl MemoryBudget {
    /// For a process that has grown past the limit.
    pub fn create_limit_error(self) -> Error {
        create_error(message!("what this program holds"), self.limit)
    }

    /// Making a value often takes a second copy.
    fn get_max_value_bytes(self) -> usize {
        self.limit / 2
    }
}

/// Refuses one value of this size.
#[inline]
pub fn check_fits(bytes: usize, what: fn() -> Message) -> Result<()> {
    if bytes <= MIN_CHECKED_BYTES {
        return Ok(());
    }
    let limit = context::with_current(|context| context.budget.get_max_value_bytes());
    if bytes <= limit { Ok(()) } else { Err(create_error(what(), limit)) }
}

/// Refuses one buffer of a column, or one printed text, of this size.
///
/// Reshaping and printing cannot otherwise fail, so they return no errors. A refusal unwinds to the nearest
/// [`guarded`](crate::errors::guarded), which is around each task and statement. A browser cannot unwind: there the
/// allocation is attempted, and the work stops at its next cancellation check.
#[inline]
pub(super) fn reserve(bytes: usize) {
    if bytes > MIN_CHECKED_BYTES {
        reserve_large(bytes);
    }
}

fn reserve_large(bytes: usize) {
    let context = context::get_current();
    let limit = context.budget.get_max_value_bytes().min(MAX_BUFFER_BYTES);
    if bytes <= limit || context.token.check_failure().is_err() && !cfg!(panic = "unwind") {
        return;
    }
    let error = create_error(message!("this value, or one batch of such rows,"), limit);
    context.token.fail(error.clone());
    if cfg!(panic = "unwind") {
        std::panic::resume_unwind(Box::new(error));
    }
}

#[cold]
fn create_error(what: Message, limit: usize) -> Error {
    Error::new(message!("{what} does not fit in memory: the limit is {limit} MiB", limit = limit >> 20, what)).help(
        message!(
            "keep large data in an RDD of small rows, which can spill to disk, not in one value or accumulator; \
         or raise `--memory`"
        ),
    )
}
