//! What is known of the repository that receives a push.

use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::text::Result;

pub struct Remote {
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
            Some(None) => (None, String::new()),
            None => (Some("refs/remotes/".into()), "origin".into()),
        };
        Self::new(repository, prefix, &format!("refs/remotes/{name}/HEAD"), &format!("refs/remotes/{name}/"))
    }

    fn new(repository: &Repository, prefix: Option<String>, head: &str, branches: &str) -> Self {
        let exists = |branch: &str| repository.resolve(&format!("{branches}{branch}")).is_ok();
        let head = repository.symbolic_target(head).and_then(|name| Some(name.strip_prefix(branches)?.to_owned()));
        let default_branches = match head {
            Some(head) if exists(&head) => vec![head],
            head => head.into_iter().chain(["main".into()]).chain((!exists("main")).then(|| "master".into())).collect(),
        };
        Self { prefix, default_branches }
    }

    pub(super) fn is_default(&self, name: &str) -> bool {
        name.strip_prefix("refs/heads/").is_some_and(|branch| self.default_branches.iter().any(|known| known == branch))
    }

    pub(super) fn tips(&self, repository: &Repository) -> Result<Vec<Id>> {
        self.prefix.as_ref().map_or(Ok(Vec::new()), |prefix| repository.tips(prefix))
    }
}
