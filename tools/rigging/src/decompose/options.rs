//! What a decomposition is asked for.

use sinew_source::{Error, Result};

/// Time and memory grow with the square of this.
pub(super) const MAX_BONES: usize = 1024;

/// Where the bones come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bones {
    /// A new skeleton of up to this many.
    New(usize),
    /// The character's own skeleton and clips.
    Kept {
        /// How many bones may be added to it. With none, only the weights are solved.
        helpers: usize,
    },
}

/// How many bones and weights to find, and how hard to look.
#[derive(Clone, Debug, PartialEq)]
pub struct DecomposeOptions {
    /// Where the bones come from.
    pub bones: Bones,
    /// The most bones that may move a vertex, from 1 to 8.
    pub influences: usize,
    /// How strongly a vertex's weights are drawn to its neighbours'. At 1, a whole weight of difference
    /// costs as much as the mean squared error.
    pub smoothness: f64,
    /// Lets a new skeleton move the vertices of the rest shape, which helps where that is only some frame.
    pub fit_rest: bool,
    /// How often the least useful bones are traded for new ones.
    pub rounds: usize,
}

impl Bones {
    pub(super) fn new_ones(self) -> usize {
        let (Self::New(count) | Self::Kept { helpers: count }) = self;
        count
    }
}

impl DecomposeOptions {
    /// The defaults of everything else.
    pub fn new(bones: Bones) -> Self {
        Self { bones, influences: 4, smoothness: 0.5, fit_rest: false, rounds: 8 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let cause: String = if self.bones == Bones::New(0) || self.bones.new_ones() > MAX_BONES {
            format!("there can be 1 to {MAX_BONES} new bones, but not {}", self.bones.new_ones())
        } else if !(1..=8).contains(&self.influences) {
            format!("a vertex can have 1 to 8 influences, but not {}", self.influences)
        } else if !(0.0..=1000.0).contains(&self.smoothness) {
            format!("the smoothness must be from 0 to 1000, but is {}", self.smoothness)
        } else {
            return Ok(());
        };
        Err(Error::new(cause))
    }
}
