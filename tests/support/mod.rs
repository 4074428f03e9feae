//! Real git repositories in temporary directories, cut off from the user's config.
#![allow(dead_code, reason = "each test binary uses a different part")]

#[cfg(unix)]
pub mod claude_layouts;
pub mod claude_settings;
pub mod random;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::{env, fs};

use assert_fs::TempDir;
use predicates::Predicate;
use predicates::str::contains;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-codex-budget");
pub const CONFIG: &str = ".codex/config.toml";
pub const POLICY: &str = ".codex-budget.toml";
pub const LIMIT: usize = 32_768;

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn project_text(relative: &str) -> String {
    fs::read_to_string(project_path(relative)).unwrap()
}

/// The first code block after `marker` in a page of the docs.
pub fn code_block(page: &str, marker: &str) -> String {
    let text = project_text(page);
    let after = text.split_once(marker).unwrap_or_else(|| panic!("no {marker:?} in {page}")).1;
    after.split("```").nth(1).unwrap().split_once('\n').unwrap().1.to_owned()
}

/// Exactly `len` bytes in lines that no other `tag` shares. A longer text extends a shorter one.
pub fn text(tag: &str, len: usize) -> String {
    let lines = (1..).map(|line| format!("{:<39}\n", format!("{tag} rule {line} must always hold.")));
    lines.flat_map(String::into_bytes).take(len).map(char::from).collect()
}

/// Compares with a file of the project. `SNAPSHOTS=overwrite` rewrites it.
#[track_caller]
pub fn matches_file(relative: &str, actual: &str) {
    snapbox::assert_data_eq!(actual, snapbox::Data::read_from(&project_path(relative), None).raw());
}

#[track_caller]
pub fn snapshot(name: &str, actual: &str) {
    matches_file(&format!("tests/snapshots/{name}.txt"), actual);
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        // Without `sh`, git on Windows fails on any hook, and a test must not take that for a blocked commit.
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!stderr.starts_with("error: cannot spawn"), "cannot run \"sh\" for a hook: {stderr}");
        let decode = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: decode(output.stdout), stderr: decode(output.stderr) }
    }

    pub fn both(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.both());
        self
    }

    #[track_caller]
    pub fn says(self, expected: &str) -> Self {
        assert!(contains(expected).eval(&self.both()), "no {expected:?} in:\n{}", self.both());
        self
    }

    #[track_caller]
    pub fn omits(self, unwanted: &str) -> Self {
        assert!(!contains(unwanted).eval(&self.both()), "{unwanted:?} in:\n{}", self.both());
        self
    }

    #[track_caller]
    pub fn passes_in_silence(self) {
        assert_eq!((self.code, self.both().as_str()), (0, ""));
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.both()))
    }
}

#[derive(Clone)]
pub struct Repo {
    temp: Rc<TempDir>,
    pub dir: PathBuf,
    /// Where `git-codex-budget` is found, if anywhere.
    pub bin_dir: Option<PathBuf>,
}

impl Repo {
    /// An empty directory that is no repository.
    pub fn plain() -> Self {
        let temp = TempDir::new().unwrap();
        let base = dunce::canonicalize(&temp).unwrap();
        let repo = Self {
            temp: Rc::new(temp),
            dir: base.join("repo"),
            bin_dir: Path::new(BINARY).parent().map(Path::to_owned),
        };
        fs::create_dir_all(&repo.dir).unwrap();
        fs::create_dir_all(repo.home()).unwrap();
        repo
    }

    pub fn new() -> Self {
        Self::init("")
    }

    pub fn init(options: &str) -> Self {
        let repo = Self::plain();
        repo.git(&format!("init -q -b main {options}"));
        repo
    }

    /// One commit with a file of each size.
    pub fn with(files: &[(&str, usize)]) -> Self {
        let repo = Self::new();
        repo.sized(files).commit();
        repo
    }

    pub fn home(&self) -> PathBuf {
        self.temp.join("home")
    }

    /// The same environment in another directory, given relative to this one.
    pub fn at(&self, relative: &str) -> Self {
        Self { dir: self.dir.join(relative), ..self.clone() }
    }

