//! Keeps Ctrl-C and its like from ending the process in the middle of a write.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::{consts, flag};

use crate::text::{Context, Error, Result};

/// With SIGXFSZ held, a write past `ulimit -f` fails as one to a full disk does.
#[cfg(unix)]
const SIGNALS: &[i32] = &[consts::SIGHUP, consts::SIGINT, consts::SIGQUIT, consts::SIGTERM, consts::SIGXFSZ];
#[cfg(not(unix))]
const SIGNALS: &[i32] = consts::TERM_SIGNALS;

/// While this lives, those signals are only noted.
#[derive(Default)]
pub struct HeldSignals {
    received: Arc<AtomicBool>,
    released: Arc<AtomicBool>,
}

impl HeldSignals {
    pub fn hold() -> Result<Self> {
        let held = Self::default();
        for &signal in SIGNALS {
            flag::register_conditional_default(signal, held.released.clone()).context("cannot handle signals")?;
            flag::register(signal, held.received.clone()).context("cannot handle signals")?;
        }
        Ok(held)
    }

    pub fn stop_if_interrupted(&self) -> Result<()> {
        if self.received.load(Ordering::SeqCst) { Err(Error::new("the command was interrupted")) } else { Ok(()) }
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.released.store(true, Ordering::SeqCst);
    }
}
