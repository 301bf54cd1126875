//! A character's packs, which own their bytes, and what the viewer works out from them once.

mod looks;
mod source;

use glam::{Affine3A, Quat, Vec3};
pub use looks::MeshLook;
use sinew_runtime::{
    CrowdDef, Graph, Kernels, LocalPose, Matrix3x4, Obstacle, Pack, PackBuffer, SimulationKind,
};
use sinew_tools::render::{Figure, Terrain, bare_bodies};
use sinew_tools::rig::{Rig, RigText};
use sinew_tools::{Error, Result, Warning, bake};
pub use source::Source;

self_cell::self_cell!(
    struct OwnedPack {
        owner: PackBuffer,
        #[covariant]
        dependent: Pack,
    }
);

impl OwnedPack {
    fn open(bytes: PackBuffer) -> Result<Self> {
        let pack = Self::try_new(bytes, |bytes| Pack::open(bytes)).map_err(Error::new)?;
        pack.borrow_dependent().verify().map_err(Error::new)?;
        Ok(pack)
    }
}

/// A bone's end: a joint, a point in that joint's space, and a radius.
pub type End = (usize, Vec3, f32);

/// One slider's worth of morph targets: the curves of all the meshes that have a target of this name.
pub struct Shape {
    pub name: String,
    pub curves: Vec<usize>,
}

pub struct Asset {
    pack: OwnedPack,
    /// The pack whose clips and graph it plays, retargeted live.
    live_source: Option<OwnedPack>,
    /// Packs of clips that a recorded game had added.
    added: Vec<OwnedPack>,
    pub warnings: Vec<Warning>,
    /// Each joint's model matrix in the rest pose.
    pub rest: Vec<Matrix3x4>,
    /// The bones that `sinew render` would draw, each with its sRGB colour.
    pub bones: Vec<([End; 2], Vec3)>,
    /// The joint that stands for the whole body.
    pub hips: usize,
    /// The longest side of the box around its bones, which steps and slopes are sized by.
    pub size: f32,
    /// The names of the rigid bodies that no mesh shows.
    pub bare_bodies: Vec<String>,
    pub shapes: Vec<Shape>,
    /// One for each mesh.
    pub looks: Vec<MeshLook>,
    /// The rig file as it was when it was baked.
    pub text: Option<RigText>,
    /// Those of the rig file's `[scene]`.
    pub obstacles: Vec<Obstacle<'static>>,
    /// `None` if the scene has no ground.
    pub terrain: Option<Terrain>,
}

impl Asset {
    pub fn bake(rig: Rig) -> Result<Self> {
        let baked = bake::bake(&rig.character, &rig.options)?;
        let live_source =
            rig.live_source.map(|it| OwnedPack::open(bake::bake(&it.character, &it.options)?.bytes));
        let pack = OwnedPack::open(baked.bytes)?;
        Ok(Self {
            live_source: live_source.transpose()?,
            warnings: [rig.warnings, baked.warnings].concat(),
            looks: MeshLook::all(pack.borrow_dependent(), &rig.character.meshes),
            ..Self::new(pack)?
        })
    }

    fn new(owned: OwnedPack) -> Result<Self> {
        let pack: &Pack = owned.borrow_dependent();
        let skeleton = pack.skeleton();
        let mut rest = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
        Kernels::new(skeleton).local_to_model(&LocalPose::new(skeleton), &mut rest)?;
        let joints = skeleton
            .joints()
            .zip(&rest)
            .map(|(joint, &rest)| (joint.name, joint.parent, Affine3A::from(rest)));
        let bones: Vec<([End; 2], Vec3)> = Figure::new(joints).bones().collect();
        let ends = bones.iter().flat_map(|bone| bone.0);
        let points = ends.map(|(joint, point, _)| Affine3A::from(rest[joint]).transform_point3(point));
        Ok(Self {
            live_source: None,
            added: Vec::new(),
            warnings: Vec::new(),
            hips: hips_of(pack, &bones),
            size: box_around(points).1,
            bare_bodies: bare_bodies(pack).iter().map(|it| it.0.name.into()).collect(),
            shapes: shapes_of(pack),
            looks: Vec::new(),
            text: None,
            obstacles: Vec::new(),
            terrain: Some(Terrain::Flat),
            rest,
            bones,
            pack: owned,
        })
    }

