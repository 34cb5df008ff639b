//! What a worker keeps of a block: a few compact columns, and whatever it has cached about them.

mod bits;
mod block;
mod buffer;
mod build;
mod cache;
mod column;
mod context;
mod grams;
mod job;
mod packed;
mod record;
mod source;
mod store;
mod templates;
mod understood;

pub use self::bits::Bits;
pub use self::block::{Attempt, Block, NeedsText, Placement};
pub use self::build::{BlockSummary, Index, UNTIMED};
pub use self::cache::{Cache, Weigh};
pub use self::column::{Column, ColumnBuilder};
pub use self::context::Context;
pub use self::job::{Job, Task};
pub use self::packed::Packed;
pub use self::record::{Record, USUAL_FIELDS};
pub use self::source::{SourceInfo, Status};
pub use self::store::{Backing, BlockId, Files, Plan, Store};
pub use self::templates::{Template, Templates};
pub use self::understood::Understood;
