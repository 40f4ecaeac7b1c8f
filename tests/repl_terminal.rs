//! The real binary at a pseudo-terminal. A test types keys, and waits until the screen shows something.

mod common;

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::blocking::{Command, Pty, open};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};
use tempfile::TempDir;

const ROWS: u16 = 200;
const COLUMNS: u16 = 80;
const CTRL_C: &str = "\x03";
const CLEAR_LINE: &str = "\x15";
const UP: &str = "\x1b[A";
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// Every byte that the program wrote.
    written: Vec<u8>,
}

impl Terminal {
    fn start(command: Command, folder: &Path) -> Terminal {
        let (pty, far_end) = open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let child = command
            .current_dir(folder)
            .env("XDG_STATE_HOME", folder)
            .env("TERM", "xterm")
            .env("RDD_LANG", "en")
            .spawn(far_end)
            .unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), channel());
        let (reader, mut buffer) = (pty.clone(), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Terminal {
            pty,
            child,
            output,
            emulator: vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0),
            written: Vec::new(),
        }
    }

    fn repl_in(folder: &Path) -> Terminal {
        let mut terminal = Terminal::start(Command::new(common::RDD).env_remove("NO_COLOR"), folder);
        terminal.prompt();
        terminal
    }

    fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    #[track_caller]
    fn until(&mut self, what: &str, is_there: impl Fn(&str) -> bool) {
        while !is_there(&self.screen()) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { panic!("no {what} in:\n{}", self.screen()) };
            self.emulator.process(&bytes);
            self.written.extend(bytes);
        }
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Terminal {
        self.until(text, |screen| screen.contains(text));
        self
    }

    #[track_caller]
    fn prompt(&mut self) -> &mut Terminal {
        self.until("empty prompt", |screen| screen.trim_end().ends_with("\nrdd>"));
        self
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn enter(&mut self, input: &str, reply: &str) -> &mut Terminal {
        self.press(input).press("\r").shows(reply).prompt()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn repl() -> (Terminal, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Terminal::repl_in(folder.path()), folder)
}

#[test]
fn completion_offers_what_fits_the_type() {
    let (mut terminal, _folder) = repl();
    terminal.enter("val words = parallelize(List(\"a\")); val counts = words | map pair", "counts: RDD");
    terminal.press("words | redu\t").shows("words | reduce");
    terminal.press("(+)\r").shows("res0: String = a").prompt();
    terminal.press("counts | \t").shows("reduceByKeyLocally");
    assert!(
        !terminal.screen().contains("stdev") && !terminal.screen().contains("toUpperCase"),
        "{}",
        terminal.screen()
    );
    terminal.press("countByK\t\r").shows("Map(a -> 1)").prompt();
    terminal.press("| getOrE\t").shows("| getOrElse");
}

#[test]
fn completion_knows_fields_paths_and_commands() {
    let (mut terminal, folder) = repl();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/a book.txt"), "one\n").unwrap();
    terminal.enter(
        "case class City(name: String, people: Int); val cities = parallelize(List(City(\"Oslo\", 7)))",
        "cities:",
    );
    terminal.press("cit\t.map(_.peo\t").shows("cities.map(_.people").press(CLEAR_LINE);
    terminal.press("cities | filter peo\t > 3 && na\t").shows("filter people > 3 && name").press(CLEAR_LINE);
    terminal.press("cities.map(town => to\t.name.toUpp\t").shows(".name.toUpperCase").press(CLEAR_LINE);
    fs::write(folder.path().join("t.csv"), "weight (g),colour\n1,red\n").unwrap();
    terminal
        .press("tableFile(\"t.csv\") | summarizeBy colo\t, sum(`we\t")
        .shows("colour, sum(`weight (g)`")
        .press(CLEAR_LINE);
    terminal.press("math.sq\t").shows("math.sqrt").press(CLEAR_LINE);
    terminal
        .press("textF\t(\"da\t\t")
        .shows("textFile(\"data/a book.txt")
        .press("\") | first\r")
        .shows("= one")
        .prompt();
    terminal.press(":he\t zipWithU\t").shows(":help zipWithUniqueId");
}

#[test]
fn the_hint_is_the_signature_and_is_never_entered() {
    let (mut terminal, _folder) = repl();
    terminal.press("parallelize(").shows("// parallelize[A](seq: List[A]");
    terminal.press("1 to 3) | take ").shows("// take(num: Int): List[A]");
    terminal.enter("2\x1b[C", "res0: List[Int] = List(1, 2)");
    assert!(terminal.screen().contains("| take 2\nres0"), "{}", terminal.screen());
}

const PROGRAM: &str = "// Counts words.\rval counts = sc.parallelize(List(\"a b a\"))\r  .flatMap(_.split(\" \")) // words\r\r  \
                       .map((_, 1))\r  .reduceByKey(_ + _)\r\r/* The\r answer */\rcounts.collect()\r  .sorted\r";

#[test]
fn a_pasted_program_runs_whole() {
    let (mut terminal, _folder) = repl();
    terminal.enter(
        &format!("\x1b[200~{PROGRAM}:type counts\x1b[201~"),
        "res0: List[(String, Int)] = List((a,2), (b,1))\nRDD[(String, Int)]",
    );
    assert_eq!(terminal.screen().matches("counts: RDD").count(), 1);
}

#[test]
fn a_program_pasted_as_plain_keys_gives_the_same_answer() {
    let (mut terminal, _folder) = repl();
    terminal.press(PROGRAM).shows("res1: List[(String, Int)] = List((a,2), (b,1))");
}

#[test]
fn an_unfinished_input_takes_more_lines_or_is_cancelled() {
    let (mut terminal, _folder) = repl();
    terminal.press("def twice(n: Int) = {\r").shows("cancel with Ctrl-C").enter("n *\r2\r}", "defined function twice");
    terminal.enter("parallelize(1 to 3) |\rmap twice | collect", "List(2, 4, 6)");
    terminal.press("val lost = (1 +\r").shows("(1 +\n").press(CTRL_C).prompt().enter("lost", "`lost` is not defined");
}

#[test]
fn ctrl_c_stops_a_job_or_a_loop_and_keeps_the_session() {
    let (mut terminal, _folder) = repl();
    terminal.enter(
        "val runs = longAccumulator; val kept = parallelize(1 to 4).map { n => runs.add(1); n }.cache; kept.count",
        "res0: Int = 4",
    );
    terminal
        .press("range(0, 1L << 60) | filter _ % 7 == 8 | count\r")
        .shows("rows/s")
        .shows("stage 0 (filter)  0/2 tasks");
    terminal.press(CTRL_C).shows("interrupted").prompt();
    assert!(!terminal.screen().contains("rows/s"), "{}", terminal.screen());
    terminal.press("println(\"go\" * 2); while (true) {}\r").shows("gogo").press(CTRL_C);
    terminal.until("second notice", |screen| screen.matches("interrupted").count() == 2);
    terminal.prompt().enter("(kept.sum, runs.value)", "(10.0,4)");
}

#[test]
fn no_error_ends_the_session() {
    let (mut terminal, _folder) = repl();
    terminal.enter("val kept = 41", "kept: Int");
    terminal.enter("1 +* 2)", "unmatched").enter("kept.size", "has no `size`").enter("kept / 0", "by zero");
    terminal.enter("textFile(\"absent\") | count", "×").enter(":lod x", "did you mean `:load`");
    terminal.enter("def down(n: Int): Int = 1 + down(n + 1); down(0)", "deep");
    (&*terminal.pty).write_all(b"\xff").unwrap();
    terminal.shows("not UTF-8").prompt().enter("kept + 1", "res0: Int = 42").press("\x04");
    assert_eq!(terminal.status(), Some(0));
}

#[test]
fn history_lasts_and_is_private() {
    let (mut first, folder) = repl();
    first.enter("6 * 7", "42").enter("List(1,\r2)", "List(1, 2)").press(":quit\r");
    assert_eq!(first.status(), Some(0));
    assert_eq!(fs::metadata(folder.path().join("rdd/history")).unwrap().permissions().mode() & 0o077, 0);
    let mut second = Terminal::repl_in(folder.path());
    second.enter(&UP.repeat(2), "List(1, 2)").enter("\x126 *", "Int = 42");
}

#[test]
fn a_request_to_end_is_obeyed_at_the_prompt_and_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::HUP] {
        let (mut terminal, _folder) = repl();
        terminal.signal(signal);
        assert_eq!(terminal.child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(tcgetattr(&*terminal.pty).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON));
    }
}

