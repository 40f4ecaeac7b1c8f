#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rdd::cli::main()
}

/// Rust's runtime allocates before `main`, and so reserves the first arena. The loader calls this earlier.
#[cfg(all(feature = "allocator", target_os = "linux"))]
#[used]
#[unsafe(link_section = ".init_array")]
static CONFIGURE_ALLOCATOR: extern "C" fn() = limit_arena_size;

/// Makes mimalloc reserve address space in small arenas under `ulimit -v`, where its default of 1 GiB would leave too
/// little for the stacks. It must not allocate.
#[cfg(all(feature = "allocator", target_os = "linux"))]
extern "C" fn limit_arena_size() {
    const DEFAULT_ARENA_BYTES: usize = 1 << 30;
    const ARENAS_PER_LIMIT: usize = 16;
    let Some(limit_bytes) = rdd::platform::native::os::address_limit() else { return };
    let arena_kibibytes = (limit_bytes / ARENAS_PER_LIMIT).min(DEFAULT_ARENA_BYTES) >> 10;
    // SAFETY: it only changes an option, and no other thread exists yet.
    unsafe { libmimalloc_sys::mi_option_set_default(libmimalloc_sys::mi_option_arena_reserve, arena_kibibytes as _) };
}
