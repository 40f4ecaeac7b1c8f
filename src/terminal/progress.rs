//! One line on the terminal that says how far a long job has come.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{is_dumb, look_of};
use rdd_core::draw::cut;
use rdd_core::draw::style::FAINT;
use rdd_core::language::{Language, grouped};
use rdd_core::platform::native::os;
use rdd_core::say;
use rdd_engine::{Action, Event, Goal, Listener, Stage};

const QUIET_START: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

/// There is one terminal, and so one line.
static JOB: Mutex<Option<Job>> = Mutex::new(None);
static TICKER: Once = Once::new();

struct Progress;

struct Job {
    started: Instant,
    stages: usize,
    /// None between stages, and in a stage that is itself using the terminal.
    stage: Option<Running>,
    is_drawn: bool,
}

struct Running {
    name: String,
    started: Instant,
    tasks: usize,
    done: usize,
    rows: u64,
}

/// What draws the line, if anyone would see it. What reads a pipe may write to the same terminal, so then nothing does.
pub fn listeners() -> Vec<Arc<dyn Listener>> {
    if io::stderr().is_terminal() && !is_dumb() && !os::is_pipe(io::stdout()) {
        vec![Arc::new(Progress)]
    } else {
        Vec::new()
    }
}

/// Takes the line away after a panic, when the job's end will never be told.
pub fn abandon() {
    JOB.try_lock_for(TICK).and_then(|mut job| job.take()).iter_mut().for_each(Job::erase);
}

impl Listener for Progress {
    fn on(&self, event: &Event) {
        let mut current = JOB.lock();
        match (event, &mut *current) {
            (Event::JobStarted(_), _) => {
                *current = Some(Job { started: Instant::now(), stages: 0, stage: None, is_drawn: false });
                // If no thread can be had, the job runs unwatched.
                let language = Language::spoken();
                TICKER.call_once(|| drop(std::thread::Builder::new().spawn(move || tick(language))));
            }
            (Event::StageStarted { rdd, stage, partitions }, Some(job)) => {
                let name = say!("stage {number} ({operator})", number = job.stages, operator = rdd.origin.operator);
                let running = Running { name, started: Instant::now(), tasks: partitions.len(), done: 0, rows: 0 };
                (job.stages, job.stage) = (job.stages + 1, (!uses_terminal(stage)).then_some(running));
            }
            (Event::Progress { rows, .. }, Some(Job { stage: Some(stage), .. })) => stage.rows += rows,
            (Event::TaskEnded { .. }, Some(Job { stage: Some(stage), .. })) => stage.done += 1,
            (Event::StageEnded | Event::JobEnded { .. }, Some(job)) => job.erase(),
            _ => {}
        }
    }
}

fn uses_terminal(stage: &Stage) -> bool {
    let prints =
        stage.printers > 0 || (matches!(stage.goal, Goal::Action(Action::Print)) && io::stdout().is_terminal());
    let reads_stdin = || stage.nodes.iter().any(|node| node.op.reads_pipe());
    prints || (io::stdin().is_terminal() && reads_stdin())
}

fn tick(language: Language) {
    language.speak();
    loop {
        JOB.lock().iter_mut().filter(|job| job.started.elapsed() >= QUIET_START).for_each(Job::draw);
        std::thread::sleep(TICK);
    }
}

impl Job {
    fn draw(&mut self) {
        let Some(Running { name, started, tasks, done, rows }) = &self.stage else { return };
        let (rate, seconds) = (*rows as f64 / started.elapsed().as_secs_f64(), self.started.elapsed().as_secs_f64());
        let (rows, rate, seconds) = (grouped(*rows), rounded(rate), format!("{seconds:.1}"));
        let line = say!(
            "{name}  {done}/{tasks} tasks  {rows} rows  {rate} rows/s  {seconds} s",
            name,
            done,
            tasks,
            rows,
            rate,
            seconds
        );
        let look = look_of(io::stderr());
        write(&format!(
            "{ERASE_LINE}{}",
            look.paint(FAINT, &cut(&line, look.width.unwrap_or(rdd_core::draw::WIDTH) - 1))
        ));
        self.is_drawn = true;
    }

    fn erase(&mut self) {
        self.stage = None;
        if std::mem::take(&mut self.is_drawn) {
            write(ERASE_LINE);
        }
    }
}

fn rounded(rate: f64) -> String {
    let (unit, size) =
        [("G", 1e9), ("M", 1e6), ("k", 1e3)].into_iter().find(|(_, size)| rate >= *size).unwrap_or(("", 1.0));
    format!("{:.1}{unit}", rate / size)
}

fn write(text: &str) {
    // Nobody is left to tell if standard error fails.
    let _ = io::stderr().write_all(text.as_bytes());
}
