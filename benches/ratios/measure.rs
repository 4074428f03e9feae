//! Times whole processes, in turns, so that a busy machine slows each side alike.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios")
}

pub fn command(dir: &Path, line: &str) -> Command {
    let binary = env::var_os("RATIOS_BINARY").unwrap_or(env!("CARGO_BIN_EXE_git-codex-budget").into());
    let ours = Path::new(&binary).parent().unwrap().to_owned();
    let path: Vec<_> =
        [ours, scratch().join("venv/bin")].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())).collect();
    let mut words = line.split(' ');
    // Looked up here, since a search of PATH would make the standard library fork instead of spawn.
    let name = words.next().unwrap();
    let program = path.iter().map(|dir| dir.join(name)).find(|program| program.is_file());
    let mut command = Command::new(program.unwrap_or_else(|| panic!("{name} is not installed")));
    command.args(words).current_dir(dir).env("PATH", env::join_paths(path).unwrap());
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").env_remove("LD_LIBRARY_PATH");
    command
}

pub fn output(dir: &Path, line: &str) -> String {
    let output = command(dir, line).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{line} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// The median milliseconds of each command, after one round to warm the caches.
pub fn milliseconds<const N: usize>(dir: &Path, rounds: usize, lines: [&str; N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..=rounds {
        for (line, times) in lines.iter().zip(&mut times) {
            let mut command = command(dir, line);
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            // `doctor` and the other linters exit 1 over their findings.
            let may_find = line.ends_with(" doctor") || !line.starts_with("git");
            assert!(status.success() || (status.code() == Some(1) && may_find), "{line} failed");
        }
    }
    times.map(|times| median(times[1..].to_vec()))
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Peak resident memory, as GNU time reports it. This is a median, since huge pages move one run by 2 MiB or more.
pub fn mebibytes(dir: &Path, line: &str) -> f64 {
    let mut peaks = Vec::new();
    for _ in 0..7 {
        let output = command(dir, &format!("time -f %M {line}")).stdout(Stdio::null()).output().unwrap();
        peaks.push(String::from_utf8_lossy(&output.stderr).lines().last().unwrap().parse::<f64>().unwrap() / 1024.0);
    }
    median(peaks)
}
