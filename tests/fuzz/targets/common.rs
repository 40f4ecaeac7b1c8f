//! What the targets share.

/// Runs `work` on a stack as large as the product's, since its limits on nesting count on that.
pub fn on_large_stack(work: impl FnOnce()) {
    stacker::grow(512 << 20, work);
}
