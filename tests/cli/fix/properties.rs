//! Holds every plan on generated Markdown to its promises, without parsing any. `FIX_CASES` sets how many are tried.

use std::collections::HashSet;
use std::path::Path;

use fastrand::Rng;

use super::generate::{Block, Generator, Role, anchors};
use crate::support::{POLICY, Repo, Run};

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

/// The text with LFs, and without the marks of its headings, the numbers of its items and the destinations of its links.
fn masked(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace("[no](link.md)", "[no] link.md");
    let unmarked = |line: &str| match line.contains("<!--h") {
        true => line.trim_start_matches(['#', ' ']).to_owned(),
        false => line.trim_start_matches(char::is_numeric).to_owned(),
    };
    let mut text: String = text.replace("-->\n---", "-->").split_inclusive('\n').map(unmarked).collect();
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
    assert!(texts[0].replace("\r\n", "\n").starts_with(&guide.blocks[0].text));
    for Block { text, role } in &guide.blocks {
        if *role == Role::Table {
            rows_keep_their_head(text, &plain.concat());
            continue;
        }
        let wanted = masked(text) + "\n";
        let places: Vec<_> = plain.iter().enumerate().filter_map(|(n, text)| Some((n, text.find(&wanted)?))).collect();
        let is_lead_in = |&(file, offset): &(usize, usize)| {
            // Definitions may stand between a lead-in and its list.
            let mut later = plain[file][offset + wanted.len()..].lines();
            let next = later.find(|line| !line.is_empty() && !line.starts_with(['[', ' '])).unwrap_or_default();
            text.len() <= 260 && (next.starts_with(['-', '.', '|', '`']) || is_pointer(next))
        };
        let may_repeat = *role == Role::Repeatable || places.iter().all(is_lead_in);
        assert!(places.len() == 1 || (may_repeat && !places.is_empty()), "{places:?} of {text}");
        assert!(*role != Role::Fixed || texts[0].replace("\r\n", "\n").contains(text), "{text} changed");
    }
    for text in &texts {
        assert!(text.len() <= 30_000);
        items_keep_their_lead_in_and_number(text);
        assert_eq!(text.matches('\n').count(), text.matches(guide.line_end).count());
        assert_eq!(text.contains('\r'), guide.line_end != "\n");
        for label in text.split(" see [").skip(1).map(|rest| rest.split_once(']').unwrap().0) {
            let first = text.split_once(&format!("\n[{label}]: ")).map(|(_, definition)| definition);
            assert!(first.is_some_and(|definition| !definition.starts_with("again")), "{label}");
        }
    }
    for moved in &texts[1..] {
        let titles = moved.lines().skip(1).filter(|line| line.starts_with("# ") && line.contains("<!--h"));
        assert!(moved.starts_with("# ") && titles.count() == 0, "{moved}");
    }
}

fn rows_keep_their_head(table: &str, all: &str) {
    let head = table.lines().take(2).collect::<Vec<_>>().join("\n");
    for row in table.lines().skip(2) {
        let holders: Vec<_> = all.split("\n\n").filter(|block| block.contains(row)).collect();
        assert!(holders.len() == 1 && holders[0].trim_start().starts_with(&head), "{row} in {holders:?}");
    }
}

fn items_keep_their_lead_in_and_number(text: &str) {
    let (mut list, mut shown) = ("", None);
    for line in text.lines().filter(|line| !line.is_empty()) {
        let item = line.split_once(" item ").filter(|_| !is_pointer(line));
        let Some((marker, (place, rest))) =
            item.and_then(|(marker, rest)| Some((marker, rest.split_once(" of list ")?)))
        else {
            list = line.strip_prefix("Never run list ").unwrap_or(list);
            shown = None;
            continue;
        };
        assert!(!list.is_empty() && rest.starts_with(list), "{line} is under the lead-in {list:?}");
        shown =
            marker.trim_end_matches('.').parse::<usize>().ok().map(|written| shown.map_or(written, |last| last + 1));
        assert!(shown.is_none_or(|shown| shown.to_string() == place), "{line} is shown as {shown:?}");
    }
}

fn is_pointer(line: &str) -> bool {
    line.contains(" in [`")
}

/// The number of each piece of text, as a reader meets them who follows every pointer on the spot.
fn reading_order(repo: &Repo, path: &str) -> Vec<usize> {
    let mut order = Vec::new();
    for line in repo.text(path).lines() {
        if let Some((_, rest)) = line.split_once(" in [`") {
            order.extend(reading_order(repo, rest.split_once('`').unwrap().0));
        } else if !is_pointer(line) && !line.starts_with("[^") {
            let words = line.split([' ', '*']).collect::<Vec<_>>();
            order.extend(
                words[..words.len() - 1].iter().filter_map(|word| word.strip_prefix('t')?.parse::<usize>().ok()),
            );
        }
    }
    order
}

