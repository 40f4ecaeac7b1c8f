//! Any script is refused or runs, without a panic. Running finds the type holes that checking alone would not.
#![no_main]

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rdd::data::context::SessionContext;
use rdd::engine::Console;
use rdd::interpret::{Options, Session};
use rdd::platform::Platform;

const PATIENCE: Duration = Duration::from_millis(300);

libfuzzer_sys::fuzz_target!(|text: &str| {
    rdd_fuzz::on_large_stack(|| {
        // On this platform a script can touch no file and start no program.
        let context = Arc::new(SessionContext::with_memory_limit(512 << 20));
        let mut options = Options { platform: Platform::in_memory(), context: context.clone(), ..Options::default() };
        options.budget.bytes = 32 << 20;
        let mut session = Session::new(options, Arc::new(Console::silent()), &[]);
        rdd::teach::hints::attach(&mut session);
        for_a_moment(context, || drop(session.run_script("fuzz", text)));
    });
});

fn for_a_moment(context: Arc<SessionContext>, work: impl FnOnce()) {
    let (running, ended) = channel::<()>();
    let timer = std::thread::spawn(move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            context.token.interrupt();
        }
    });
    work();
    drop(running);
    timer.join().unwrap();
}
