//! Holds every plan on generated Markdown to its promises, without parsing any. `FIX_CASES` sets how many are tried.

use std::path::Path;

use fastrand::Rng;

use super::generate::{Block, Generator, Role, anchors};
use crate::support::{POLICY, Repo};

const LIMIT: usize = 12_000;
const HEADROOM: usize = LIMIT / 10;
const MOST_ROOT_LINES: usize = 120;
/// It has the name that the commonest title would get, in another case.
const OCCUPIED: &str = "AGENTS.d/NOTES.md";

struct Guide {
    /// The real file, and its folder.
    path: &'static str,
    folder: &'static str,
    up: &'static str,
    blocks: Vec<Block>,
    line_end: &'static str,
}

/// The text with LFs, and without the destinations of its links.
fn masked(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace("[no](link.md)", "[no] link.md");
    for (opener, closers) in [("](", ") "), ("src=\"", "\""), ("]: <", ">")] {
        let mut parts = text.split(opener);
        let first = parts.next().unwrap().to_owned();
        text = parts.fold(first, |done, part| done + opener + &part[part.find(|c| closers.contains(c)).unwrap()..]);
    }
    text
}

/// The file itself, then those in its folder.
fn family(repo: &Repo, guide: &Guide) -> Vec<String> {
    let moved = repo.git(&format!("-c core.quotePath=false ls-files {}", guide.folder));
    [guide.path].into_iter().chain(moved.lines().filter(|path| *path != OCCUPIED)).map(str::to_owned).collect()
}

fn nothing_is_lost(repo: &Repo, guide: &Guide) {
    let paths = family(repo, guide);
    let texts: Vec<_> = paths.iter().map(|path| repo.text(path)).collect();
    let plain: Vec<_> = texts.iter().map(|text| masked(text) + "\n").collect();
    assert!(plain[0].starts_with(&guide.blocks[0].text));
    let mut last = vec![0; paths.len()];
    for Block { text, role } in &guide.blocks {
        let wanted = masked(text) + "\n";
        let places: Vec<_> = plain.iter().enumerate().filter_map(|(n, text)| Some((n, text.find(&wanted)?))).collect();
        assert!(places.len() == 1 || (*role == Role::Repeatable && !places.is_empty()), "{places:?} of {text}");
        assert!(*role != Role::Fixed || texts[0].replace("\r\n", "\n").contains(text), "{text} changed");
        // A later run adds to the end of a file, so only the text that stays is in one order.
        for (file, offset) in places.into_iter().filter(|(file, _)| *file == 0 || is_new(repo, &paths[*file])) {
            assert!(offset >= std::mem::replace(&mut last[file], offset), "{text} is out of order");
        }
    }
    for text in &texts {
        assert_eq!(text.matches('\n').count(), text.matches(guide.line_end).count());
        assert_eq!(text.contains('\r'), guide.line_end != "\n");
        for label in text.split(" see [").skip(1).map(|rest| rest.split_once(']').unwrap().0) {
            assert!(text.contains(&format!("\n[{label}]: ")) || text.starts_with(&format!("[{label}]: ")), "{label}");
        }
    }
}

fn is_new(repo: &Repo, path: &str) -> bool {
    !repo.dir.join(".git/earlier").join(path).exists()
}

fn links_lead_where_they_did(repo: &Repo, path: &str) {
    let text = repo.text(path);
    let resolve = |written: &str| match written.strip_prefix('/') {
        Some(rooted) => repo.dir.join(rooted),
        None if written.is_empty() => repo.dir.join(path),
        None => repo.dir.join(Path::new(path).parent().unwrap()).join(written),
    };
    for opener in ["[logo](", "logo src=\"", "]: <"] {
        for rest in text.split(opener).skip(1) {
            let written = &rest[..rest.find([')', '?', '"', '>']).unwrap()];
            assert!(resolve(written).is_file(), "{written} in {path}");
        }
    }
    for (heading, rest) in text.split("[to ").skip(1).map(|rest| rest.split_once("](").unwrap()) {
        let (written, anchor) = rest.split_once(')').unwrap().0.split_once('#').unwrap();
        let found = anchors(&std::fs::read_to_string(resolve(written)).unwrap());
        assert!(found.contains(&(anchor.to_owned(), heading.to_owned())), "{written}#{anchor} in {path}");
    }
}

fn joined(blocks: &[Block]) -> String {
    blocks.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n")
}

/// A link, for the file `from`, to any heading of any guide.
fn link(rng: &mut Rng, targets: &[(&str, String, String)], from: &str, up: &str) -> String {
    let (path, anchor, heading) = &targets[rng.usize(..targets.len())];
    let way = if *path == from && rng.bool() {
        String::new()
    } else {
        format!("{}{path}", if rng.bool() { up } else { "/" })
    };
    format!("[to {heading}]({way}#{anchor})")
}

