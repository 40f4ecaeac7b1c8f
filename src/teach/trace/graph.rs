//! The graph of a job's stages, laid out for the page. Its unit is the width of a letter.

use dagre::graph::Graph as Dag;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use serde::Serialize;

use super::picture::Stage;
use rdd_core::draw::{cut, one_line, width};
use rdd_core::say;

/// Nobody could find their way in a larger one.
const MAX_STAGES: usize = 100;
const MAX_LETTERS: usize = 28;
const PADDING: f64 = 2.0;
const HEIGHT: f64 = 4.6;

#[derive(Default, Serialize)]
pub struct Graph {
    /// One for each stage.
    boxes: Vec<Box>,
    /// For each shuffle, the points that its arrow passes.
    arrows: Vec<Vec<[f64; 2]>>,
}

#[derive(Serialize)]
struct Box {
    lines: [String; 2],
    centre: [f64; 2],
    size: [f64; 2],
}

pub fn of(stages: &[Stage]) -> Graph {
    if stages.len() > MAX_STAGES {
        return Graph::default();
    }
    let (mut dag, mut boxes) = (Dag::new(), Vec::new());
    for (number, stage) in stages.iter().enumerate() {
        let rows = stage.blocks.iter().flat_map(|block| &block.rows);
        let calls: Vec<&str> =
            rows.filter(|row| row.is_call).map(|row| row.label.split([' ', '(']).next().unwrap_or_default()).collect();
        let calls = if stage.blocks.is_empty() { say!("skipped") } else { calls.join(" → ") };
        let lines = [stage.title.clone(), cut(&one_line(&calls), MAX_LETTERS)];
        let size = [width(&lines[0]).max(width(&lines[1])) as f64 + PADDING, HEIGHT];

        dag.set_node(number.to_string(), Some(NodeLabel { width: size[0], height: size[1], ..NodeLabel::default() }));
        for read in &stage.reads {
            dag.set_edge(read.to_string(), number.to_string(), Some(EdgeLabel::default()), None);
        }
        boxes.push(Box { lines, centre: [0.0; 2], size });
    }

    let [nodesep, edgesep, ranksep, marginx, marginy] = [0.8, 0.8, 6.0, 0.4, 0.4];
    dagre::layout(
        &mut dag,
        Some(LayoutOptions {
            rankdir: RankDir::LR,
            nodesep,
            edgesep,
            ranksep,
            marginx,
            marginy,
            ..LayoutOptions::default()
        }),
    );
    for (number, own) in boxes.iter_mut().enumerate() {
        let node = dag.node(&number.to_string()).expect("each stage is a node");
        own.centre = [node.x, node.y].map(Option::unwrap_or_default);
    }
    let edges = dag.edges();
    let arrows = edges.iter().filter_map(|edge| dag.edge_by_obj(edge));
    Graph { boxes, arrows: arrows.map(|edge| edge.points.iter().map(|point| [point.x, point.y]).collect()).collect() }
}
