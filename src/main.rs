fn main() -> std::process::ExitCode {
    git_codex_budget::run()
}
