//! What the workers make of the state, for the components that share it. Each part is a context of
//! its own, with a component that provides it and a hook that takes it.

mod census;
mod diagnosis;
mod notes;
mod results;
mod scope;
mod time_scale;
mod triage;

pub use self::census::{CensusProvider, use_census};
pub use self::diagnosis::{DiagnosisProvider, use_diagnosis};
pub use self::notes::{NotesProvider, use_notes};
pub use self::results::{Results, ResultsProvider, use_query_error, use_results};
pub use self::scope::{ScopeProvider, use_scope};
pub use self::time_scale::{TimeScaleProvider, use_time_scale};
pub use self::triage::{Triage, is_trouble};
