//! Runs the tables in the pages on the gate, on waivers and on caps. Each column is a commit, and each row a file or a claim.

use std::fs::File;

use crate::support::{BINARY, Repo, Run, project_text, text};

struct Table {
    headers: Vec<String>,
    /// Each label, with a cell for each column.
    rows: Vec<(String, Vec<String>)>,
}

fn tables(page: &str) -> Vec<Table> {
    let cells =
        |line: &str| -> Vec<_> { line[1..line.len() - 1].split('|').map(|cell| cell.trim().to_owned()).collect() };
    let table = |block: &str| {
        let mut lines = block.lines().map(cells);
        let headers = lines.next().unwrap().split_off(1);
        Table { headers, rows: lines.skip(1).map(|mut cells| (cells.remove(0), cells)).collect() }
    };
    project_text(page).replace("\r\n", "\n").split("\n\n").filter(|block| block.starts_with("| |")).map(table).collect()
}

fn quoted(text: &str) -> Option<&str> {
    text.split('`').nth(1)
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(' ').filter_map(|word| word.replace(',', "").parse().ok()).collect()
}

/// `35,000`, `35,000 from `web``, `35,000, of which 15,000 from `web`` or the text itself in backticks.
fn content(path: &str, cell: &str) -> String {
    if cell.starts_with('`') {
        return quoted(cell).unwrap().to_owned();
    }
    let (sizes, own) = (numbers(cell), path.trim_end_matches("/AGENTS.md"));
    let shared = sizes[sizes.len() - 1];
    text(quoted(cell).unwrap_or(own), shared) + &text(own, sizes[0] - shared)
}

/// Stages the files of one column.
fn stage(repo: &Repo, table: &Table, column: usize) {
    repo.git("rm -rqf --ignore-unmatch .");
    for (row, (label, cells)) in table.rows.iter().enumerate().filter(|(_, (_, cells))| cells[column] != "-") {
        let cell = cells[..=column].iter().rfind(|cell| *cell != "the same").unwrap();
        if label.contains("waiver for") {
            let waiver =
                format!("id = '{row}'\nreason = 'why'\n[overflow.codex]\n'{}' = {cell}", quoted(label).unwrap());
            repo.write(format!(".codex-budget/waivers/{row}.toml"), waiver);
        } else if label.ends_with('`') {
            repo.write(quoted(label).unwrap(), content(quoted(label).unwrap(), cell));
        }
    }
    repo.stage();
}

fn push(repo: &Repo, table: &Table, ids: &[String], branch: &str) -> Run {
    let mut old = "0".repeat(40);
    repo.git("update-ref -d refs/heads/main");
    for (header, id) in table.headers.iter().zip(ids).filter(|(header, _)| header.ends_with("on the remote")) {
        repo.git(&format!("update-ref refs/heads/{} {id}", quoted(header).unwrap()));
        if quoted(header) == Some(branch) {
            old.clone_from(id);
        }
    }
    repo.write("../updates", format!("{old} {} refs/heads/{branch}\n", ids[ids.len() - 1]));
    Run::of(repo.command(BINARY).args(["hook", "pre-receive"]).stdin(File::open(repo.dir.join("../updates")).unwrap()))
}

/// Returns how many verdicts were checked.
fn run(table: &Table) -> usize {
    let (repo, mut ids, mut verdicts) = (Repo::new(), Vec::<String>::new(), 0);
    for (column, header) in table.headers.iter().enumerate() {
        let parents = match (table.headers[0].as_str(), column) {
            ("Merge base", 1 | 2) => &ids[..1],
            ("Merge base", 3) => &ids[1..],
            _ => &ids[column.saturating_sub(1)..],
        };
        if let [head, merged @ ..] = parents {
            repo.git(&format!("update-ref HEAD {head}"));
            merged.iter().for_each(|parent| _ = repo.write(".git/MERGE_HEAD", parent));
        }
        stage(&repo, table, column);
        let parents: String = parents.iter().map(|parent| format!(" -p {parent}")).collect();
        ids.push(repo.git(&format!("commit-tree {}{parents} -m {column}", repo.git("write-tree"))));

        for (label, cell) in table.rows.iter().map(|(label, cells)| (label, &cells[column])) {
            if label.ends_with(" loses") && cell != "-" {
                let shown = repo.json(&format!("show {}", quoted(label).unwrap_or(".")));
                assert_eq!(shown["lost_bytes"], numbers(cell)[0], "{label} in {header}: {:?}", table.rows);
            } else if label == "Verdict" && !cell.is_empty() {
                let is_push = header.to_lowercase().contains("pushed to");
                let run = if is_push { push(&repo, table, &ids, quoted(header).unwrap()) } else { repo.run("hook") };
                let verdict = match run.code {
                    0 if run.both().contains("warning[overflow]") => "warning",
                    0 => "passes",
                    1 => "blocked",
                    _ => "an error",
                };
                assert_eq!(cell.split(',').next(), Some(verdict), "{header}: {:?}\n{}", table.rows, run.both());
                run.says(cell.split('"').nth(1).unwrap_or(""));
                verdicts += 1;
            }
        }
    }
    verdicts
}

#[test]
fn the_examples_of_the_gate_hold() {
    let verdicts: Vec<_> = tables("docs/gate.md").iter().map(run).collect();
    assert!(verdicts.iter().sum::<usize>() >= 20 && !verdicts.contains(&0), "{verdicts:?}");
}

#[test]
fn the_examples_of_waivers_and_caps_hold() {
    let verdicts: Vec<_> =
        ["docs/waivers.md", "docs/budgets.md"].into_iter().flat_map(tables).map(|table| run(&table)).collect();
    assert!(verdicts.iter().sum::<usize>() >= 10 && !verdicts.contains(&0), "{verdicts:?}");
}
