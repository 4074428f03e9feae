//! Random edits on one side and a `fix` on the other. With the moved text put back, the result is git's own merge
//! without the `fix`. `RESOLVE_SEEDS` sets how many cases run.

use fastrand::Rng;

use super::text;
use crate::support::Repo;

const REPEATED: [&str; 3] = ["Run the tests.", "Keep it short.", "Ask first."];

/// Makes sections, each a list of blocks of lines. The first block is the heading.
struct Author {
    rng: Rng,
    serial: usize,
}

type Section = Vec<Vec<String>>;

impl Author {
    fn sentence(&mut self) -> String {
        self.serial += 1;
        let word = ["cache", "queue", "schema", "worker", "build"][self.rng.usize(..5)];
        match self.rng.u8(..12) {
            0..=2 => REPEATED[self.rng.usize(..REPEATED.len())].to_owned(),
            3 => format!("Note {} links to [the {word}](docs/notes.md).", self.serial),
            4 => format!("Note {} links to [the top](#guide).", self.serial),
            _ => format!("Note {} tells how the {word} works, and why it was built in that way.", self.serial),
        }
    }

    fn heading(&mut self, level: usize) -> Vec<String> {
        self.serial += 1;
        let title = if level == 3 && self.rng.bool() { "Notes".to_owned() } else { format!("Topic {}", self.serial) };
        vec![format!("{} {title}", "#".repeat(level))]
    }

    /// Another line for a block that begins with `first`.
    fn line_for(&mut self, first: &str) -> String {
        match first.chars().next() {
            Some('-') => format!("- {}", self.sentence()),
            Some('|') => format!("| {} |", self.sentence()),
            Some('`') => format!("make target-{}", self.rng.u8(..40)),
            _ => self.sentence(),
        }
    }

    fn blocks(&mut self) -> Vec<Vec<String>> {
        self.serial += 1;
        let lead_in = vec![format!("List {} has these:", self.serial)];
        let (top, like, most, bottom): (&[&str], _, _, &[&str]) = match self.rng.u8(..6) {
            0 | 1 => (&[], "-", 14, &[]),
            2 => (&["| Rule |", "|---|"], "|", 14, &[]),
            3 => (&["```sh"], "`", 4, &["```"]),
            _ => (&[], "", 4, &[]),
        };
        let mut block: Vec<_> = top.iter().map(|line| line.to_string()).collect();
        block.extend((0..self.rng.usize(2..most)).map(|_| self.line_for(like)));
        block.extend(bottom.iter().map(|line| line.to_string()));
        if matches!(like, "-" | "|") { vec![lead_in, block] } else { vec![block] }
    }

    fn section(&mut self) -> Section {
        let level = if self.rng.u8(..3) == 0 { 3 } else { 2 };
        let mut section = vec![self.heading(level)];
        section.extend((0..self.rng.usize(1..5)).flat_map(|_| self.blocks()));
        section
    }

    /// Half of the edits are at the first or last place, where moved parts have their edges.
    fn place(&mut self, places: std::ops::Range<usize>) -> usize {
        [places.start, places.end - 1, self.rng.usize(places.clone()), self.rng.usize(places)][self.rng.usize(..4)]
    }

    fn edit(&mut self, sections: &mut Vec<Section>) {
        let at = self.rng.usize(..sections.len());
        match self.rng.u8(..10) {
            0 => _ = sections.remove(at),
            1 => sections.insert(at + self.rng.usize(..2), self.section()),
            2 => sections[at][0] = self.heading(sections[at][0][0].matches('#').count()),
            3 => {
                let places = 1..sections[at].len() + 1;
                let place = self.place(places);
                let place = place - usize::from(sections[at][place - 1][0].ends_with(':'));
                sections[at].splice(place..place, self.blocks());
            }
            kind => {
                let place = self.place(1..sections[at].len());
                let block = &mut sections[at][place];
                let lines = match block[0].chars().next() {
                    _ if block[0].ends_with(':') => return block[0] = block[0].replace("has", "still has"),
                    Some('|') => 2..block.len(),
                    Some('`') => 1..block.len() - 1,
                    _ => 0..block.len(),
                };
                let (new, line) = (self.line_for(&block[0]), self.place(lines.clone()));
                match kind {
                    4 if lines.len() > 1 => _ = block.remove(line),
                    4..=6 => block[line] = new,
                    _ => block.insert(line + self.rng.usize(..2), new),
                }
            }
        }
    }

