//! The memory and the threads that the system lets this process have.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::os::{address_limit, get_physical_memory_bytes};
use crate::data::context::SessionContext;
use crate::errors::{Error, Result};
use crate::language::foreign;
use crate::message;

/// Runs `work`, which holds a session, as one of this many threads.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    /// Only the part that is used takes memory, but all of it counts against a limit on addresses.
    const STACK_BYTES: usize = 64 << 20;
    const LEAST_STACK_BYTES: usize = 8 << 20;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_limit().is_some() {
        // SAFETY: it only changes a setting. Otherwise the C allocator takes 128 MiB of addresses for each thread.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    let share = address_limit().map_or(usize::MAX, |bytes| bytes / 8 / threads);
    let stack_bytes = share.clamp(LEAST_STACK_BYTES, STACK_BYTES);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes).build() {
        Ok(pool) => Ok(pool.install(work)),
        Err(cause) => {
            Err(Error::new(message!("cannot start {threads} threads: {cause}", threads, cause = foreign(&cause)))
                .help(message!("ask for fewer with `--threads`")))
        }
    }
}

/// From now on, cancels the session's work whenever the process grows past its memory limit.
pub fn watch_memory(context: Arc<SessionContext>) {
    const PAUSE: Duration = Duration::from_millis(20);
    /// What was freed may stay resident, so after an error only further growth counts.
    const GROWTH: usize = 32 << 20;
    let watcher = move || {
        let mut threshold = context.budget.limit;
        // A short run is over before the first look.
        std::thread::sleep(PAUSE);
        while let Some(held) = resident_bytes() {
            if held > threshold {
                context.token.fail(context.budget.create_limit_error());
                threshold = held + GROWTH;
            }
            threshold = threshold.min(held + GROWTH).max(context.budget.limit);
            std::thread::sleep(PAUSE);
        }
    };
    // Without a watcher, whatever takes much at one stroke still asks first.
    drop(std::thread::Builder::new().spawn(watcher));
}

#[cfg(not(target_os = "linux"))]
fn resident_bytes() -> Option<usize> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem)
}

/// Linux can tell the memory that no file backs.
#[cfg(target_os = "linux")]
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<usize>().ok()? << 10)
}

/// What the machine has, or what its container or `ulimit -v` allows.
pub fn usable_bytes() -> usize {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    // Stacks, and what the allocator keeps in reserve, take addresses too.
    let limits = [container_limit(&groups, Path::new("/sys/fs/cgroup")), address_limit().map(|bytes| bytes / 3)];
    limits.into_iter().flatten().fold(get_physical_memory_bytes(), usize::min)
}

/// The least limit of the process's control groups and of those above them, in either version of the mechanism.
fn container_limit(groups: &str, mount: &Path) -> Option<usize> {
    let mut files = Vec::new();
    for line in groups.lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => continue,
        };
        files.extend(Path::new(group.trim_start_matches('/')).ancestors().map(|group| root.join(group).join(file)));
    }
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_anywhere_above_the_group_counts() {
        let mount = tempfile::tempdir().unwrap();
        let limits = [
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/jobs/memory.limit_in_bytes", "3000"),
            ("memory/jobs/7/memory.limit_in_bytes", "5000"),
            ("user/memory.max", "2000"),
            ("user/shell/memory.max", "max"),
        ];
        for (file, limit) in limits {
            let path = mount.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{limit}\n")).unwrap();
        }
        assert_eq!(container_limit("5:cpu,cpuacct:/user\n4:memory:/jobs/7\n0::/\n", mount.path()), Some(3000));
        assert_eq!(container_limit("0::/user/shell\n", mount.path()), Some(2000));
        assert_eq!(container_limit("0::/\n", mount.path()), None);
    }
}
