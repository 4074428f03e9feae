//! Installing the check: in git's hooks, beside hook managers, and in agents' settings. This returns values and prints nothing.

pub mod agents;
mod callers;
mod calls;
mod directory;
mod earlier;
mod files;
mod format1;
mod install;
mod lfs;
mod managers;
mod plan;
mod script;
mod shell;
mod stage;
mod status;
mod uninstall;

pub use self::callers::Caller;
pub use self::directory::{Hooks, open_repository};
pub use self::earlier::{EditBarrier, PathUse, Refusal};
pub use self::files::HookFile;
pub use self::install::{HookAddition, Installation, install};
pub use self::lfs::stand_in_for_lfs;
pub use self::managers::Manager;
pub use self::plan::{Addition, Removal};
pub use self::script::line;
pub use self::stage::Stage;
pub use self::status::{Absence, StageStatus, binary_dir, status};
pub use self::uninstall::{Uninstallation, uninstall};
