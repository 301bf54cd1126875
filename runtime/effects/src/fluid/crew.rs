//! How a pass is shared among threads. It is cut by the fluid's size alone, so any number of threads gives the same bits.

use sinew_jobs::Claim;

/// The most jobs in one pass.
pub const MOST_JOBS: usize = 40;

/// What runs the jobs of one pass.
pub trait Crew {
    /// Calls `job` once with each number below `count`, which is at most [`MOST_JOBS`], and returns when all are done.
    fn run(&mut self, count: usize, job: &(dyn Fn(usize) + Sync));
}

/// Runs them in order, on the calling thread.
pub struct Alone;

impl Crew for Alone {
    fn run(&mut self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }
}

/// What the jobs of a pass have found, in their order. The rest are 0.
pub(super) struct Tally([f32; MOST_JOBS]);

impl Tally {
    pub(super) fn sum(&self) -> f32 {
        self.0.iter().sum()
    }

    pub(super) fn most(&self) -> f32 {
        self.0.iter().copied().fold(0.0, f32::max)
    }
}

/// How many of `count` items each job takes, if it should have at `least` so many.
pub(super) fn share(count: usize, least: usize) -> usize {
    count.div_ceil(MOST_JOBS).max(least).max(1)
}

/// Gives each of `parts` to a job. `None` if any gives that, which takes a bug.
pub(super) fn each<P: Send>(
    crew: &mut dyn Crew,
    parts: impl Iterator<Item = P>,
    work: impl Fn(P) -> Option<f32> + Sync,
) -> Option<Tally> {
    let mut slots: [Claim<(Option<P>, Option<f32>)>; MOST_JOBS] =
        core::array::from_fn(|_| Claim::new((None, None)));
    let mut count = 0;
    for part in parts {
        (slots.get_mut(count)?.get_mut().0, count) = (Some(part), count + 1);
    }
    let job = |index: usize| {
        if let Some(mut slot) = slots.get(index).and_then(Claim::try_claim) {
            slot.1 = slot.0.take().and_then(&work);
        }
    };
    if count > 1 {
        crew.run(count, &job)
    } else {
        Alone.run(count, &job)
    }
    let mut tally = Tally([0.0; MOST_JOBS]);
    for (found, slot) in tally.0.iter_mut().zip(&mut slots).take(count) {
        *found = slot.get_mut().1?;
    }
    Some(tally)
}
