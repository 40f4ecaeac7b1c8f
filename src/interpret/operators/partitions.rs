//! Operators that handle a partition at a time.

use super::Cost::Narrow;
use super::{Call, Operator, bad_argument};
use rdd_builtins::declare;
use rdd_core::data::Value;
use rdd_core::errors::Result;
use rdd_core::message;
use rdd_plan::{Dependency, Node, Op, Partitioner};

pub static OPERATORS: &[Operator] = declare! {
    "RDD[A].mapPartitions[B](f: Iterator[A] => List[B], preservesPartitioning: Boolean = false): RDD[B]",
    "Calls a function once for each partition. It streams if it only maps and filters, and holds the partition if not.",
    "parallelize(1 to 4, 2) | mapPartitions part => List(part.sum) | collect" => "List(3, 7)",
    Narrow.of(|call| map_partitions(call, false));

    "RDD[A].mapPartitionsWithIndex[B](f: (Int, Iterator[A]) => List[B], preservesPartitioning: Boolean = false): RDD[B]",
    "The same, with the partition's number too.",
    "parallelize(List(\"a\", \"b\"), 2).mapPartitionsWithIndex((i, part) => part.map((i, _))).collect()" => "List((0,a), (1,b))",
    Narrow.of(|call| map_partitions(call, true));

    "RDD[A].glom(): RDD[Array[A]]",
    "Each partition as one list: the way to see which partition holds what.",
    "parallelize(1 to 4, 2) | glom | collect" => "List(List(1, 2), List(3, 4))", Narrow.of(glom);

    "RDD[A].zip[B](other: RDD[B]): RDD[(A, B)]",
    "Pairs by position. Both must have as many partitions, and as many elements in each.",
    "parallelize(1 to 2) | zip parallelize(List(\"a\", \"b\")) | collect" => "List((1,a), (2,b))",
    Narrow.of(|call| zip(call, Op::Zip)).drawn_by_name();

    "RDD[A].zipPartitions(second: RDD[B], preservesPartitioning: Boolean = false)(f: (Iterator[A], Iterator[B]) => List[R]): RDD[R]",
    "Calls a function on the same partition of each RDD.",
    "parallelize(1 to 4).zipPartitions(parallelize(5 to 6))((a, b) => List(a.sum * b.sum)).collect()" => "List(15, 42)",
    Narrow.of(zip_partitions).drawn_by_name();

    "RDD[A].zipPartitions(second: RDD[B], third: RDD[D], preservesPartitioning: Boolean = false)(f: (Iterator[A], Iterator[B], Iterator[D]) => List[R]): RDD[R]",
    "The same, for three.",
    "val r = parallelize(1 to 2)\nr.zipPartitions(r, r)((a, b, c) => a ++ b ++ c).count()" => "6",
    Narrow.of(zip_partitions).drawn_by_name();

    "RDD[A].zipPartitions(second: RDD[B], third: RDD[D], fourth: RDD[E], preservesPartitioning: Boolean = false)(f: (Iterator[A], Iterator[B], Iterator[D], Iterator[E]) => List[R]): RDD[R]",
    "The same, for four.",
    "val r = parallelize(1 to 2)\nr.zipPartitions(r, r, r)((a, b, c, d) => a ++ b ++ c ++ d).count()" => "8",
    Narrow.of(zip_partitions).drawn_by_name();
};

fn map_partitions(call: &mut Call, indexed: bool) -> Result<Value> {
    let node = call.narrow(call.this(), Op::Partitions { function: call.arg("f"), indexed });
    call.done(node.with_partitioner(preserved(call)))
}

/// The script's word is taken that keys stay where they are, but a partitioner made for one key type suits no other.
fn preserved(call: &Call) -> Option<Partitioner> {
    let suits = |partitioner: &Partitioner| {
        let (before, after) = (call.element(), &call.site.result.args[0]);
        matches!(partitioner, Partitioner::Hash(_)) || (after.is_pair() && before.args.first() == after.args.first())
    };
    call.this()
        .partitioner
        .clone()
        .filter(|partitioner| call.named("preservesPartitioning").bool() && suits(partitioner))
}

fn glom(call: &mut Call) -> Result<Value> {
    let node = call.narrow(call.this(), Op::Glom(Some(call.site.result.args[0].get_array_class())));
    call.done(node)
}

fn zip(call: &mut Call, op: Op) -> Result<Value> {
    zipped(call, op).and_then(|node| call.done(node))
}

fn zip_partitions(call: &mut Call) -> Result<Value> {
    let node = zipped(call, Op::Partitions { function: call.arg("f"), indexed: false })?;
    call.done(node.with_partitioner(preserved(call)))
}

fn zipped(call: &mut Call, op: Op) -> Result<Node> {
    let parents: Vec<_> = call.rdds().into_iter().map(Dependency::narrow).collect();
    let counts: Vec<_> = parents.iter().map(|parent| parent.rdd.partitions).collect();
    if counts.iter().any(|&count| count != counts[0]) {
        return Err(bad_argument(message!(
            "zipped RDDs need the same number of partitions, but these have {counts}",
            counts = format!("{counts:?}")
        )));
    }
    Ok(call.node(
        ["ZippedPartitionsRDD2", "ZippedPartitionsRDD3", "ZippedPartitionsRDD4"][parents.len() - 2],
        counts[0],
        op,
        parents,
    ))
}