    fn edited(&mut self, sections: &[Section], edits: usize) -> Vec<Section> {
        let mut sections = sections.to_vec();
        (0..edits).for_each(|_| self.edit(&mut sections));
        sections
    }
}

fn render(sections: &[Section], line_end: &str) -> String {
    let blocks = sections.iter().flatten().map(|block| format!("\n{}\n", block.join("\n")));
    format!("# Guide\n\nWhat this is.\n{}", blocks.collect::<String>()).replace('\n', line_end)
}

/// A line with text. A heading has one `#`, since a move shifts it.
#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// Whether a blank line is above it. That is not known at the edge of a moved part.
    gap: Option<bool>,
    /// For a heading, its level and its file.
    heading: Option<(usize, String)>,
}

/// Appends the lines of `path` with each pointer replaced by its file, less the copies that this begins with.
fn put_back(repo: &Repo, path: &str, lines: &mut Vec<Line>) {
    let (whole, is_moved) = (text(repo, path).replace('\r', ""), path.contains("AGENTS.d/"));
    let (mut gap, mut may_be_copy) = (None, is_moved);
    for paragraph in whole.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()) {
        if let Some((_, rest)) = paragraph.split_once("[`AGENTS.d/") {
            put_back(repo, &format!("AGENTS.d/{}", rest.split('`').next().unwrap()), lines);
            (gap, may_be_copy) = (None, false);
            continue;
        }
        gap = gap.map(|_| true);
        for line in paragraph.trim().lines() {
            let level = line.bytes().take_while(|&byte| byte == b'#').count();
            let text = line[level.saturating_sub(1)..].replace("../AGENTS.md", "").replace("../", "");
            if may_be_copy && is_copy(&text, lines) {
                continue;
            }
            let is_rebased = line.contains("(../docs/") || line.contains("(../AGENTS.md#guide)");
            assert_eq!(is_rebased, is_moved && line.contains("]("), "{line} in {path}");
            lines.push(Line { text, gap, heading: (level > 0).then(|| (level, path.to_owned())) });
            (gap, may_be_copy) = (Some(false), false);
        }
    }
}

/// Whether the first lines of a moved file repeat a heading, or the top of the last list, table or code.
fn is_copy(line: &str, above: &[Line]) -> bool {
    let mut above = above.iter().rev().map(|line| line.text.as_str());
    match line {
        "# Notes" => above.find(|other| other.starts_with('#')) == Some(line),
        _ if line.starts_with('#') => above.any(|other| other == line),
        "| Rule |" | "|---|" => above.find(|other| *other == line || !other.starts_with(['-', '|'])) == Some(line),
        _ => line.ends_with(':') && above.any(|other| other == line),
    }
}

/// A new section goes next to a pointer, and not between the sections behind it. So those that `main` lacks come last.
fn new_sections_last(lines: &[Line], main: &str) -> Vec<Line> {
    let mut sections: Vec<_> = lines.chunk_by(|_, next| next.heading.is_none()).collect();
    sections.sort_by_key(|section| {
        let is_old = section[0].text != "# Notes" && main.lines().any(|line| line.ends_with(&section[0].text));
        (!is_old).then(|| Vec::from_iter(section.iter().map(|line| &line.text)))
    });
    sections.concat()
}

