//! What is known of the repository that receives a push.

use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::text::Result;

pub struct Remote {
    /// Its name or URL on a client. A server has none.
    pub(super) name: Option<String>,
    /// Where its refs are in this repository, if anywhere.
    prefix: Option<String>,
    /// More than one if it has no usable `HEAD`.
    default_branches: Vec<String>,
}

impl Remote {
    /// This repository itself, on a server.
    pub fn server(repository: &Repository) -> Self {
        Self::new(repository, Some("refs/".into()), "HEAD", "refs/heads/")
    }

    /// What the remote-tracking refs say of a remote, given by name or URL. With none, that is what any remote has.
    pub fn tracked(repository: &Repository, remote: Option<&str>) -> Self {
        let (prefix, name) = match remote.map(|remote| repository.remote_named(remote)) {
            Some(Some(name)) => (Some(format!("refs/remotes/{name}/")), name),
            Some(None) => (None, remote.unwrap_or_default().to_owned()),
            None => (Some("refs/remotes/".into()), "origin".into()),
        };
        let branches = format!("refs/remotes/{name}/");
        Self { name: Some(name), ..Self::new(repository, prefix, &format!("{branches}HEAD"), &branches) }
    }

    fn new(repository: &Repository, prefix: Option<String>, head: &str, branches: &str) -> Self {
        let exists = |branch: &str| repository.resolve(&format!("{branches}{branch}")).is_ok();
        let head = repository.symbolic_target(head).and_then(|name| Some(name.strip_prefix(branches)?.to_owned()));
        let default_branches = match head {
            Some(head) if exists(&head) => vec![head],
            head => head.into_iter().chain(["main".into()]).chain((!exists("main")).then(|| "master".into())).collect(),
        };
        Self { name: None, prefix, default_branches }
    }

    pub(super) fn is_default(&self, name: &str) -> bool {
        name.strip_prefix("refs/heads/").is_some_and(|branch| self.default_branches.iter().any(|known| known == branch))
    }

    /// The default branch of each other remote, as `upstream/main`, with its tip. A server trusts none.
    pub(super) fn other_defaults(&self, repository: &Repository) -> Vec<(String, Id)> {
        let Some(own) = &self.name else { return Vec::new() };
        let default_of = |name: &String| {
            Self::tracked(repository, Some(name)).default_branches.iter().find_map(|branch| {
                Some((format!("{name}/{branch}"), repository.resolve(&format!("refs/remotes/{name}/{branch}")).ok()?))
            })
        };
        repository.remote_names().iter().filter(|name| *name != own).filter_map(default_of).collect()
    }

    pub(super) fn tips(&self, repository: &Repository) -> Result<Vec<Id>> {
        self.prefix.as_ref().map_or(Ok(Vec::new()), |prefix| repository.tips(prefix))
    }
}
