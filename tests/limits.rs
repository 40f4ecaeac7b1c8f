//! Large programs work, and those past a limit in `docs/limits.md` are refused.
//!
//! The sizes are such that time which grows with their square would not end.

mod common;

use common::{Ran, rdd, run};

fn ran(script: &str) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    run(rdd().arg(file.path()))
}

#[track_caller]
fn assert_prints(script: &str, expected: &str) {
    let ran = ran(script);
    assert_eq!((ran.out.trim_end(), ran.status), (expected, Some(0)), "{}", ran.err);
}

/// Builds, runs, draws and drops a lineage. It prints the sum of the values, and the lines in the drawing.
fn lineage(rounds: usize, round: &str) -> String {
    format!(
        "var r = parallelize(List((0, 1), (1, 1)))
         for (i <- 1 to {rounds}) {{ {round} }}
         println((r.values.fold(0)(_ + _), r.toDebugString.split(\"\\n\").count(_.contains(\"RDD[\"))))
         r = parallelize(List((0, 0)))
         r.count()"
    )
}

#[test]
fn a_lineage_of_maps() {
    assert_prints(&lineage(10_000, "r = r.mapValues(_ + 1)"), "(20002,10001)\n1");
}

#[test]
fn a_lineage_of_unions() {
    assert_prints(&lineage(10_000, "r = r.union(parallelize(List((i, 1)), 1))"), "(10002,20001)\n1");
}

#[test]
fn nested_unions_keep_their_order_and_their_caches() {
    let script = "val seen = longAccumulator
        def part(n: Int) = parallelize(List(n), 1).map { x => seen.add(1); x }
        val inner = (part(2) ++ part(3)).cache()
        val all = part(1) ++ (inner ++ (part(4) ++ inner))
        println((all.glom().collect().map(_.mkString).mkString(\" \"), seen.value))";
    assert_prints(script, "(1 2 3 4 2 3,4)");
}

/// The drawing indents at each shuffle, so its size does grow with the square.
#[test]
fn a_lineage_of_shuffles() {
    let round = "r = r.map(p => (1 - p._1, p._2 + 1)).reduceByKey(_ + _)";
    assert_prints(&lineage(1000, round), "(2002,2001)\n1");
    assert_prints(&format!("var r = parallelize(List((0, 0)))\nfor (i <- 1 to 10000) {round}\nr.first()"), "(0,10000)");
}

#[test]
fn a_lineage_of_cached_rounds() {
    let round = "val old = r; r = r.mapValues(_ + 1).cache(); r.count(); old.unpersist()";
    assert_prints(&lineage(10_000, round), "(20002,10001)\n1");
}

#[test]
fn a_long_script() {
    let lines: String = (0..100_000).map(|n| format!("val x{} = x{n}\n", n + 1)).collect();
    assert_prints(&format!("val x0 = 7\n{lines}x100000"), "7");
}

#[test]
fn a_long_function_in_a_task() {
    let lines: String = (0..50_000).map(|n| format!("val x{} = x{n}\n", n + 1)).collect();
    assert_prints(&format!("def f(x0: Int) = {{\n{lines}x50000 }}\nparallelize(1 to 4).map(f).max()"), "4");
}

#[test]
fn a_long_literal() {
    let items: Vec<String> = (1..=100_000).map(|n| n.to_string()).collect();
    assert_prints(&format!("List({}).sum", items.join(", ")), "5000050000");
}

#[test]
fn many_partitions() {
    let script = "val r = parallelize(1 to 20000, 10000).map(n => (n * 7919 % 20000, n))
        val results = List(r.reduceByKey(_ + _).values, r.join(r).values.keys, r.sortByKey().values)
        for (result <- results) println((result.getNumPartitions, result.reduce(_ + _)))";
    assert_prints(script, ["(10000,200010000)"; 3].join("\n").as_str());
}

#[test]
fn a_program_past_a_limit_is_refused() {
    let nested = |open: &str, close: &str, depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
    assert_prints(&nested("(", ")", 200), "1");
    assert_prints("def down(n: Int): Int = if (n == 0) 0 else 1 + down(n - 1)\ndown(9990)", "9990");
    for (script, limit) in [
        (nested("(", ")", 201), "200"),
        (nested("{", "}", 100_000), "200"),
        (nested("", " + 1", 6000), "5000"),
        (nested("if (true) 1 else ", "", 20_000), "5000"),
        (nested("x => ", "", 20_000), "5000"),
        ("def f(n: Int): Int = 1 + f(n)\nf(1)".into(), "the limit is 10000"),
        ("def f(n: Int): Int = 1 + f(n)\nparallelize(1 to 9).map(f).count()".into(), "the limit is 10000"),
        ("parallelize(1 to 9, 1000001)".into(), "the limit is 1000000"),
        ("parallelize(1 to 9).repartition(2000000000)".into(), "the limit is 1000000"),
        ("val r = parallelize(1 to 9, 2000)\nr.cartesian(r)".into(), "the limit is 1000000"),
        ("var r = parallelize(1 to 9)\nwhile (true) r = r ++ r".into(), "the limit is 1000000"),
        ("List.fill(200000001)(0)".into(), "the limit for one collection"),
        ("\"ab\" * 1000000000".into(), "the limit of 1 GiB"),
        ("BigInt(10).pow(1000000)".into(), "100000"),
        ("(\"[\" * 129 + \"]\" * 129).parseJson".into(), "128"),
    ] {
        let ran = ran(&script);
        let message = ran.err.lines().next().unwrap_or_default().replace(',', "");
        assert!(ran.status == Some(1) && message.contains(limit), "{script:.80}: {:?} {message}", ran.status);
    }
}

#[test]
fn what_the_fuzzers_found_is_no_internal_error() {
    for script in ["import scala", "import nothing\n1"] {
        let ran = ran(script);
        assert!(matches!(ran.status, Some(0 | 1)) && !ran.err.contains("internal error"), "{script}: {}", ran.err);
    }
}

#[test]
fn a_value_of_any_depth() {
    let script = "case class Link(n: Int, next: Option[Link])
        def chain(length: Int) = (1 to length).foldLeft(Link(0, None))((next, n) => Link(n, Some(next)))
        val (deep, other) = (chain(60000), chain(60000))
        println((deep == other, deep.hashCode == other.hashCode, deep <= other, Set(deep, other).size))
        println((deep.toString.length, deep.toJson.length))
        val rows = parallelize(List(deep, other), 1).map(link => (link, link.n)).persist(StorageLevel.DISK_ONLY)
        println(rows.reduceByKey(_ + _).collect().map(_._2))
        var f = (n: Int) => n
        for (_ <- 1 to 300000) { val inner = f; f = n => if (n == 0) 0 else inner(n - 1) }
        println(parallelize(List(5)).map(f).collect())";
    assert_prints(script, "(true,true,true,1)\n(1068906,1128913)\nList(120000)\nList(0)");
}

#[test]
fn a_lineage_deeper_than_any_stack() {
    let script = "var r = parallelize(List(0), 1)
        for (i <- 1 to 100000) r = if (i > 50000) r.map(_ + 1) else r.map(_ + 1).coalesce(1)
        r.first()";
    assert_prints(script, "100000");
}

#[test]
fn a_limit_on_addresses() {
    let script = "range(0, 100000).map(n => (n % 7, 1)).reduceByKey(_ + _).count()";
    let limited = ["-c", "ulimit -v 2000000; exec \"$@\"", "sh", common::RDD, "--threads", "8", "-e", script];
    let ran = run(std::process::Command::new("sh").args(limited));
    assert_eq!(ran.out, "7\n", "{}", ran.err);
}

#[cfg(unix)]
fn run_with_address_limit(kibibytes: u32, threads: &str, script: &str) -> Ran {
    let launcher = format!("ulimit -v {kibibytes}; exec \"$@\"");
    let arguments = ["-c", &launcher, "sh", common::RDD, "--threads", threads, "-e", script];
    run(std::process::Command::new("sh").args(arguments).env("RDD_LANG", "en"))
}

/// A default arena of 1 GiB fits within these limits, and leaves too little for the stacks.
#[cfg(unix)]
#[test]
fn a_word_count_runs_under_an_address_limit() {
    let script = r#"val lines = range(0, 100000).map(n => s"a b${n % 3}")
        println(lines.flatMap(_.split(" ")).map((_, 1)).reduceByKey(_ + _).collect().sorted.mkString(" "))"#;
    for (kibibytes, threads) in [(1_500_000, "2"), (1_500_000, "32"), (1_200_000, "8")] {
        let ran = run_with_address_limit(kibibytes, threads, script);
        assert_eq!(ran.out, "(a,100000) (b0,33334) (b1,33333) (b2,33333)\n", "{}", ran.err);
    }
}

#[cfg(unix)]
#[test]
fn endless_recursion_is_reported_under_an_address_limit() {
    for call in ["descend(0)", "range(0, 64).map(n => descend(n.toInt)).sum()"] {
        let script = format!("def descend(depth: Int): Int = 1 + descend(depth + 1); {call}");
        let ran = run_with_address_limit(1_500_000, "4", &script);
        assert!(ran.status == Some(1) && ran.err.contains("calls are nested too deep"), "{}", ran.err);
    }
}

#[test]
fn a_stored_set_of_huge_ranges() {
    let script =
        "parallelize(List(Set(Set(1 to 2000000000), Set(5000000000L to 7000000000L)))).saveAsObjectFile(\"sets\")
        objectFile[Set[Set[List[Int]]]](\"sets\").count()";
    assert_eq!(common::printed(script), "1\n");
}

#[test]
fn a_reducer_overflows_where_and_as_the_rows_say() {
    for reducer in ["_ + _", "(a, b) => { val sum = a + b; if (b < 0) sum else a }"] {
        let script =
            format!("parallelize(List((1, Long.MaxValue - 1), (1, 5), (1, -9)), 1).reduceByKey({reducer}).count()");
        let [by_columns, by_rows] =
            ["on", "off"].map(|switch| run(rdd().args(["-e", &script]).env("RDD_COLUMNS", switch)));
        assert!(by_rows.status == Some(1) && by_rows.err.contains("the record is 5"), "{}", by_rows.err);
        assert_eq!(by_columns.err, by_rows.err);
    }
}
