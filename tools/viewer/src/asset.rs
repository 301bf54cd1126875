//! A pack that owns its bytes, and how one is made from what the user opens.

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{Affine3A, Vec3};
use sinew_runtime::{Kernels, LocalPose, Matrix3x4, Pack, PackBuffer};
use sinew_tools::bake::{self, ProgressCallback};
use sinew_tools::render::Figure;
use sinew_tools::rig::{self, Rig, RigOptions};
use sinew_tools::{Error, Result, Warning};

self_cell::self_cell!(
    struct OwnedPack {
        owner: PackBuffer,
        #[covariant]
        dependent: Pack,
    }
);

/// A bone's end: a joint, a point in that joint's space, and a radius.
pub type End = (usize, Vec3, f32);

pub struct Asset {
    pack: OwnedPack,
    pub warnings: Vec<Warning>,
    /// Each joint's model matrix in the rest pose.
    pub rest: Vec<Matrix3x4>,
    /// The bones that `sinew render` would draw, each with its sRGB colour.
    pub bones: Vec<([End; 2], Vec3)>,
}

/// What the user asked to see. No path stands for the built-in character.
#[derive(Clone, Default)]
pub struct Source {
    pub paths: Vec<PathBuf>,
    pub options: RigOptions,
}

impl Source {
    pub fn name(&self) -> String {
        let name = |path: &PathBuf| path.file_name().unwrap_or(path.as_os_str()).display().to_string();
        match self.paths.as_slice() {
            [] => "built-in character".into(),
            [only] => name(only),
            [first, others @ ..] => format!("{} and {} more", name(first), others.len()),
        }
    }

    /// Calls `reading` with the files that the result depends on, as soon as they are known.
    pub fn load(
        &self,
        reading: impl FnOnce(&[PathBuf]),
        progress: Option<ProgressCallback>,
    ) -> Result<Asset> {
        let mut rig: Rig = match self.paths.iter().find(|path| is_pack(path)) {
            Some(path) if self.paths.len() == 1 => {
                reading(&self.paths);
                return read_pack(path).map_err(|error| error.in_file(path));
            }
            Some(path) => return Err(Error::new("a pack must be the only input").in_file(path)),
            None if self.paths.is_empty() => rig::parse(include_str!("builtin.toml"), &self.options)?,
            None => rig::from_inputs(&self.paths, &self.options)?,
        };
        reading(&rig.files_read);
        rig.options.progress = progress;
        Asset::bake(rig).map_err(|error| self.paths.iter().take(1).fold(error, Error::in_file))
    }
}

fn is_pack(path: &Path) -> bool {
    let starts_as_one = || {
        let mut magic = [0; 8];
        let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic));
        read.is_ok() && magic == *b"SINEWPAK"
    };
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("sinew"))
        || (path.is_file() && starts_as_one())
}

/// Copied, not mapped: the file may be written again while it plays.
fn read_pack(path: &Path) -> Result<Asset> {
    let unreadable = |cause| Error::new(format!("can't read it: {cause}"));
    if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(Error::new("can't read it: it isn't a plain file"));
    }
    Asset::new(std::fs::read(path).map_err(unreadable)?.as_slice().into(), Vec::new())
}

impl Asset {
    pub fn bake(rig: Rig) -> Result<Self> {
        let baked = bake::bake(&rig.character, &rig.options)?;
        Self::new(baked.bytes, [rig.warnings, baked.warnings].concat())
    }

    fn new(bytes: PackBuffer, warnings: Vec<Warning>) -> Result<Self> {
        let pack = OwnedPack::try_new(bytes, |bytes| Pack::open(bytes)).map_err(Error::new)?;
        pack.borrow_dependent().verify().map_err(Error::new)?;
        let skeleton = pack.borrow_dependent().skeleton();
        let mut rest = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
        Kernels::new(skeleton).local_to_model(&LocalPose::new(skeleton), &mut rest)?;
        let joints = skeleton
            .joints()
            .zip(&rest)
            .map(|(joint, &rest)| (joint.name, joint.parent, Affine3A::from(rest)));
        let bones = Figure::new(joints).bones().collect();
        Ok(Self { pack, warnings, rest, bones })
    }

    pub fn pack(&self) -> &Pack<'_> {
        self.pack.borrow_dependent()
    }

    /// The joint that stands for the whole body, which is mostly the topmost that has a bone.
    pub fn hips(&self) -> usize {
        let pack: &Pack = self.pack();
        // Without clips, a soft body is what moves, and it has a joint of its name.
        let mut soft = pack.simulations().filter(|it| it.kind() == sinew_runtime::SimulationKind::SoftBody);
        let body = soft
            .next()
            .filter(|_| pack.clips().len() == 0)
            .and_then(|it| pack.skeleton().find_joint(it.name()));
        body.or_else(|| self.bones.iter().map(|(ends, _)| ends[0].0).min()).unwrap_or(0)
    }

    pub fn joint_name(&self, joint: usize) -> &str {
        self.pack().skeleton().joints().nth(joint).map_or("", |joint| joint.name)
    }
}
