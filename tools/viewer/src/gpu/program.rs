//! The shaders. `docs/gpu-skinning.md` prints those that skin, and a test holds it to them.

use eframe::glow::{self, HasContext};
use sinew_tools::{Error, Result};

const PALETTE: &str = include_str!("palette.glsl");
const LINEAR: &str = include_str!("linear.glsl");
const DUAL_QUATERNION: &str = include_str!("dual_quaternion.glsl");

pub(super) struct Programs {
    pub linear: glow::Program,
    pub dual_quaternion: glow::Program,
    pub ground: glow::Program,
}

impl Programs {
    pub fn new(gl: &glow::Context) -> Result<Self> {
        let body =
            |skin| link(gl, &[PALETTE, skin, include_str!("body.vert")].concat(), include_str!("body.frag"));
        Ok(Self {
            linear: body(LINEAR)?,
            dual_quaternion: body(DUAL_QUATERNION)?,
            ground: link(gl, include_str!("ground.vert"), include_str!("ground.frag"))?,
        })
    }
}

fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> Result<glow::Program> {
    // SAFETY: the context is current, and each object is used only between its creation and its deletion.
    unsafe {
        let program = gl.create_program().map_err(Error::new)?;
        for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(kind).map_err(Error::new)?;
            gl.shader_source(shader, &format!("#version 330 core\n{text}"));
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(Error::new(format!(
                    "a shader doesn't compile: {}",
                    gl.get_shader_info_log(shader)
                )));
            }
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(Error::new(format!("the shaders don't link: {}", gl.get_program_info_log(program))));
        }
        Ok(program)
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
