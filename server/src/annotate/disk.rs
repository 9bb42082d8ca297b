//! Replaces a file without losing what someone else has written to it.

use std::{fs, io::Write, path::Path};

use anyhow::{Result, ensure};

const CHANGED: &str = "the file has changed since it was read, so it is left alone";

/// What the file has before the text that was read from it.
pub fn byte_order_mark(path: &Path, text: &str) -> Result<&'static str> {
    let bytes = fs::read(path)?;
    let mark = ["", "\u{feff}"]
        .into_iter()
        .find(|mark| bytes.strip_prefix(mark.as_bytes()) == Some(text.as_bytes()));
    mark.ok_or(anyhow::anyhow!(CHANGED))
}

/// The new text appears all at once, with the old file's permissions.
pub fn replace(path: &Path, before: &str, after: &str) -> Result<()> {
    let metadata = fs::metadata(path)?;
    ensure!(!metadata.permissions().readonly(), "the file is read-only");
    // Renaming would also replace a file that this user may not write.
    fs::OpenOptions::new().write(true).open(path)?;
    let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    new.write_all(after.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and for anyone else it is best left their own.
        let _ = fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_data()?;
    ensure!(fs::read(path)? == before.as_bytes(), CHANGED);
    new.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.js");
        fs::write(&path, "newer").unwrap();
        assert_eq!(replace(&path, "older", "annotated").unwrap_err().to_string(), CHANGED);
        assert_eq!(fs::read_to_string(&path).unwrap(), "newer");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
