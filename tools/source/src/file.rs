//! Paths, and reading a file within the limits.

use std::fs;
use std::path::Path;

use crate::limits::MAX_FILE_BYTES;

/// Whether `file` has this extension, in any letter case.
pub fn ends_in(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The folder that holds `file`, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The bytes of a file.
///
/// # Errors
/// If it is over the size limit, or is a pipe or a device, which may never end.
pub fn read_plain_file(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata: fs::Metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a plain file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(std::io::Error::other(format!("it is over the limit of {} GiB", MAX_FILE_BYTES >> 30)));
    }
    fs::read(path)
}
