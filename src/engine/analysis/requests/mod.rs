//! Requests: the records that share an id, across sources.
//!
//! Each block yields a [`Sample`] of such records. The records of one request make a tree of steps
//! (`tree`), which is drawn as a [`Waterfall`]. A tree is cut into visits, one for each time that
//! the request entered a component (`visits`). [`Calls`], the [`Survey`] and the findings are all
//! counted from those.

mod calls;
mod entry;
mod findings;
mod nesting;
mod recurring;
mod sample;
mod shortcut;
mod survey;
mod tree;
mod visits;
mod waterfall;
mod words;

pub use self::calls::Calls;
pub use self::entry::Detail;
pub use self::findings::{FAILED_REQUESTS, LATENCY, PATH_STOPPED, find};
pub use self::recurring::SightIds;
pub use self::sample::{Choice, Gather, Sample, Sampling};
pub use self::survey::{Edge, Listed, Listing, Survey, TakeSurvey, Traffic};
pub use self::visits::Requests;
pub use self::waterfall::{Line, Waterfall};
