//! The features on source snippets, with the shipped models. `$0` is the cursor, and `//- path` starts a file.

mod annotate;
mod completion;
mod fixture;
mod hints;
mod incremental;
mod line;
mod ranks;
