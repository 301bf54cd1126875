//! Jobs that fail. The edges of the job graph keep two jobs from wanting the same data, so a claim fails only
//! through a bug. The frame then ends with an error, and doesn't pass for a whole one.

use sinew_jobs::{Claim, Executor, JobGraph};
use sinew_lanes::FloatMode;

use crate::error::{Error, Result};

pub(crate) const CLAIM_FAILED: Error = Error::Internal("a job couldn't claim its part of the world");
pub(crate) const RANGES_OVERLAP: Error = Error::Internal("the parts of a buffer that jobs write overlap");

/// Runs every job of `graph` on at most `workers`, and gives the error of one that failed, if any did.
pub(crate) fn run_jobs(
    graph: &mut JobGraph,
    executor: &mut dyn Executor,
    workers: usize,
    job: impl Fn(u64, usize) -> Result + Sync,
) -> Result {
    let mut outcome: Claim<Result> = Claim::new(Ok(()));
    graph.run_capped(executor, workers, &|payload, worker| {
        // The thread may be the host's, in any mode.
        let result = FloatMode::STANDARD.run(|| job(payload, worker));
        // If the outcome is claimed, another job is storing its own error.
        if let Err(error) = result
            && let Some(mut outcome) = outcome.try_claim()
        {
            *outcome = Err(error);
        }
    })?;
    *outcome.get_mut()
}

#[cfg(test)]
mod tests {
    use sinew_formats::{Pack, PackBuffer};
    use sinew_jobs::{Arena, CallingThread, Memory};

    use super::*;
    use crate::world::core::{Chunk, Column};
    use crate::{CrowdDef, WorldDef};

    #[test]
    fn a_claim_on_cells_that_are_held_fails_the_run() {
        let bytes = PackBuffer::from(&include_bytes!("../../../tests/pinned/size.sinew")[..]);
        let pack = Pack::open(&bytes).unwrap();
        let crowds = [CrowdDef::new(&pack, 8)];
        let def = WorldDef::new(&crowds);
        let mut memory = Memory::new(1 << 12).unwrap();
        let (chunks, mut column, mut graph) = Arena::build(&mut memory, |arena| {
            (
                Chunk::carve_all(arena, &def),
                Column::carve(arena, &def, |_| 1, 0_u8),
                JobGraph::carve(arena, 1, 0),
            )
        })
        .unwrap();
        graph.add_job(0).unwrap();
        let shared = column.share();
        let mut run =
            || run_jobs(&mut graph, &mut CallingThread, 1, |_, _| shared.claim(&chunks[0]).map(drop));

        let held = shared.claim(&chunks[0]).unwrap();
        assert_eq!(run(), Err(CLAIM_FAILED));
        drop(held);
        assert_eq!(run(), Ok(()));
    }
}