/// Runs `mend`, and holds the order of the text to what it was.
fn in_order(repo: &Repo, guides: &[Guide], mend: impl FnOnce()) {
    let order = |guide: &Guide| {
        // A short paragraph before a list is its lead-in, and is met again before a later part.
        let mut seen = HashSet::new();
        reading_order(repo, guide.path).into_iter().filter(|number| seen.insert(*number)).collect::<Vec<_>>()
    };
    let orders = || guides.iter().map(order).collect::<Vec<_>>();
    let before = orders();
    mend();
    assert_eq!(orders(), before);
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
    let is_linked = rng.u8(..3) == 0 && cfg!(unix);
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
            .filter(|(_, heading)| heading != "h")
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
    #[cfg(unix)]
    if is_linked {
        repo.link("a/AGENTS.md", "../docs/real.md");
    }
    repo.write("docs/index.md", (0..9).map(|_| link(rng, &targets, "", "../") + "\n").collect::<String>());
    repo.write(".gitattributes", if is_converted { "*.md text eol=crlf\n" } else { "" });
    repo.write("img/logo.png", "").write("img/note.md", "").write("b/AGENTS.md", "# Small\n");
    let cap = format!("[[budget]]\nfiles = ['/AGENTS.md']\nmax-lines = {MOST_ROOT_LINES}\n");
    let cap = if rng.u8(..4) == 0 { cap.as_str() } else { "" };
    let shares = if rng.bool() { "root" } else { "equal" };
    let policy = format!("max-bytes = {LIMIT}\nprotect = ['Kept']\nfix-shares = '{shares}'\n{cap}");
    repo.write(OCCUPIED, "Ours.\n").write(POLICY, policy).commit();
    ["docs/index.md", "b/AGENTS.md"].iter().for_each(|path| std::fs::remove_file(repo.dir.join(path)).unwrap());
    repo.git("checkout -q .");
    guides
}

fn writes_nothing_beside_an_unstaged_edit(repo: &Repo, path: &str) {
    let text = repo.text(path);
    repo.write(path, text.clone() + "Unstaged.").run("fix --write").exits(2);
    assert_eq!(repo.git("status --porcelain -uall"), format!(" M {path}"));
    assert_eq!(repo.text(path), text.clone() + "Unstaged.");
    repo.write(path, text);
}

/// The tree that `fix` with these arguments would stage, by way of its patch.
fn patched_tree(repo: &Repo, arguments: &str) -> String {
    let (index, patch) = (repo.dir.join(".git/patched"), repo.run(&format!("fix --patch {arguments}")).exits(0).stdout);
    repo.write(".git/fix.patch", patch).write(&index, repo.read(".git/index"));
    let git = |arguments: &[&str]| Run::of(repo.command("git").env("GIT_INDEX_FILE", &index).args(arguments)).exits(0);
    git(&["apply", "--cached", ".git/fix.patch"]);
    git(&["write-tree"]).stdout.trim().to_owned()
}

fn mends(repo: &Repo, guides: &[Guide]) {
    let chain_bytes = || guides.iter().map(|guide| repo.read(guide.path).len()).sum::<usize>();
    let plan = repo.run("fix --format json").exits(0).json();
    let (files, policy, old_root) = (plan["files"].as_array().unwrap(), repo.text(POLICY), repo.text("AGENTS.md"));
    writes_nothing_beside_an_unstaged_edit(repo, files.last().unwrap()["path"].as_str().unwrap());
    repo.write(".git/plan.toml", repo.run("fix --emit-plan").exits(0).stdout);
    let can_spare_root = repo.run("fix --spare /AGENTS.md").code == 0;
    let trees = ["", "--plan .git/plan.toml"].map(|arguments| patched_tree(repo, arguments));
    in_order(repo, guides, || _ = repo.mend(""));
    assert_eq!(trees, [(); 2].map(|()| repo.git("write-tree")), "{}", repo.text(".git/plan.toml"));
    assert!(!repo.staged().iter().any(|path| path == "b/AGENTS.md" || path.eq_ignore_ascii_case(OCCUPIED)));
    let findings = repo.findings("doctor");
    let is_harm = |found: &String| {
        ["overflow", "dead-", "orphaned-"].iter().any(|rule| found.contains(rule)) && !found.ends_with(OCCUPIED)
    };
    assert!(!findings.iter().any(is_harm), "{findings:?}");

    assert!(chain_bytes() <= LIMIT);
    if policy.contains("max-lines") {
        assert!(repo.text("AGENTS.md").lines().count() <= MOST_ROOT_LINES);
    } else if policy.contains("equal") {
        assert!(chain_bytes() <= LIMIT - HEADROOM || plan["notes"].to_string().contains("to have the headroom"));
    } else if old_root.len() <= LIMIT && can_spare_root {
        assert_eq!(masked(&repo.text("AGENTS.md")), masked(&old_root));
    }
    is_whole(repo, guides);
}