#[test]
fn a_table_fits_the_terminal_and_data_cannot_command_it() {
    let (mut terminal, _folder) = repl();
    terminal.enter(
        "val w = \"宽\" * 30; List((w, 1234567890123L, \"\\u001b[2J\", w, w, w, w, w)) | show",
        "3 more columns: _6, _7, _8",
    );
    let screen = terminal.screen();
    let widths: Vec<usize> =
        screen.lines().filter(|line| line.starts_with(['┌', '│', '└'])).map(rdd::draw::width).collect();
    assert_eq!(widths, [80; 4], "{screen}");
    assert!(screen.contains("1234567890123 │ \\u001b[2J") && screen.contains("Tab completes"), "{screen}");
}

#[test]
fn colour_is_used_unless_it_is_refused() {
    let has_colour = |terminal: &mut Terminal| {
        terminal.prompt().enter("val n = 1", "n: Int").enter("m", "not defined");
        String::from_utf8_lossy(&terminal.written).contains("\x1b[3")
    };
    let (mut terminal, folder) = repl();
    assert!(has_colour(&mut terminal));
    assert!(!has_colour(&mut Terminal::start(Command::new(common::RDD).env("NO_COLOR", "1"), folder.path())));
}

#[test]
fn progress_is_not_drawn_when_the_output_is_piped() {
    let (folder, slow) = (tempfile::tempdir().unwrap(), "parallelize(1 to 2) | pipe \"sleep 1\" | count");
    let shell = Command::new("sh").args(["-c", r#""$0" -e "$1" | cat; echo over"#, common::RDD, slow]);
    let mut terminal = Terminal::start(shell, folder.path());
    assert_eq!(terminal.shows("over").written.trim_ascii_end(), b"0\r\nover");
}

#[test]
fn a_lesson_waits_after_each_page_of_24_lines() {
    let folder = tempfile::tempdir().unwrap();
    for (name, _) in rdd::teach::lessons::BUILT_IN {
        let mut terminal = Terminal::start(Command::new(common::RDD).args(["learn", name]), folder.path());
        let is_waiting = |screen: &str| screen.lines().count() > 1 && screen.trim_end().ends_with("\nrdd>");
        loop {
            terminal.until("the next page", |screen| is_waiting(screen) || screen.contains("You solved"));
            let page = terminal.screen();
            assert!(page.trim_end().lines().filter(|line| !line.ends_with(":answer")).count() <= 24, "{name}\n{page}");
            if page.contains("You solved") {
                break;
            }
            terminal.emulator.process(b"\x1b[2J\x1b[H");
            terminal.press(":answer\r");
        }
    }
}
