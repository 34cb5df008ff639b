//! The saved report: the viewer, a static summary and the compressed records, in one HTML file.
//!
//! `docs/reports.md` describes the format. What a released version wrote must open in every later
//! one.

mod excerpt;
mod investigation;
mod offered;
mod origin;
mod readings;
pub mod redact;
pub mod summary;
mod viewer;

pub use self::excerpt::{Excerpt, Tag};
pub use self::investigation::{Anchor, DeletedNote, Investigation, Note};
pub use self::offered::{OfferedNote, Placed};
pub use self::origin::{Origin, RecordSet};
pub use self::readings::{LearnSecrets, Proofread, Rewrite};
pub use self::redact::{KnownSecrets, Redaction, Replaced};
pub use self::viewer::Viewer;