fn is_whole(repo: &Repo, guides: &[Guide]) {
    for guide in guides {
        nothing_is_lost(repo, guide);
        family(repo, guide).iter().for_each(|path| links_lead_where_they_did(repo, path));
    }
    links_lead_where_they_did(repo, "docs/index.md");
}

/// Adds about `len` bytes to a guide: at its end, or just above one of its pointers.
fn grow(rng: &mut Rng, repo: &Repo, guide: &mut Guide, next: &mut usize, len: usize) {
    let mut generator = Generator { rng, next: *next, up: guide.up, has_rules: true };
    let mut added = generator.blocks(len);
    *next = generator.next;
    added.iter_mut().for_each(|block| block.text = block.text.replace("LINK", ""));
    let (text, end) = (repo.text(guide.path), guide.line_end);
    let more = joined(&added).replace('\n', end);
    // Text below a pointer belongs to its section, and so is read before the subsections in its file. A heading parts them.
    let pointers: Vec<_> = text.match_indices("\nThis section is in").map(|(at, _)| at + 1).collect();
    match rng.choice(pointers).filter(|_| rng.u8(..4) == 0 && !more.contains("<!--h")) {
        Some(at) => repo.write(guide.path, format!("{}{more}{end}{end}{}", &text[..at], &text[at..])),
        None if ends_in_subsections(repo, &text) => {
            repo.write(guide.path, format!("{text}{end}{end}## More{end}{end}{more}{end}"))
        }
        None => repo.write(guide.path, format!("{text}{end}{end}{more}{end}")),
    };
    guide.blocks.extend(added);
}

fn ends_in_subsections(repo: &Repo, text: &str) -> bool {
    let Some((_, rest)) = text.rsplit_once(" in [`") else { return false };
    let moved = repo.text(rest.split_once('`').unwrap().0);
    moved.lines().skip(1).any(|line| line.contains("<!--h") || line.ends_with("# More"))
}

fn cases(default: u64) -> u64 {
    std::env::var("FIX_CASES").map_or(default, |cases| cases.parse().unwrap())
}

#[test]
fn every_plan_keeps_its_promises_and_so_does_the_next() {
    for seed in std::env::var("FIX_SEED").map_or(0, |seed| seed.parse().unwrap())..cases(16) {
        println!("seed {seed}");
        let (rng, repo, next) = (&mut Rng::with_seed(seed), Repo::new(), &mut 0);
        let mut guides = generate(rng, &repo, next);
        mends(&repo, &guides);

        repo.commit();
        let which = rng.usize(..2);
        grow(rng, &repo, &mut guides[which], next, 7000);
        let grown = repo.stage().text(guides[which].path);
        // A change may not take from a root that did not grow, so it can be left without a plan.
        if repo.run("fix --mode change").code == 0 {
            in_order(&repo, &guides, || _ = repo.mend("--mode change"));
            is_whole(&repo, &guides);
        }
        repo.git("reset -q --hard");
        repo.write(guides[which].path, grown).commit();
        mends(&repo, &guides);
    }
}

#[test]
fn thirty_rounds_of_growth_and_fix_keep_the_text_whole_and_in_order() {
    for seed in std::env::var("FIX_SEED").map_or(0, |seed| seed.parse().unwrap())..cases(16).div_ceil(8) {
        let (rng, repo, next) = (&mut Rng::with_seed(1000 + seed), Repo::new(), &mut 0);
        let mut guides = generate(rng, &repo, next);
        // What must stay adds up over the rounds, and needs this room.
        repo.write(POLICY, "max-bytes = 24000\nprotect = ['Kept']\n").commit();
        for round in 0..30 {
            println!("seed {seed}, round {round}");
            let which = rng.usize(..2);
            grow(rng, &repo, &mut guides[which], next, 1500);
            repo.stage();
            in_order(&repo, &guides, || {
                if rng.bool() || repo.run("fix --write --mode change").code == 1 {
                    repo.run("fix --write").exits(0);
                }
            });
            repo.run("check").exits(0);
            repo.commit();
        }
        is_whole(&repo, &guides);
    }
}
