//! The command line with `--master`: what it says when Spark cannot start, and what is left when it stops.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{rdd, run};
use crate::{Spark, await_until, master, turn};

const COUNT: &str = "parallelize(1 to 100, 4).map(n => (n % 3, n)).reduceByKey(_ + _).count()";

#[track_caller]
fn assert_refused(command: &mut Command, words: &[&str]) -> String {
    let ran = run(command.args(["-e", COUNT]));
    assert_eq!(ran.status, Some(1), "{}", ran.err);
    assert!(words.iter().all(|word| ran.err.contains(word)) && !ran.err.contains("\tat "), "{}", ran.err);
    ran.err
}

#[test]
fn what_is_missing_is_named_with_its_fix() {
    let folder = tempfile::tempdir().unwrap();
    let closed = format!("spark://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let with = |variables: &[&str]| {
        let mut command = rdd();
        command.env_clear().env("PATH", folder.path()).args(["--master", &closed]);
        command.envs(variables.iter().map(|name| (name, folder.path())));
        command
    };
    let add = |file: &str| {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
    };
    assert_refused(&mut with(&[]), &["needs Spark", "pip install pyspark"]);
    assert_refused(&mut with(&["SPARK_HOME"]), &["there is no Spark in", "pip install pyspark"]);
    add("jars/spark-core_2.13-4.0.0.jar");
    assert_refused(&mut with(&["SPARK_HOME"]), &["Spark needs Java", "install Java 17"]);
    assert_refused(&mut with(&["SPARK_HOME", "JAVA_HOME"]), &["there is no Java in", "install Java 17"]);
    add("bin/java");
    assert_refused(
        &mut with(&["SPARK_HOME", "JAVA_HOME"]),
        &["no Spark master answers at", &closed, "start the master"],
    );
}

#[test]
fn a_local_run_needs_neither_java_nor_spark() {
    assert_eq!(run(rdd().env_clear().args(["-e", COUNT])).out, "3\n");
}

#[test]
#[ignore = "needs Spark"]
fn what_spark_refuses_is_told_in_one_line() {
    let (_turn, logs) = (turn(), tempfile::tempdir().unwrap());
    assert_refused(rdd().env("TMPDIR", logs.path()).args(["--master", "nonsense"]), &["Master must", "Spark's log is"]);
    let tiny = ["--master", &master(), "--conf", "spark.executor.memory=1m"];
    assert_refused(rdd().env("TMPDIR", logs.path()).args(tiny), &["must be at least", "Spark's log is"]);
}

#[test]
#[ignore = "needs Spark"]
fn a_local_cluster_needs_no_daemons() {
    let (_turn, logs) = (turn(), tempfile::tempdir().unwrap());
    let ran = run(rdd().env("TMPDIR", logs.path()).args(["--master", "local-cluster[2,1,1024]", "-e", COUNT]));
    assert_eq!((ran.status, ran.out.as_str()), (Some(0), "3\n"), "{}", ran.err);
    assert_eq!(crate::names(logs.path()), [""; 0]);
}

#[test]
#[ignore = "needs Spark"]
fn the_repl_keeps_its_caches_and_statistics_on_the_cluster() {
    let (_turn, folder) = (turn(), tempfile::tempdir().unwrap());
    let inputs = folder.path().join("inputs");
    let sums = "val sums = parallelize(1 to 100, 4).map(n => (n % 3, n)).reduceByKey(_ + _).cache()";
    let text = format!("{sums}\nsums.map(1 / _._1).count()\nsums.count()\n:storage\n:reset\n{COUNT}\n:stats\n");
    fs::write(&inputs, text).unwrap();
    let [local, remote] = [vec![], vec!["--master".into(), master()]].map(|args: Vec<String>| {
        let ran = run(rdd().args(args).stdin(fs::File::open(&inputs).unwrap()));
        let measures = fancy_regex::Regex::new(r"[\d.]+ (B|KiB|µs|ms|s)\b| +").unwrap();
        [ran.out, crate::without_notice(&ran.err)]
            .map(|text| measures.replace_all(&text, " ").split_whitespace().collect::<Vec<_>>().join(" "))
    });
    assert!(local[0].contains("sums MEMORY_ONLY 4 of 4") && local[1].contains("by zero"), "{local:?}");
    assert_eq!(remote, local);
}

/// A zombie has ended, whether or not anybody has noticed.
fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// A job that never ends. It writes the ids of its command, its worker and its executor to a file.
fn endless(pids: &Path) -> String {
    let command = "echo $$ $PPID $(cut -d' ' -f4 /proc/$PPID/stat) >$0.new; mv $0.new $0; exec sleep 3600";
    format!("parallelize(List(1), 1).pipe(List(\"sh\", \"-c\", \"{command}\", \"{}\")).count()", pids.display())
}

fn signal(name: &str, pid: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

#[test]
#[ignore = "needs Spark"]
fn an_interrupt_ends_the_tasks_and_not_the_session() {
    let (spark, folder) = (Spark::start(&[]), tempfile::tempdir().unwrap());
    let file = folder.path().join("pids");
    let context = spark.context.clone();
    let failure = std::thread::scope(|scope| {
        scope.spawn(|| {
            await_until("the task started", || file.exists());
            context.token.interrupt();
        });
        spark.run(&endless(&file), &[]).failure
    });
    context.token.clear();
    assert!(failure.contains("interrupted"), "{failure}");
    let pids = fs::read_to_string(file).unwrap();
    await_until("the command and the worker ended", || !pids.split(' ').take(2).any(is_running));
    assert_eq!(spark.run(COUNT, &[]).printed(), "3\n");
}

#[test]
#[ignore = "needs Spark"]
fn a_killed_worker_takes_its_command_with_it() {
    let (spark, folder) = (Spark::start(&[]), tempfile::tempdir().unwrap());
    let file = folder.path().join("pid");
    let script = r#"val command = "if [ ! -e $0 ]; then sleep 3600 & echo $! >$0; kill -9 $PPID; wait; fi; cat"
        parallelize(List(1), 1).pipe(List("sh", "-c", command, args(0))).collect()"#;
    assert_eq!(spark.run(script, &[&file]).printed(), "1\n");
    let pid = fs::read_to_string(file).unwrap();
    await_until("the command's own child ended", || !is_running(pid.trim()));
}

#[test]
#[ignore = "needs Spark"]
fn nothing_outlives_an_interrupt_or_a_kill() {
    let _turn = turn();
    for (name, status) in [("INT", None), ("KILL", None)] {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut command) = (folder.path().join("pids"), rdd());
        command.env("TMPDIR", folder.path()).args(["--master", &master(), "-e", &endless(&file)]);
        let mut driver = command.stderr(Stdio::null()).spawn().unwrap();
        await_until("the task started", || file.exists());
        let children = glob::glob(&format!("/proc/{}/task/*/children", driver.id())).unwrap();
        let lists = children.map(Result::unwrap).chain([file]).map(|list| fs::read_to_string(list).unwrap() + " ");
        let pids: Vec<String> = lists.collect::<String>().split_whitespace().map(String::from).collect();
        assert_eq!(pids.iter().filter(|pid| is_running(pid)).count(), 4, "the bridge, and the task's three");
        signal(name, driver.id());
        assert_eq!(driver.wait().unwrap().code(), status);
        await_until("every process ended", || !pids.iter().any(|pid| is_running(pid)));
    }
}
