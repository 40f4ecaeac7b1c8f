//! Which partitions of a stage's nodes one partition is computed from.

use hashbrown::HashSet;

use rdd_engine::{Input, Stage, StageNode};

/// The (node, partition)s that computing one partition of `stage.nodes[start]` reaches, itself first. It goes no
/// further than the nodes that `ends`.
pub fn reached(
    stage: &Stage,
    (start, partition): (usize, usize),
    ends: impl Fn(&StageNode) -> bool,
) -> Vec<(&StageNode, usize)> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![(start, partition)]);
    while let Some((at, partition)) = pending.pop() {
        let node = &stage.nodes[at];
        if seen.insert((at, partition)) {
            found.push((node, partition));
            pending.extend(if ends(node) { Vec::new() } else { narrow_parents(stage, node, partition) });
        }
    }
    found
}

fn narrow_parents(stage: &Stage, node: &StageNode, partition: usize) -> Vec<(usize, usize)> {
    let get_partition_count = |input: &Input| match *input {
        Input::Narrow(parent) => stage.nodes[parent].partitions,
        Input::Shuffle(_) => node.partitions,
    };
    let parent_sizes: Vec<usize> = node.inputs.iter().map(get_partition_count).collect();
    let sources = node.op.find_parent_partitions(partition, &parent_sizes);
    let narrow = |(input, partition): (usize, usize)| match node.inputs[input] {
        Input::Narrow(parent) => Some((parent, partition)),
        Input::Shuffle(_) => None,
    };
    sources.into_iter().filter_map(narrow).collect()
}
