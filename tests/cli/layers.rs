//! The source keeps to its layers.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::project_path;

const LAYERS: [&str; 10] = ["text", "repo", "load", "policy", "gate", "fix", "commands", "hooks", "report", "cli"];

fn sources(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// What a file `depth` modules below the crate's root must not mention in `layer`.
fn trespasses(layer: usize, depth: usize, source: &str) -> Vec<String> {
    let mut forbidden: Vec<_> = LAYERS[layer + 1..].iter().map(|later| format!("crate::{later}")).collect();
    // Either of these would hide the layer's name from this test.
    forbidden.push("crate::{".into());
    forbidden.extend(LAYERS[layer + 1..].iter().map(|later| format!("{}{later}", "super::".repeat(depth))));
    forbidden.extend((LAYERS[layer] != "cli").then(|| "clap::".into()));
    forbidden.extend((LAYERS[layer] != "repo").then(|| "gix::Repository".into()));
    forbidden.retain(|text| source.contains(text));
    forbidden
}

#[test]
fn no_layer_uses_a_later_one() {
    assert_eq!(trespasses(2, 1, "use crate::gate::judge; use super::cli;"), ["crate::gate", "super::cli"]);
    let src = project_path("src");
    for path in sources(&src) {
        let names: Vec<_> = path.strip_prefix(&src).unwrap().iter().map(|name| name.to_str().unwrap()).collect();
        if matches!(names[..], ["lib.rs" | "main.rs"]) {
            continue;
        }
        let layer = LAYERS.iter().position(|layer| *layer == names[0]).expect("every module is in a layer");
        let depth = names.len() - usize::from(path.ends_with("mod.rs"));
        assert_eq!(trespasses(layer, depth, &fs::read_to_string(&path).unwrap()), [""; 0], "{}", path.display());
    }
}
