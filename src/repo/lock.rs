//! Lets one run at a time change a directory. The system releases the lock of a run that is killed, and no file stays.

use std::fs::File;
use std::io;
use std::path::Path;

/// Waits for its turn. The lock is held until the file is dropped.
#[cfg(unix)]
pub fn lock(dir: &Path) -> io::Result<File> {
    let dir = File::open(dir)?;
    dir.lock()?;
    Ok(dir)
}

/// Windows cannot lock a directory, so this opens a file in it that nobody else may open, and that goes when it is closed.
#[cfg(windows)]
pub fn lock(dir: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    let mut denials = 0;
    loop {
        match options.open(dir.join("codex-budget.lock")) {
            Err(cause) if cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {}
            // Access is also denied for the moment that it takes to delete the file.
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && denials < 20 => denials += 1,
            opened => return opened,
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
