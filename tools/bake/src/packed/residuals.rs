//! Finds the fewest bits with which one channel keeps its probes within their limits over one segment.

use glam::DVec3;
use sinew_formats::records::packed::MAX_WIDTH;

use super::field::Field;
use super::problem::Problem;

/// A segment says in half a byte each which of these widths a lane has, and how much coarser than its
/// finest its step is.
pub(super) const WIDTHS: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, MAX_WIDTH];
pub(super) const COARSEST: u8 = 15;
/// Where the likely step is among those.
pub(super) const LIKELY: u8 = 9;

#[derive(Clone, Default)]
pub(super) struct Residuals {
    pub fields: [Field; 3],
    /// For each frame.
    pub bits: Vec<[u32; 3]>,
}

impl Residuals {
    /// `gaps` is what the splines leave of the source at each frame, and `finest` each axis's lowest step.
    pub fn search(problems: &[Problem], gaps: &[DVec3], finest: [u8; 3]) -> Self {
        let wanted = problems.iter().zip(gaps).map(|(problem, gap)| (gap + problem.best).abs());
        let amplitude = wanted.fold(DVec3::ZERO, DVec3::max);
        let ladders = [0, 1, 2].map(|axis| Ladder { amplitude: amplitude[axis], finest: finest[axis] });
        let search = Search { problems, gaps, ladders };

        let mut rungs = ladders.map(Ladder::likely);
        while !search.holds(rungs) {
            let blame = search.blame(rungs);
            let open = (0..3).filter(|&axis| !ladders[axis].is_top(rungs[axis]));
            let Some(axis) = open.max_by(|&a, &b| blame[a].total_cmp(&blame[b])) else { break };
            rungs[axis] += 1;
        }
        let blame = search.blame(rungs);
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| blame[a].total_cmp(&blame[b]));
        let mut settled = [false; 3];
        while settled != [true; 3] {
            for axis in order {
                let mut lower = rungs;
                lower[axis] = rungs[axis].saturating_sub(1);
                settled[axis] = settled[axis] || lower == rungs || !search.holds(lower);
                rungs = if settled[axis] { rungs } else { lower };
            }
        }
        let fields = search.fields(rungs);
        Self { fields, bits: (0..gaps.len()).map(|frame| search.round(fields, frame).0).collect() }
    }

    pub fn value(&self, frame: usize) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.fields[axis].decode(self.bits[frame][axis])))
    }
}

/// The fields that one axis can have, by their place in [`WIDTHS`].
#[derive(Clone, Copy)]
struct Ladder {
    amplitude: f64,
    finest: u8,
}

impl Ladder {
    fn covering(self, rung: usize) -> Field {
        Field::covering(self.amplitude, WIDTHS[rung])
    }

    fn field(self, rung: usize) -> Field {
        let field = self.covering(rung);
        Field { step: field.step.clamp(self.finest, self.finest + COARSEST), ..field }
    }

    fn likely(self) -> usize {
        (0..WIDTHS.len()).find(|&rung| self.covering(rung).step <= self.finest + LIKELY + 2).unwrap_or(15)
    }

    /// Whether more bits would be of no use.
    fn is_top(self, rung: usize) -> bool {
        rung + 1 == WIDTHS.len() || self.covering(rung).step <= self.finest
    }
}

struct Search<'a> {
    problems: &'a [Problem],
    gaps: &'a [DVec3],
    ladders: [Ladder; 3],
}

impl Search<'_> {
    fn fields(&self, rungs: [usize; 3]) -> [Field; 3] {
        [0, 1, 2].map(|axis| self.ladders[axis].field(rungs[axis]))
    }

    /// A frame's bits, and how far they leave its numbers from the source.
    fn round(&self, fields: [Field; 3], frame: usize) -> ([u32; 3], DVec3) {
        let (mut bits, gap) = ([0; 3], self.gaps[frame]);
        let change = self.problems[frame].round(|axis, wanted| {
            bits[axis] = fields[axis].encode(gap[axis] + wanted);
            fields[axis].decode(bits[axis]) - gap[axis]
        });
        (bits, change)
    }

    fn holds(&self, rungs: [usize; 3]) -> bool {
        let fields = self.fields(rungs);
        self.problems.iter().enumerate().all(|(frame, problem)| problem.allows(self.round(fields, frame).1))
    }

    /// About how much of the error is each axis's.
    fn blame(&self, rungs: [usize; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| {
            let cost: f64 = self.problems.iter().map(|problem| problem.cost.col(axis)[axis]).sum();
            cost * (self.ladders[axis].amplitude / f64::from(1u32 << WIDTHS[rungs[axis]])).powi(2)
        })
    }
}
