//! Plans the moves that make every scope fit, and proves them before anything is written.
//!
//! Each folder is one stage, and uses only those before it: `read` the files, `demand` what must shrink, `divide` each
//! file into what can move, `choose`, `rewrite`, `prove`, and `explain` the result. `planner` drives them.
//! `resolve` carries the edits of another branch across such moves.

mod choose;
mod demand;
mod divide;
mod explain;
mod links;
pub mod plan;
pub mod plan_file;
pub mod planner;
pub mod pointer;
mod progress;
mod prove;
pub mod read;
pub mod request;
pub mod resolve;
mod rewrite;
mod settled;
pub mod stubs;
