//! What can go wrong with a block of memory, a graph or a pool.

use core::fmt;

use super::JobId;

/// A block of memory can't be had, or can't hold what was asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryError {
    /// The block is smaller than the declared capacities need.
    TooSmall {
        /// The bytes needed.
        needed: usize,
        /// The bytes given.
        given: usize,
    },
    /// The global allocator refused the block.
    Unavailable {
        /// The bytes asked for.
        size: usize,
    },
}

impl fmt::Display for MemoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooSmall { needed, given } => {
                write!(f, "the memory block has {given} bytes, but these capacities need {needed}")
            }
            Self::Unavailable { size } => write!(f, "can't allocate a block of {size} bytes"),
        }
    }
}

impl core::error::Error for MemoryError {}

/// A graph can't be built or run as asked. The graph is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JobError {
    /// The graph already holds as many jobs as were declared.
    TooManyJobs {
        /// The declared number of jobs.
        capacity: usize,
    },
    /// The graph already holds as many edges as were declared.
    TooManyEdges {
        /// The declared number of edges.
        capacity: usize,
    },
    /// An edge names a job that the graph doesn't hold.
    UnknownJob {
        /// That job.
        job: JobId,
    },
    /// A job waits for itself, directly or through others.
    Cycle {
        /// A job on the cycle.
        job: JobId,
        /// That job's payload.
        payload: u64,
    },
}

impl fmt::Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyJobs { capacity } => {
                write!(f, "the job graph is full: its capacity is {capacity} jobs")
            }
            Self::TooManyEdges { capacity } => {
                write!(f, "the job graph is full: its capacity is {capacity} edges")
            }
            Self::UnknownJob { job } => write!(f, "job {} isn't in the job graph", job.0),
            Self::Cycle { job, payload } => {
                write!(f, "the job graph has a cycle: job {} (payload {payload}) waits for itself", job.0)
            }
        }
    }
}

impl core::error::Error for JobError {}

/// The built-in pool can't be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoolError {
    /// There are no workers, or too many.
    Workers {
        /// How many were asked for.
        given: usize,
        /// The most that a pool can have.
        most: usize,
    },
    /// The system refused a thread.
    Refused {
        /// The system's number for the cause.
        code: i32,
    },
}

impl fmt::Display for PoolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Workers { given, most } => write!(f, "a pool has 1 to {most} workers, not {given}"),
            Self::Refused { code } => write!(f, "the system refused a thread (os error {code})"),
        }
    }
}

impl core::error::Error for PoolError {}
