//! What a bake is asked for.

use std::fmt;

use super::ProgressCallback;

/// What the encoding of the clips favours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimize {
    /// Rows of 16 bits a lane, which are fast without a world's cache, at five times the bytes.
    Speed,
    /// As few bits as each channel needs. A world plays these as fast, through its cache of decoded keys.
    #[default]
    Size,
}

/// How exact and how small the clips should be.
#[derive(Clone)]
pub struct BakeOptions {
    /// How far a point near any joint may stray from the source, in model space.
    pub tolerance: f64,
    /// How far from each joint those points are.
    pub shell: f64,
    /// How far a curve may stray, as a share of its largest magnitude in the clip, or of 1 if that is more.
    pub curve_tolerance: f64,
    /// Which encoding the clips get.
    pub optimize: Optimize,
    /// The most joints that may move a vertex: 4 or 8. A mesh that needs no more than 4 stores 4.
    pub influences: usize,
    /// Whether each clip also gets a small stand-in, which plays while its keys aren't in memory.
    pub stream: bool,
    /// Whether the pack gets the materials and textures that its meshes were read with, for `sinew render` and the viewer.
    pub textures: bool,
    /// Called as the work advances, from any thread, one call at a time.
    pub progress: Option<ProgressCallback>,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            tolerance: 0.0001,
            shell: 0.03,
            curve_tolerance: 0.001,
            optimize: Optimize::default(),
            influences: 8,
            stream: false,
            textures: false,
            progress: None,
        }
    }
}

impl fmt::Debug for BakeOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakeOptions")
            .field("tolerance", &self.tolerance)
            .field("shell", &self.shell)
            .field("curve_tolerance", &self.curve_tolerance)
            .field("optimize", &self.optimize)
            .field("influences", &self.influences)
            .field("stream", &self.stream)
            .field("textures", &self.textures)
            .finish_non_exhaustive()
    }
}
