//! phog's features as plain, synchronous functions of a snapshot, shared by the server and the command line.
//!
//! Nothing here does I/O or knows LSP: positions are byte offsets and results are plain structs.

mod annotate;
mod completion;
mod explanation;
mod file;
mod hints;
mod host;
mod hover;
mod line;

pub use annotate::{AnnotateOptions, Annotations, Examined, Insertion, Outcome, is_same_program};
pub use completion::{Completions, Item};
pub use explanation::Explanation;
pub use file::OpenFile;
pub use hints::{Hint, HintOptions, Verdict};
pub use host::{Host, Models, Snapshot};
pub use hover::{Evidence, Hover, HoverType};
pub use line::LineOptions;
pub use phog_completion::{line::Line, rank::ItemKind};
pub use phog_types::{Tier, place::PlaceKind};