    /// A second checkout of `HEAD`, as Git for Windows writes it. `git clone` would need `sh`, which Wine lacks.
    pub fn with_autocrlf(&self) -> Self {
        self.git("init -q -b main ../windows");
        let other = self.at("../windows");
        other.write(".git/objects/info/alternates", self.git("rev-parse --absolute-git-dir") + "/objects");
        other.git("config core.autocrlf true");
        other.git(&format!("reset -q --hard {}", self.git("rev-parse HEAD")));
        other
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_personal = |name: &OsString| {
            let prefixes =
                ["GIT_", "GITHEAD_", "GITHUB_", "PRE_COMMIT", "PREK_", "CODEX_", "XDG_", "CLICOLOR", "NO_COLOR"];
            *name == "CI" || prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
        };
        for (name, _) in env::vars_os().filter(|(name, _)| is_personal(name)) {
            command.env_remove(name);
        }
        let installed = |dir: &PathBuf| dir.join(Path::new(BINARY).file_name().unwrap()).exists();
        let inherited: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).filter(|dir| !installed(dir)).collect();
        command.env("PATH", env::join_paths(self.bin_dir.iter().cloned().chain(inherited)).unwrap());
        command.current_dir(&self.dir).env("HOME", self.home()).env("USERPROFILE", self.home());
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", self.temp.parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            command.env(format!("GIT_{role}_DATE"), "2026-01-01T12:00:00Z");
        }
        command.env("CODEX_BUDGET_SYSTEM_DIR", self.home().join("etc/codex"));
        command.env("GIT_EDITOR", "true").env("LC_ALL", "C");
        command
    }

    pub fn sh(&self, script: &str) -> Run {
        Run::of(self.command("sh").args(["-ec", script]))
    }

    pub fn try_git(&self, arguments: &str) -> Run {
        Run::of(self.command("git").args(arguments.split_whitespace()))
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.try_git(arguments).exits(0).stdout.trim_end().to_owned()
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(BINARY).args(arguments.split_whitespace()))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --format json")).json()
    }

    /// Each finding as `severity rule path`.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let word = |finding: &Value, key: &str| finding[key].as_str().unwrap().to_owned();
        let describe = |finding| ["severity", "rule", "path"].map(|key| word(finding, key)).join(" ");
        self.json(arguments)["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.make_room(path.as_ref()), content).unwrap();
        self
    }

    pub fn sized(&self, files: &[(&str, usize)]) -> &Self {
        for &(path, len) in files {
            self.write(path, text(path.strip_suffix("/AGENTS.md").unwrap_or(path), len));
        }
        self
    }

    pub fn limit(&self, dir: &str, bytes: usize) -> &Self {
        self.write(Path::new(dir).join(CONFIG), format!("project_doc_max_bytes = {bytes}\n"))
    }

    #[cfg(unix)]
    pub fn link(&self, path: impl AsRef<Path>, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.make_room(path.as_ref())).unwrap();
        self
    }

    pub fn script(&self, path: &str, content: &str) -> &Self {
        self.write(path, content);
        #[cfg(unix)]
        self.sh(&format!("chmod +x '{path}'")).exits(0);
        self
    }

    fn make_room(&self, path: &Path) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.is_symlink() || path.is_file() {
            fs::remove_file(&path).unwrap();
        }
        path
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.dir.join(path)).unwrap()
    }

    pub fn stage(&self) -> &Self {
        self.git("add -Af");
        self
    }

    /// Commits everything, past any hook.
    pub fn commit(&self) -> &Self {
        self.stage().git("commit -q --no-verify --allow-empty -m change");
        self
    }

    /// Stages everything and commits through the hooks.
    pub fn try_commit(&self) -> Run {
        self.stage().try_git("commit -q -m change")
    }

    pub fn installed(self) -> Self {
        self.run("install").exits(0);
        self
    }
}

/// One key of each item of a JSON list.
#[track_caller]
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap_or_else(|| panic!("no list: {list}")).iter().map(|item| item[key].clone()).collect()
}
