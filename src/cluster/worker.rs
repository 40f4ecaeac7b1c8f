//! The process that an executor starts to run tasks, one after another. It talks through standard input and output.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::GREETING;
use super::frame::{Frame, Tag};
use super::link::{self, Link};
use super::on_executor::{self, Assignment, broken};
use super::report::decode;
use super::work::{Work, decode_stage};
use rdd_core::data::Broadcast;
use rdd_core::data::context::SessionContext;
use rdd_core::errors::Result;
use rdd_core::platform::native::with_threads;

pub struct Worker {
    link: Arc<Mutex<Link>>,
    /// By their keys. Each is fetched and decoded once, however many tasks use it.
    broadcasts: HashMap<u64, Broadcast>,
    _guard: Option<Child>,
}

impl Worker {
    /// Greets the executor. The process ends when its input does: the task was cancelled, or the executor has gone.
    pub fn start() -> Result<Worker> {
        let mut out = File::from(io::stdout().as_fd().try_clone_to_owned().map_err(broken)?);
        writeln!(out, "{GREETING}").map_err(broken)?;
        #[cfg(target_os = "linux")]
        for pipe in [io::stdin().as_fd(), out.as_fd()] {
            // A larger pipe means fewer switches between the two processes. Any size works.
            let _ = rustix::pipe::fcntl_setpipe_size(pipe, super::frame::CHUNK_BYTES);
        }
        let link = Link::new(out, |frames| {
            link::listen(BufReader::with_capacity(64 << 10, io::stdin()), frames);
            std::process::exit(1)
        });
        Ok(Worker { link: Arc::new(Mutex::new(link)), broadcasts: HashMap::new(), _guard: start_guard() })
    }

    /// Returns only if the executor cannot be reached.
    pub fn serve(mut self) -> Result<()> {
        let mut next = self.next_task()?;
        let threads = next.1.numbers[1] as usize;
        with_threads(threads, || {
            loop {
                let (slices, task) = next;
                let _entered = Arc::<SessionContext>::default().enter();
                let assignment = self.unpack(&slices, &task);
                on_executor::run(&self.link, assignment)?;
                next = self.next_task()?;
            }
        })?
    }

    /// Its slices, and its own frame.
    fn next_task(&self) -> Result<(Vec<u8>, Frame)> {
        let mut link = self.link.lock();
        link.receive().and_then(|frame| link.receive_blocks(frame)).map_err(broken)
    }

    fn unpack(&mut self, slices: &[u8], task: &Frame) -> Result<Assignment> {
        let work: Work = decode(&task.bytes)?;
        self.broadcasts.retain(|key, _| work.live_broadcasts.contains(key));
        let broadcasts = work.broadcasts.iter().map(|&key| self.broadcast(key)).collect::<Result<_>>()?;
        Ok(Assignment {
            stage: decode_stage(&work.stage, broadcasts)?,
            work,
            slices: decode(slices)?,
            partition: task.numbers[0] as usize,
            threads: task.numbers[1] as usize,
        })
    }

    fn broadcast(&mut self, key: u64) -> Result<Broadcast> {
        if !self.broadcasts.contains_key(&key) {
            let mut link = self.link.lock();
            let answer = link.ask(Tag::Broadcast, &[key], &[]).and_then(|frame| link.receive_blocks(frame));
            self.broadcasts.insert(key, decode(&answer.map_err(broken)?.0)?);
        }
        Ok(self.broadcasts[&key].clone())
    }
}

/// The commands of `pipe` must end with this process, even if it is killed. So it leads a process group, with a shell
/// in it that kills the whole group when its input closes.
fn start_guard() -> Option<Child> {
    rustix::process::setsid().ok()?;
    let mut shell = Command::new("sh");
    shell.args(["-c", "read nothing; kill -9 0"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().ok()
}
