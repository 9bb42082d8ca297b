//! The shipped models, embedded in the binary. Each has its card beside it.

use phog_store::Aligned;

pub static COMPLETION: &Aligned<[u8]> = &Aligned(*include_bytes!("../completion.model"));
pub static LINES: &Aligned<[u8]> = &Aligned(*include_bytes!("../lines.model"));
pub static TEXT: &Aligned<[u8]> = &Aligned(*include_bytes!("../text.model"));
pub static TYPES: &Aligned<[u8]> = &Aligned(*include_bytes!("../types.model"));