fn generate(rng: &mut Rng, repo: &Repo, next: &mut usize) -> Vec<Guide> {
    let is_linked = rng.u8(..3) == 0;
    let own = if is_linked { ("docs/real.md", "docs/AGENTS.d") } else { ("a/AGENTS.md", "a/AGENTS.d") };
    let is_converted = rng.u8(..4) == 0;
    let mut guides = Vec::new();
    for (path, folder, up) in [("AGENTS.md", "AGENTS.d", ""), (own.0, own.1, "../")] {
        let (len, front) = (rng.usize(7000..22_000), if rng.u8(..3) == 0 { "---\nkey: value\n---\n" } else { "" });
        let title = format!("{}{front}# Title<!--h0{}-->", if rng.u8(..4) == 0 { "\u{feff}" } else { "" }, up.len());
        let line_end = if is_converted || rng.u8(..4) == 0 { "\r\n" } else { "\n" };
        let mut generator = Generator { rng, next: *next, up, has_rules: false };
        let blocks = [Block { text: title, role: Role::Repeatable }].into_iter().chain(generator.blocks(len)).collect();
        *next = generator.next;
        guides.push(Guide { path, folder, up, blocks, line_end });
    }
    let of = |guide: &Guide| {
        anchors(&joined(&guide.blocks))
            .into_iter()
            .map(|(name, heading)| (guide.path, name, heading))
            .collect::<Vec<_>>()
    };
    let targets: Vec<_> = guides.iter().flat_map(of).collect();
    for guide in &mut guides {
        for block in &mut guide.blocks {
            block.text = block.text.replace("LINK", &link(rng, &targets, guide.path, guide.up));
        }
        repo.write(
            guide.path,
            (joined(&guide.blocks) + if rng.bool() { "\n" } else { "" }).replace('\n', guide.line_end),
        );
    }
    if is_linked {
        repo.link("a/AGENTS.md", "../docs/real.md");
    }
    repo.write("docs/index.md", (0..9).map(|_| link(rng, &targets, "", "../") + "\n").collect::<String>());
    repo.write(".gitattributes", if is_converted { "*.md text eol=crlf\n" } else { "" });
    repo.write("img/logo.png", "").write("img/note.md", "").write("b/AGENTS.md", "# Small\n");
    let cap = format!("[[budget]]\nfiles = ['/AGENTS.md']\nmax-lines = {MOST_ROOT_LINES}\n");
    let cap = if rng.u8(..4) == 0 { cap.as_str() } else { "" };
    repo.write(OCCUPIED, "Ours.\n").write(POLICY, format!("max-bytes = {LIMIT}\nprotect = ['Kept']\n{cap}")).commit();
    repo.sh("rm docs/index.md b/AGENTS.md; git checkout -q .").exits(0);
    guides
}

fn writes_nothing_beside_an_unstaged_edit(repo: &Repo, path: &str) {
    let text = repo.text(path);
    repo.write(path, text.clone() + "Unstaged.").run("fix --write").exits(2);
    assert_eq!(repo.git("status --porcelain -uall"), format!(" M {path}"));
    assert_eq!(repo.text(path), text.clone() + "Unstaged.");
    repo.write(path, text);
}

fn mends(repo: &Repo, guides: &[Guide]) {
    let chain_bytes = || guides.iter().map(|guide| repo.read(guide.path).len()).sum::<usize>();
    let (required, plan) = (chain_bytes() + HEADROOM - LIMIT, repo.run("fix --format json").exits(0).json());
    let files = plan["files"].as_array().unwrap();
    writes_nothing_beside_an_unstaged_edit(repo, files.last().unwrap()["path"].as_str().unwrap());
    let patch =
        "cp .git/index .git/patched; git codex-budget fix --patch | GIT_INDEX_FILE=.git/patched git apply --cached";
    let patched = repo.sh(&format!("{patch}; GIT_INDEX_FILE=.git/patched git write-tree")).exits(0).stdout;
    assert_eq!(repo.mend("").git("write-tree"), patched.trim());
    assert!(!repo.staged().iter().any(|path| path == "b/AGENTS.md" || path.eq_ignore_ascii_case(OCCUPIED)));
    let findings = repo.findings("doctor");
    assert!(!findings.iter().any(|found| found.contains("overflow") || found.contains("dead-")), "{findings:?}");

    let loaded = repo.run("show a --text").stdout;
    let lacks_headroom = plan["notes"].to_string().contains("to have the headroom");
    assert!(chain_bytes() <= LIMIT - if lacks_headroom { 0 } else { HEADROOM });
    let moved: u64 = plan["moves"].as_array().unwrap().iter().map(|moved| moved["bytes"].as_u64().unwrap()).sum();
    if repo.text(POLICY).contains("max-lines") {
        assert!(repo.text("AGENTS.md").lines().count() <= MOST_ROOT_LINES);
    } else {
        assert!(moved as usize <= required * 5 / 4 + 2000 * files.len(), "{moved} bytes move for {required}");
    }
    for guide in guides {
        nothing_is_lost(repo, guide);
        for (index, path) in family(repo, guide).iter().enumerate() {
            links_lead_where_they_did(repo, path);
            assert!(index == 0 || loaded.contains(&format!("[`{path}`](AGENTS.d/")), "no pointer to {path}");
        }
    }
    links_lead_where_they_did(repo, "docs/index.md");
}

#[test]
fn every_plan_keeps_its_promises_and_so_does_the_next() {
    for seed in 0..std::env::var("FIX_CASES").map_or(12, |cases| cases.parse().unwrap()) {
        println!("seed {seed}");
        let (rng, repo, mut next) = (&mut Rng::with_seed(seed), Repo::new(), 0);
        let mut guides = generate(rng, &repo, &mut next);
        mends(&repo, &guides);

        repo.sh("git checkout-index -a --prefix=.git/earlier/").exits(0);
        let guide = &mut guides[rng.usize(..2)];
        let mut added = Generator { rng, next, up: guide.up, has_rules: true }.blocks(7000);
        added.iter_mut().for_each(|block| block.text = block.text.replace("LINK", ""));
        let more = format!("\n\n{}\n", joined(&added)).replace('\n', guide.line_end);
        let (path, grown) = (guide.path, repo.text(guide.path) + &more);
        guide.blocks.extend(added);
        repo.commit().write(path, &grown).stage().mend("--mode change");
        guides.iter().for_each(|guide| nothing_is_lost(&repo, guide));
        repo.git("reset -q --hard");
        repo.write(path, grown).commit();
        mends(&repo, &guides);
    }
}
