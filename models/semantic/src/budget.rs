//! Which files of a large workspace are kept, so that memory has a bound.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// In bytes of source. Completion counts take more memory than all the rest, and those of far files tell little.
pub const MOST_INDEXED: u64 = 80 << 20;
pub const MOST_COUNTED: u64 = 8 << 20;

/// How a file is to be read, and what tells when it has changed.
#[derive(Clone, Copy, PartialEq)]
pub struct Plan {
    pub is_counted: bool,
    length: u64,
    modified: Option<SystemTime>,
}

impl Plan {
    pub fn new(path: &Path, is_counted: bool) -> Plan {
        let (length, modified) =
            fs::metadata(path).map_or((0, None), |file| (file.len(), file.modified().ok()));
        Plan { is_counted, length, modified }
    }
}

/// The files that fit, those nearest to the open ones first.
pub fn nearest(files: impl IntoIterator<Item = PathBuf>, open: &[&Path]) -> Vec<(PathBuf, Plan)> {
    let shared_folders = |one: &Path, other: &Path| {
        one.components().zip(other.components()).take_while(|(one, other)| one == other).count()
    };
    let mut files = Vec::from_iter(files);
    files.sort_by_cached_key(|path| {
        Reverse(open.iter().map(|open| shared_folders(open, path)).max())
    });
    let mut bytes = 0;
    let fitting = |path: PathBuf| {
        let plan = Plan::new(&path, bytes < MOST_COUNTED);
        // A larger file is a bundle, which is left out when it is read.
        bytes += if plan.length > crate::sources::LARGEST_WRITTEN as u64 { 0 } else { plan.length };
        (bytes <= MOST_INDEXED).then_some((path, plan))
    };
    files.into_iter().map_while(fitting).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_nearest_to_the_open_one_are_kept_and_counted() {
        let root = tempfile::tempdir().unwrap();
        let files: Vec<_> =
            (0..100).map(|at| root.path().join(format!("{}/{at}.js", at / 10))).collect();
        for path in &files {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::File::create(path).unwrap().set_len(1 << 20).unwrap();
        }
        let kept = nearest(files.clone(), &[&files[95]]);
        assert_eq!((kept.len(), kept.iter().filter(|(_, plan)| plan.is_counted).count()), (80, 8));
        assert!(kept[..10].iter().all(|(path, _)| files[90..].contains(path)));
    }
}
