//! Motion matching (Büttner and Clavet, 2015): a character keeps jumping to the frame of its clips that best goes on
//! from its pose along the path that it is asked to take. `docs/matching.md` describes it.
//!
//! Before an advance, each [`Matcher`] steers its controller and perhaps searches. The graph then plays what it chose.
//! Afterwards the root's step is pulled toward the controller. All of it is in the root's frame, in the clips' units.

mod choice;
mod controller;
mod matcher;
mod path;
mod query;
mod search;

pub(crate) use choice::{Choice, RecentEvent};
pub(crate) use controller::Place;
pub(crate) use matcher::{Matcher, Orders};
pub(crate) use path::MOST_POINTS;
pub use path::TrajectoryPoint;
pub use query::Query;
use search::Filter;
