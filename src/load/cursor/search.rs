//! Finds the files in a directory's folders of rules and skills, without reading any.

use super::names::{self, FOLDER, RULES_NAME, SKILLS_NAME, TOOL_FOLDERS};
use crate::load::folders::Folder;
use crate::load::names::is_among;
use crate::load::skills::SKILL_FILE;
use crate::repo::snapshot::{Kind, Resolved, Snapshot, Unknown, Why};
use crate::text::{RepoPath, sort};

const MOST_SKILL_DEPTH: usize = 10;
const SKIPPED_IN_SKILLS: [&str; 4] = ["build", "dist", "node_modules", "__pycache__"];
const CODEX_OWN_SKILLS: [&str; 5] = ["imagegen", "openai-docs", "plugin-creator", "skill-creator", "skill-installer"];

/// Something in a folder that is not a directory.
pub struct Item {
    /// As Cursor names it.
    pub path: RepoPath,
    pub target: Result<Resolved, Unknown>,
}

impl Item {
    /// Whether it cannot be followed or listed, and is not named like a file.
    pub fn may_be_folder(&self) -> bool {
        let has_extension = self.path.name().iter().skip(1).any(|&byte| byte == b'.');
        self.target.as_ref().is_err_and(|unknown| match unknown.why {
            Why::LinkLeaves { .. } | Why::Unmerged => !has_extension,
            _ => true,
        })
    }
}

/// The rules folder of `dir`, then its skills folders, as far as it has the folders that would hold them.
pub fn tops(snapshot: &Snapshot, dir: &RepoPath) -> Vec<(&'static str, &'static str)> {
    let all = [(FOLDER, RULES_NAME)].into_iter().chain(TOOL_FOLDERS.map(|tool| (tool, SKILLS_NAME)));
    all.filter(|(tool, _)| snapshot.may_hold(dir, tool)).collect()
}

/// `top` and every folder below it that `enter` accepts. A link to a directory above itself is not followed.
pub fn folders(snapshot: &Snapshot, top: &RepoPath, enter: &dyn Fn(&Folder) -> bool) -> Result<Vec<Folder>, Unknown> {
    let Resolved::Dir(real) = snapshot.resolve(&RepoPath::root(), top.bytes())? else { return Ok(Vec::new()) };
    let top = Folder { path: top.clone(), real, depth: 0 };
    Ok(top.walk(snapshot, &|above, folder| !above.real.is_within(&folder.real) && enter(folder)))
}

/// Everything in a rules folder, by path.
pub fn rules(snapshot: &Snapshot, top: &RepoPath) -> Vec<Item> {
    let mut items = items(snapshot, top, &|_| true, |_| true);
    sort::by(&mut items, |a, b| a.path.cmp(&b.path));
    items
}

/// Each `SKILL.md` in Cursor's order, and each link that cannot be followed, since it may lead to one.
pub fn skills(snapshot: &Snapshot, top: &RepoPath, is_nested: bool) -> Vec<Item> {
    let enter = |folder: &Folder| {
        let name = folder.path.name();
        let is_skipped = name.starts_with(b".")
            || is_among(&SKIPPED_IN_SKILLS, name)
            || (is_nested && names::is_skipped_dir(name))
            || (top.dir().name() == b".codex" && is_among(&CODEX_OWN_SKILLS, name));
        folder.depth <= MOST_SKILL_DEPTH && !is_skipped
    };
    let mut items = items(snapshot, top, &enter, |name| name == SKILL_FILE.as_bytes());
    items.retain(|item| item.path.name() == SKILL_FILE.as_bytes() || item.may_be_folder());
    items.sort_by_cached_key(|item| {
        item.path.bytes().split(|&byte| byte == b'/').map(<[u8]>::to_ascii_lowercase).collect::<Vec<_>>()
    });
    items
}

/// The links and the `wanted` files. A folder that cannot be listed is an item too.
fn items(snapshot: &Snapshot, top: &RepoPath, enter: &dyn Fn(&Folder) -> bool, wanted: fn(&[u8]) -> bool) -> Vec<Item> {
    let failure = |path: &RepoPath, unknown| Item { path: path.clone(), target: Err(unknown) };
    let folders = match folders(snapshot, top, enter) {
        Ok(folders) => folders,
        Err(unknown) => return vec![failure(top, unknown)],
    };
    let mut items = Vec::new();
    for folder in folders {
        let listing = snapshot.contents(&folder.real).map_err(|gap| items.push(failure(&folder.path, gap)));
        for (name, entry) in listing.unwrap_or_default().iter() {
            if entry.kind == Kind::Link || wanted(name) {
                let target = snapshot.resolve(&folder.real, name);
                if !matches!(target, Ok(Resolved::Dir(_))) {
                    items.push(Item { path: folder.path.join(name), target });
                }
            }
        }
    }
    items
}