/// Whether a conflict was resolved.
fn case(seed: u64) -> bool {
    let mut author = Author { rng: Rng::with_seed(seed), serial: 0 };
    let base: Vec<_> = (0..author.rng.usize(7..11)).map(|_| author.section()).collect();
    let counts = [author.rng.usize(1..6), author.rng.usize(..2)];
    let [topic, main] = counts.map(|edits| author.edited(&base, edits));
    let line_end = if seed.is_multiple_of(4) { "\r\n" } else { "\n" };
    let [base, topic, main] = [base, topic, main].map(|sections| render(&sections, line_end));

    let repo = Repo::new();
    repo.limit("", main.len() * author.rng.usize(40..75) / 100).write("docs/notes.md", "").write("AGENTS.md", &base);
    repo.commit().git("switch -qc topic");
    repo.write("AGENTS.md", &topic).commit().git("switch -q main");
    repo.write("AGENTS.md", &main).stage();
    // With a limit that the headings alone exceed, there is no plan.
    if repo.run("fix --write").code == 1 {
        return false;
    }
    repo.commit().write("../base", base).write("../topic", topic).write("../main", &main);
    let expected = repo.try_git("merge-file --stdout ../main ../base ../topic");

    let command = ["merge", "rebase", "cherry-pick"][seed as usize % 3];
    let (own, other) = if author.rng.bool() { ("main", "topic") } else { ("topic", "main") };
    repo.git(&format!("switch -q {own}"));
    if expected.code != 0 || !repo.try_git(&format!("{command} {other}")).both().contains("CONFLICT") {
        return false;
    }
    let outcome = repo.run("resolve --format json");
    // A line that main adds can happen to equal a moved one, and then either could be meant.
    if counts[1] > 0 && outcome.json()["files"][0]["obstacle"]["kind"] == "ambiguous" {
        return false;
    }
    assert_eq!(outcome.code, 0, "seed {seed}: {}", outcome.both());

    let (mut actual, mut wanted) = (Vec::new(), Vec::new());
    put_back(&repo, "AGENTS.md", &mut actual);
    put_back(repo.write("../expected", expected.stdout), "../expected", &mut wanted);
    if actual.iter().map(|line| &line.text).ne(wanted.iter().map(|line| &line.text)) {
        [actual, wanted] = [actual, wanted].map(|lines| new_sections_last(&lines, &main));
    } else {
        let levels = actual.iter().zip(&wanted).filter_map(|(a, b)| a.heading.clone().zip(b.heading.clone()));
        for pair in levels.collect::<Vec<_>>().windows(2) {
            let [((first, file), (was, _)), ((second, other), (next, _))] = pair else { unreachable!() };
            assert!(file != other || next < was || second.cmp(first) == next.cmp(was), "seed {seed}: levels in {file}");
        }
    }
    for (number, (actual, wanted)) in actual.iter().zip(&wanted).enumerate() {
        let [actual, wanted] = [(&actual.text, actual.gap.or(wanted.gap)), (&wanted.text, wanted.gap)];
        assert_eq!(actual, wanted, "seed {seed}, line {number} with text");
    }
    assert_eq!(actual.len(), wanted.len(), "seed {seed}");
    for path in repo.git("ls-files AGENTS.md AGENTS.d").lines() {
        let whole = text(&repo, path);
        assert_eq!(whole.matches(line_end).count(), whole.lines().count(), "seed {seed}: line ends in {path}");
        assert_eq!(whole.matches("```sh").count() * 2, whole.matches("```").count(), "seed {seed}: fences in {path}");
    }
    assert_eq!(repo.git("diff --name-only"), "", "seed {seed}");
    true
}

#[test]
fn with_the_moved_text_put_back_the_result_is_gits_own_merge() {
    let seeds = std::env::var("RESOLVE_SEEDS").map_or(36, |seeds| seeds.parse().unwrap());
    let resolved = (0..seeds).filter(|&seed| case(seed)).count() as u64;
    assert!(resolved * 2 > seeds, "only {resolved} of {seeds} cases were resolved");
}