    /// The body: its skeleton, meshes, IK and physics.
    pub fn pack(&self) -> &Pack<'_> {
        self.pack.borrow_dependent()
    }

    /// The pack that has the clips and the graph. It is the body's own, unless that is retargeted live.
    pub fn played(&self) -> &Pack<'_> {
        self.live_source.as_ref().unwrap_or(&self.pack).borrow_dependent()
    }

    /// Two bakes that have the same move alike.
    pub fn hashes(&self) -> [u64; 2] {
        [self.pack().hash(), self.played().hash()]
    }

    pub fn is_retargeted(&self) -> bool {
        self.live_source.is_some()
    }

    /// How far the body goes where its clips go by `step`. One that is retargeted live takes strides of its own length.
    pub fn stride(&self, step: Vec3) -> Vec3 {
        let plan = self.pack().retarget_tables().filter(|_| self.is_retargeted()).map(|tables| tables.record);
        plan.map_or(step, |plan| Quat::from_array(plan.turn) * step * plan.ratio)
    }

    pub fn graph(&self) -> Option<&Graph<'_>> {
        self.played().graph()
    }

    pub fn added(&self) -> impl ExactSizeIterator<Item = &Pack<'_>> {
        self.added.iter().map(OwnedPack::borrow_dependent)
    }

    /// A crowd of it with particles, on its graph or else on layers.
    pub fn crowd(&self, capacity: u32, runs_graph: bool) -> CrowdDef<'_, '_> {
        let define = if runs_graph { CrowdDef::with_graph } else { CrowdDef::new };
        let mut crowd: CrowdDef = define(self.played(), capacity);
        if self.pack().particle_system_names().len() > 0 {
            crowd.max_particles = sinew_tools::render::MOST_PARTICLES;
        }
        if self.is_retargeted() { crowd.retargeted_to(self.pack()) } else { crowd }
    }

    /// Of a joint as the clips number it.
    pub fn played_joint_name(&self, joint: usize) -> &str {
        self.played().skeleton().joints().nth(joint).map_or("", |joint| joint.name)
    }
}

/// The centre of the box around the finite `points`, and its longest side, or 1 if it has none.
pub fn box_around(points: impl Iterator<Item = Vec3>) -> (Vec3, f32) {
    let corners = points.filter(|point| point.is_finite()).map(|point| (point, point));
    let (low, high) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    (low.midpoint(high), Some((high - low).max_element()).filter(|size| size.is_normal()).unwrap_or(1.0))
}

/// Mostly the topmost joint that has a bone. Without clips, a soft body is what moves, and it has a joint of its name.
fn hips_of(pack: &Pack, bones: &[([End; 2], Vec3)]) -> usize {
    let soft = pack.simulations().find(|it| it.kind() == SimulationKind::SoftBody);
    let body = soft.filter(|_| pack.clips().len() == 0).and_then(|it| pack.skeleton().find_joint(it.name()));
    body.or_else(|| bones.iter().map(|(ends, _)| ends[0].0).min()).unwrap_or(0)
}

/// A morph target's curve is named `mesh.target`.
fn shapes_of(pack: &Pack) -> Vec<Shape> {
    let names: Vec<&str> = pack.skeleton().curves().map(|curve| curve.name).collect();
    let mut shapes: Vec<Shape> = Vec::new();
    for (mesh, curve) in pack.meshes().flat_map(|mesh| mesh.morphs().map(move |it| (mesh.name(), it.curve())))
    {
        let name: &str =
            names[curve].strip_prefix(mesh).and_then(|it| it.strip_prefix('.')).unwrap_or(names[curve]);
        match shapes.iter_mut().find(|shape| shape.name == name || shape.curves.contains(&curve)) {
            Some(shape) => shape.curves.push(curve),
            None => shapes.push(Shape { name: name.into(), curves: vec![curve] }),
        }
    }
    shapes
}
