//! Sharing too few places by priority, with no sorting and no allocation.

/// Serves every claim above some rank, and the first to ask at that rank.
pub(crate) struct Quota {
    lowest_rank: usize,
    left_at_lowest: usize,
}

impl Quota {
    const RANKS: usize = 2 << u8::BITS;

    /// Among equal priorities, a character that holds a place already comes first.
    #[inline]
    pub(crate) fn rank(priority: u8, holds_one: bool) -> usize {
        2 * usize::from(priority) + usize::from(holds_one)
    }

    /// For claims of these `ranks`.
    pub(crate) fn new(places: usize, ranks: impl Iterator<Item = usize>) -> Self {
        let mut counts = [0_u32; Self::RANKS];
        ranks.for_each(|rank| counts[rank % Self::RANKS] += 1);
        let mut quota = Self { lowest_rank: Self::RANKS - 1, left_at_lowest: places };
        while quota.lowest_rank > 0 && (counts[quota.lowest_rank] as usize) < quota.left_at_lowest {
            quota.left_at_lowest -= counts[quota.lowest_rank] as usize;
            quota.lowest_rank -= 1;
        }
        quota
    }

    /// Whether the next claim, which has this `rank`, gets a place. Ask once for each claim.
    #[inline]
    pub(crate) fn serves(&mut self, rank: usize) -> bool {
        let takes_one = rank == self.lowest_rank && self.left_at_lowest > 0;
        self.left_at_lowest -= usize::from(takes_one);
        takes_one || rank > self.lowest_rank
    }
}
