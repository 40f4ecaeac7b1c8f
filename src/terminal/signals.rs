//! Ctrl-C and requests to end. Work is first asked to stop, so that a half-written output is cleared away.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::SIGINT;

use rdd_core::data::context::SessionContext;

/// How long work is given to stop by itself before the process ends.
const GRACE: Duration = Duration::from_millis(500);

static LAST_SIGNAL: AtomicI32 = AtomicI32::new(SIGINT);
static HAS_COME: AtomicBool = AtomicBool::new(false);
static IS_WAITING: AtomicBool = AtomicBool::new(false);

/// At a prompt, Ctrl-C only ever stops the work. Anywhere else, a second one ends work that does not stop.
pub fn listen(context: Arc<SessionContext>, has_prompt: bool) -> io::Result<()> {
    let (mut signals, restore_terminal) = system::listen(has_prompt)?;
    let wait = move || {
        let is_final = |&signal: &i32| {
            let is_repeat = context.token.check().is_err();
            LAST_SIGNAL.store(signal, SeqCst);
            HAS_COME.store(true, SeqCst);
            context.token.interrupt();
            signal != SIGINT || (!has_prompt && (is_repeat || IS_WAITING.load(SeqCst)))
        };
        signals.find(is_final);
        if !IS_WAITING.load(SeqCst) {
            std::thread::sleep(GRACE);
        } else {
            restore_terminal();
        }
        die()
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// Waits for the user. There is no work to clear away meanwhile, so a request to end is obeyed at once.
pub fn waiting<T>(read: impl FnOnce() -> T) -> T {
    IS_WAITING.store(true, SeqCst);
    let input = read();
    IS_WAITING.store(false, SeqCst);
    input
}

/// Whether the process has been asked to end, and not just to stop its work.
pub fn is_ending() -> bool {
    LAST_SIGNAL.load(SeqCst) != SIGINT
}

/// Ends the process by the signal that it got. A shell stops its loop only if it sees that, and not a mere status.
pub fn die() -> ! {
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(LAST_SIGNAL.load(SeqCst));
    signal_hook::low_level::exit(status().into())
}

/// Whether a signal has come.
pub fn has_come() -> bool {
    HAS_COME.load(SeqCst)
}

/// The status of a run that a signal stopped, as a shell would report it.
pub fn status() -> u8 {
    128 + LAST_SIGNAL.load(SeqCst) as u8
}

/// Each `listen` gives the signals as they come, and what puts the terminal back as it was.
#[cfg(unix)]
mod system {
    use std::io::{self, Write};

    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub fn listen(has_prompt: bool) -> io::Result<(impl Iterator<Item = i32>, impl FnOnce())> {
        // A write past the system's limit on a file's size then fails, as on a full disk, and does not end the process.
        signal_hook::flag::register(SIGXFSZ, super::Arc::new(super::AtomicBool::new(false)))?;
        // Without a prompt a hang-up is left alone, so that `nohup` works.
        let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(has_prompt.then_some(SIGHUP)))?;
        let modes = has_prompt.then(|| tcgetattr(io::stdin()).ok()).flatten();
        // The line editor has the terminal in raw mode, with bracketed paste on. If it is gone, no matter.
        let restore = move || {
            if let Some(modes) = modes {
                let _ = tcsetattr(io::stdin(), OptionalActions::Now, &modes);
                let _ = io::stderr().write_all(b"\x1b[?2004l\n");
            }
        };
        Ok((std::iter::from_fn(move || signals.forever().next()), restore))
    }
}

/// Only Ctrl-C comes here, and that never ends the process at a prompt.
#[cfg(windows)]
mod system {
    pub fn listen(_: bool) -> std::io::Result<(impl Iterator<Item = i32>, impl FnOnce())> {
        let (sender, signals) = std::sync::mpsc::channel();
        ctrlc::set_handler(move || _ = sender.send(super::SIGINT)).map_err(std::io::Error::other)?;
        Ok((signals.into_iter(), || {}))
    }
}
