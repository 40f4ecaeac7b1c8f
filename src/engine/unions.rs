//! A faster form of a stage whose unions were built by a loop: one wide union in place of a deep chain of them.

use std::mem::replace;

use super::{Input, Stage, StageNode};
use rdd_plan::{Layout, Op};

impl StageNode {
    fn is_union(&self) -> bool {
        matches!(self.op, Op::Concat(Layout::EndToEnd(_)))
    }
}

impl Stage {
    /// Nothing, if it has no two unions to merge. Without this, each task would climb through the whole chain.
    pub(super) fn with_flat_unions(&self) -> Option<Stage> {
        if self.nodes.iter().filter(|node| node.is_union()).count() < 2 {
            return None;
        }
        let mut flat = self.clone();
        let mut seen = vec![false; self.nodes.len()];
        let mut pending = vec![Stage::LAST_RDD];
        while let Some(at) = pending.pop() {
            if replace(&mut seen[at], true) {
                continue;
            }
            if flat.nodes[at].is_union() {
                flat.flatten(at);
            }
            pending.extend(flat.nodes[at].narrow_inputs());
        }
        Some(flat)
    }

    fn flatten(&mut self, union: usize) {
        let parts = self.parts_of(union);
        let mut starts = Vec::new();
        let mut start = 0;
        for &part in &parts {
            starts.push(start);
            start += self.nodes[part].partitions;
        }
        self.nodes[union].op = Op::Concat(Layout::EndToEnd(starts.into_iter().collect()));
        self.nodes[union].inputs = parts.into_iter().map(Input::Narrow).collect();
    }

    /// What a union is made of, in order, looking through the unions in it. A cached one has to stay.
    fn parts_of(&self, union: usize) -> Vec<usize> {
        let mut parts = Vec::new();
        let mut pending = vec![union];
        while let Some(at) = pending.pop() {
            let node = &self.nodes[at];
            if at == union || (node.is_union() && !node.level.is_stored()) {
                pending.extend(node.narrow_inputs().rev());
            } else {
                parts.push(at);
            }
        }
        parts
    }
}
