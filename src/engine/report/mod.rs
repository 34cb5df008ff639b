//! The saved report: the viewer, a static summary and the compressed records, in one HTML file.
//!
//! `docs/reports.md` describes the format. What a released version wrote must open in every later one.

mod excerpt;
mod investigation;
mod readings;
pub mod redact;
pub mod summary;
mod viewer;

pub use self::excerpt::{Excerpt, Tag};
pub use self::investigation::{Anchor, Investigation, Note};
pub use self::readings::{LearnSecrets, Proofread, Rewrite};
pub use self::redact::{Known, Redaction, Replaced};
pub use self::viewer::Viewer;
