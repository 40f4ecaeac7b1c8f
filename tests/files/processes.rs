//! What only a process of its own can show: kills, failing writes and standard input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use super::{Folder, assert_mentions};

const RDD: &str = env!("CARGO_BIN_EXE_rdd");

fn start(folder: &Folder, command: &mut Command) -> Child {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    piped.env("RDD_LANG", "en").current_dir(folder.path("")).spawn().unwrap()
}

fn rdd(folder: &Folder, script: &str) -> Child {
    start(folder, Command::new(RDD).args(["-e", script]))
}

fn finish(mut child: Child, input: &str) -> Output {
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn run(folder: &Folder, script: &str) -> String {
    let output = finish(rdd(folder, script), "");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn save_old(folder: &Folder) {
    run(folder, r#"parallelize(List("old")).saveAsTextFile("out")"#);
}

fn assert_only_old(folder: &Folder) {
    assert_eq!(folder.names(""), ["out"]);
    assert_eq!(run(folder, r#"textFile("out") | collect"#), "old\n");
}

/// A save that has written some of its rows, and waits for more.
fn half_done_save(folder: &Folder, options: &str) -> Child {
    let mut child = rdd(folder, &format!(r#"stdin().saveAsTextFile("out"{options})"#));
    child.stdin.as_mut().unwrap().write_all("new\n".repeat(300_000).as_bytes()).unwrap();
    let has_rows = |staging: &String| {
        let size = |name: &String| std::fs::metadata(folder.path(&format!("{staging}/{name}"))).unwrap().len();
        staging.starts_with('.')
            && !staging.ends_with(".lock")
            && folder.names(staging).iter().any(|name| size(name) > 0)
    };
    while !folder.names("").iter().any(has_rows) {
        assert!(child.try_wait().unwrap().is_none(), "the save ended early");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_killed_save_leaves_no_target_and_the_next_one_clears_up() {
    for options in ["", ", single = true"] {
        let folder = Folder::new();
        kill(half_done_save(&folder, options));
        assert!(!folder.names("").contains(&"out".into()));
        save_old(&folder);
        assert_only_old(&folder);
    }
}

#[test]
fn a_killed_overwrite_leaves_the_old_result() {
    let folder = Folder::new();
    save_old(&folder);
    kill(half_done_save(&folder, ", overwrite = true"));
    assert_eq!(run(&folder, r#"textFile("out") | collect"#), "old\n");
}

#[test]
fn ctrl_c_ends_a_save_that_waits_for_its_input() {
    let folder = Folder::new();
    save_old(&folder);
    let mut child = half_done_save(&folder, ", overwrite = true");
    let _still_open = child.stdin.take();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert!(!child.wait().unwrap().success());
    assert_only_old(&folder);
}

#[test]
fn a_save_whose_writes_fail_leaves_the_old_result() {
    let folder = Folder::new();
    save_old(&folder);
    for writer in ["saveAsTextFile", "saveAsCsv", "saveAsJson", "saveAsObjectFile"] {
        // Fifty parts each stay under the limit, so the write that fails is the one that joins them.
        for options in ["", ", single = true"] {
            let partitions = if options.is_empty() { 2 } else { 50 };
            let script =
                format!(r#"parallelize(1 to 100000, {partitions}).{writer}("out", overwrite = true{options})"#);
            let limited = "trap '' XFSZ; ulimit -f 64; exec \"$@\"";
            let output = finish(start(&folder, Command::new("sh").args(["-c", limited, "sh", RDD, "-e", &script])), "");
            assert_eq!(output.status.code(), Some(1));
            assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot save out: file too large"]);
            assert_only_old(&folder);
        }
    }
}

#[test]
fn a_failed_close_or_sync_leaves_the_old_result() {
    let (folder, tools) = (Folder::new(), Folder::new());
    let source = tools.write("disk.c", include_str!("failing_disk.c"));
    assert!(
        Command::new("cc")
            .args(["-shared", "-fPIC", "-o", &tools.path("disk.so"), &source])
            .status()
            .unwrap()
            .success()
    );
    save_old(&folder);
    for (call, cause) in [("close", "quota"), ("fsync", "input/output error")] {
        for options in ["", ", single = true"] {
            let script = format!(r#"parallelize(1 to 9).saveAsTextFile("out", overwrite = true{options})"#);
            let mut command = Command::new(RDD);
            command.args(["-e", &script]).env("LD_PRELOAD", tools.path("disk.so")).env("FAIL", call);
            let output = finish(start(&folder, &mut command), "");
            assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot save out", cause]);
            assert_only_old(&folder);
        }

        let (pages, old_page) = (Folder::new(), "<!doctype html>\n<!-- rdd trace -->old");
        pages.write("t.html", old_page);
        let mut command = Command::new(RDD);
        command.args(["trace", "--html", "t.html", "-e", "parallelize(1 to 9) | count"]);
        let output = finish(start(&pages, command.env("LD_PRELOAD", tools.path("disk.so")).env("FAIL", call)), "");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot write t.html", cause]);
        assert_eq!(std::fs::read_to_string(pages.path("t.html")).unwrap(), old_page);
        assert_eq!(pages.names(""), ["t.html"]);
    }
}

#[test]
fn whatever_a_kill_during_the_clean_up_leaves_is_cleared() {
    let folder = Folder::new();
    for name in [".rdd-saving-1/part", ".rdd-saving-1.lock", ".rdd-saving-2.lock", ".rdd-saving-3/part"] {
        folder.write(name, "");
    }
    save_old(&folder);
    assert_only_old(&folder);
}

#[test]
fn a_running_save_is_known_by_the_lock_on_a_file() {
    let folder = Folder::new();
    folder.write(".rdd-saving-1/part", "");
    let lock = std::fs::File::create(folder.path(".rdd-saving-1.lock")).unwrap();
    lock.lock().unwrap();
    save_old(&folder);
    assert_eq!(folder.names(""), [".rdd-saving-1", ".rdd-saving-1.lock", "out"]);
}

#[test]
#[ignore = "needs the right to mount"]
fn a_mounted_folder_or_file_is_overwritten_in_place() {
    let save = |rows: &str, options: &str| {
        format!(r#""$0" -e 'parallelize({rows}).saveAsTextFile("out", overwrite = true{options})'"#)
    };
    let folder_of_parts = "_SUCCESS\npart-00000\n7\n";
    for (mount, options, expected) in [
        ("mkdir out && mount -t tmpfs none out", "", folder_of_parts),
        ("mkdir out real && mount --bind real out", "", folder_of_parts),
        ("touch out real && mount --bind real out", ", single = true", "out\n7\n"),
    ] {
        let (old, new) = (save("1 to 3, 3", options), save("7 to 7, 1", options));
        let script = format!(r#"{mount} && {old} && {new} && LC_ALL=C ls -A out && "$0" -e 'textFile("out")'"#);
        let folder = Folder::new();
        let output = finish(start(&folder, Command::new("unshare").args(["-m", "sh", "-c", &script, RDD])), "");
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
#[ignore = "needs the right to mount"]
fn a_mounted_file_on_a_full_disk_keeps_its_old_contents() {
    let mount = "mkdir small && mount -t tmpfs -o size=16k none small && echo old >small/real && touch out \
                 && mount --bind small/real out";
    let save = r#""$0" -e 'range(0, 99999).saveAsTextFile("out", single = true, overwrite = true)'"#;
    let script = format!("{mount} && ! {save} && LC_ALL=C ls -A && cat out");
    let folder = Folder::new();
    let output = finish(start(&folder, Command::new("unshare").args(["-m", "sh", "-c", &script, RDD])), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "out\nsmall\nold\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("no space"), "{output:?}");
}

#[test]
fn a_writer_goes_on_after_the_reader_of_the_output_has_gone() {
    let folder = Folder::new();
    let script =
        r#"val file = new PrintWriter("out"); for (n <- 1 to 20000) println(n); file.print("x"); file.close()"#;
    let mut child = rdd(&folder, script);
    drop(child.stdout.take());
    assert!(finish(child, "").status.success());
    assert_eq!(run(&folder, r#"textFile("out")"#), "x\n");
}

#[test]
fn saves_happen_after_the_reader_of_the_output_has_gone() {
    let printing = "range(0, 100000) | map(_ * 2)\nfor (n <- 1 to 20000) println(n)\n";
    let saving = r#"parallelize(List("old")).saveAsTextFile("out")"#;
    let through_a_def = format!("def save() = {saving}\n{printing}save()");
    for (arguments, input) in [
        (vec!["-e", &format!("{printing}{saving}\nwhile (true) println(1)")], String::new()),
        (vec!["-e", &through_a_def], String::new()),
        (vec![], format!("{printing}{saving}\n")),
    ] {
        let folder = Folder::new();
        let mut child = start(&folder, Command::new(RDD).args(arguments));
        drop(child.stdout.take());
        assert!(finish(child, &input).status.success());
        assert_only_old(&folder);
    }
}

#[test]
fn a_job_that_fails_leaves_the_old_result() {
    let folder = Folder::new();
    save_old(&folder);
    let script = r#"parallelize(-9 to 0, 3).map(1 / _).saveAsTextFile("out", overwrite = true)"#;
    assert_eq!(finish(rdd(&folder, script), "").status.code(), Some(1));
    assert_only_old(&folder);
}

#[test]
fn standard_input_is_answered_line_by_line() {
    let folder = Folder::new();
    let mut child = rdd(&folder, "stdin() | map toUpperCase");
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for word in ["one", "two"] {
        writeln!(child.stdin.as_mut().unwrap(), "{word}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), word.to_uppercase());
    }
    assert!(finish(child, "").status.success());
}

#[test]
fn standard_input_is_read_once_unless_it_is_cached() {
    let folder = Folder::new();
    let twice = |source: &str| finish(rdd(&folder, &format!("val r = {source}; r.count() + r.count()")), "a\nb\n");
    assert_mentions(&String::from_utf8_lossy(&twice("stdin()").stderr), &["only once", "cache"]);
    assert_eq!(twice("stdin().cache()").stdout, b"4\n");
}
