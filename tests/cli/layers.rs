//! The source keeps to its layers.

use std::collections::{BTreeMap, BTreeSet};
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

/// The names that lead to a file or a folder from the crate's root.
type Module = Vec<String>;

/// Each path that begins with `crate` or `super`, with its braces expanded, as seen from `module`.
fn paths_in(module: &[String], source: &str) -> Vec<Module> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String =
        code.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, " "]).collect();
    let (mut paths, mut open, mut path) = (Vec::new(), Vec::<Module>::new(), Module::new());
    for piece in code.replace("::", ":").split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let (word, end) = piece.split_at(piece.char_indices().last().unwrap().0);
        match word {
            "crate" => path = vec![word.into()],
            "super" if path.is_empty() => path = [&["crate".into()], &module[..module.len() - 1]].concat(),
            "super" => _ = path.pop(),
            "" => {}
            _ if !path.is_empty() => path.push(word.into()),
            _ => {}
        }
        match end {
            ":" => continue,
            "{" if word.is_empty() && !path.is_empty() => open.push(path.clone()),
            _ if path.len() > 1 && Some(&path) != open.last() => paths.push(path[1..].to_vec()),
            _ => {}
        }
        if end == "}" {
            open.pop();
        }
        path = open.last().cloned().unwrap_or_default();
    }
    paths
}

/// The modules that import each other in a circle. In each folder, a subfolder counts as one module. A `mod.rs` lists its
/// children and takes no part, but what it re-exports counts as the child's.
fn circles(files: &BTreeMap<Module, String>) -> BTreeSet<String> {
    let mut imports: BTreeMap<&[String], BTreeSet<Module>> = BTreeMap::new();
    for (module, source) in files {
        for mut target in paths_in(module, source) {
            let shared = module.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
            if shared == module.len() || shared == target.len() {
                continue;
            }
            target.truncate(shared + 1);
            let exports = files.get(&target[..shared]).map_or("", String::as_str).split("use self::").skip(1);
            let names = |export: &&str| {
                export
                    .split(';')
                    .next()
                    .unwrap()
                    .split([':', '{', '}', ',', ' ', '\n'])
                    .any(|name| name == target[shared])
            };
            if !files.contains_key(&target) {
                let Some(export) = exports.into_iter().find(names) else { continue };
                target[shared] = export.split(':').next().unwrap().to_owned();
            }
            if target != module[..=shared] {
                imports.entry(&module[..=shared]).or_default().insert(target);
            }
        }
    }
    // What is left after taking away all that has no import, or no importer, lies on a circle.
    loop {
        let known: BTreeSet<_> = imports.keys().map(|module| module.to_vec()).collect();
        let imported: BTreeSet<_> = imports.values().flatten().cloned().collect();
        imports.retain(|module, targets| imported.contains(*module) && !targets.is_disjoint(&known));
        if imports.len() == known.len() {
            let name = |(module, targets): (&&[String], &BTreeSet<Module>)| {
                let targets: Vec<_> =
                    targets.intersection(&known).map(|target| target.last().unwrap().as_str()).collect();
                format!("{} -> {}", module.join("::"), targets.join(", "))
            };
            return imports.iter().map(name).collect();
        }
    }
}

fn module_of(path: &str) -> Module {
    path.trim_end_matches(".rs").split(['/', '\\']).filter(|name| *name != "mod").map(str::to_owned).collect()
}

#[test]
fn a_circle_is_found_through_braces_subfolders_and_re_exports() {
    let files = |b: &str| {
        let files = [
            ("x/mod", "pub use self::a::{A, Z};"),
            ("x/a", "use super::{c, b::B};"),
            ("x/b/mod", ""),
            ("x/b/inner", b),
            ("x/c", ""),
        ];
        circles(&files.into_iter().map(|(path, source)| (module_of(path), source.to_owned())).collect())
    };
    assert_eq!(Vec::from_iter(files("use crate::x::Z;")), ["x::a -> b", "x::b -> a"]);
    assert_eq!(files("fn f() { super::super::a::g() }").len(), 2);
    assert_eq!(files("use crate::x::c::C;\n// crate::x::a"), BTreeSet::new());
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let src = project_path("src");
    let file = |path: PathBuf| {
        (module_of(path.strip_prefix(&src).unwrap().to_str().unwrap()), fs::read_to_string(&path).unwrap())
    };
    let circles = circles(&sources(&src).into_iter().map(file).collect());
    assert!(circles.is_empty(), "{circles:#?}");
}
