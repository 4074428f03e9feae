/// Reading a large index is mostly page faults, and this allocator asks for huge pages where it can.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    git_codex_budget::run()
}
