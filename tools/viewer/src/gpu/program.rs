//! The shaders. `docs/gpu-skinning.md` prints those that skin, and a test holds it to them.

use sinew_tools::{Error, Result};
use three_d::{Context, Program};

const PALETTE: &str = include_str!("palette.glsl");
const LINEAR: &str = include_str!("linear.glsl");
const DUAL_QUATERNION: &str = include_str!("dual_quaternion.glsl");

pub(super) struct Programs {
    pub linear: Program,
    pub dual_quaternion: Program,
    pub ground: Program,
    pub cloud: Program,
}

impl Programs {
    pub fn new(context: &Context) -> Result<Self> {
        let link = |vertex: &str, fragment: &str| {
            Program::from_source(context, vertex, fragment).map_err(Error::new)
        };
        let body =
            |skin| link(&[PALETTE, skin, include_str!("body.vert")].concat(), include_str!("body.frag"));
        Ok(Self {
            linear: body(LINEAR)?,
            dual_quaternion: body(DUAL_QUATERNION)?,
            ground: link(include_str!("ground.vert"), include_str!("ground.frag"))?,
            cloud: link(include_str!("cloud.vert"), include_str!("cloud.frag"))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_prints_the_shaders_that_are_compiled() {
        let page: &str = include_str!("../../../../docs/gpu-skinning.md");
        let printed: Vec<&str> =
            page.split("```glsl\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert_eq!(printed, [PALETTE, LINEAR, DUAL_QUATERNION]);
    }
}
