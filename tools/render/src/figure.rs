//! A character as its meshes, or as tapered bones.

use glam::{Affine3A, Vec2, Vec3, vec3};
use sinew_bake::evaluate::Point;
use sinew_runtime::{Mesh, Pack, RigidBody};
use sinew_source::Result;

use super::Frame;
use super::anatomy::{Anatomy, Side};
use super::bones::Bone;
use super::camera::Camera;
use super::canvas::{Canvas, Capsule};
use super::dynamics::{Overlay, Simulated};
use super::ground::{Floor, Terrain};
use super::obstacles::Ground;
use super::sockets::Sockets;
use super::solids::{Solid, bare_bodies, place_of};
use super::surface::Surface;
use super::theme::{self, Color};
use super::together::Piece;

/// How far a shadow falls along the ground for each unit of height.
const SHADOW_SLANT: Vec3 = vec3(0.3, -1.0, -0.25);
/// In pixels. Thinner bones are drawn as plain lines, or not at all.
const SHADED_RADIUS: f32 = 0.9;
const VISIBLE_RADIUS: f32 = 0.2;

/// In pixels. A smaller figure is drawn as bones even if it has meshes.
const MESH_SIZE: f32 = 36.0;

/// In metres, for bodies alone: stairs and slopes are then a person's.
const SCENE_SIZE: f32 = 1.8;

/// How one character is drawn: its meshes, or its bones with their thickness and colours.
#[derive(Clone)]
pub struct Figure<'m> {
    surface: Surface<'m>,
    overlay: Overlay<'m>,
    sockets: Sockets,
    /// The rigid bodies that are drawn as solids, with their colours.
    bodies: Vec<(RigidBody<'m>, Vec3)>,
    bones: Vec<Bone>,
    joint_count: usize,
    /// The longest side of the body's box at rest.
    pub(super) size: f32,
    pub(super) terrain: Terrain,
    /// Whether the ground is known to be at a height of 0.
    pub(super) has_ground: bool,
    /// What a frame's company is drawn as, if not as this.
    pub(super) partner: Option<Box<Self>>,
}

/// A figure in one pose.
pub(super) struct Posed<'p> {
    bones: &'p [Bone],
    surface: &'p Surface<'p>,
    sockets: &'p Sockets,
    overlay: Option<(&'p Overlay<'p>, &'p Simulated)>,
    size: f32,
    pose: &'p [Affine3A],
    /// Empty where the bones are drawn.
    points: Vec<Point>,
    solids: Vec<Solid>,
}

impl<'m> Figure<'m> {
    /// Takes each joint's name, its parent, which comes before it, and its model matrix at rest.
    ///
    /// Left is blue and right is orange, as names or symmetry tell. IK handles, cameras and the nodes that stand at
    /// the origin above the hips, are left out, unless there is nothing else.
    pub fn new<'a>(joints: impl IntoIterator<Item = (&'a str, Option<usize>, Affine3A)>) -> Self {
        let anatomy = Anatomy::new(joints);
        Self {
            surface: Surface::default(),
            overlay: Overlay::default(),
            sockets: Sockets::default(),
            bodies: Vec::new(),
            bones: anatomy.bones(),
            joint_count: anatomy.joint_count(),
            size: anatomy.size,
            terrain: Terrain::Flat,
            has_ground: false,
            partner: None,
        }
    }

    /// The number of model matrices in one pose.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// Its bones, for another renderer: both ends of each, as a joint, a point in that joint's space and a
    /// radius; and its colour, in sRGB from 0 to 1.
    pub fn bones(&self) -> impl Iterator<Item = ([(usize, Vec3, f32); 2], Vec3)> {
        let ends = |bone: &Bone| [0, 1].map(|end| (bone.ends[end].0, bone.ends[end].1, bone.radii[end]));
        self.bones.iter().map(move |bone| (ends(bone), bone.color().truncate()))
    }

    /// Draws `meshes` in place of the bones, if they have any triangles. `rest` is a pose to size them by.
    ///
    /// # Errors
    /// If a mesh has an index out of range.
    pub fn with_meshes(self, meshes: impl IntoIterator<Item = Mesh<'m>>, rest: &Frame) -> Result<Self> {
        let surface = Surface::new(meshes.into_iter().collect())?;
        let points: Vec<Point> = surface.points(&rest.pose, &rest.curves, None);
        let [low, high] = [Vec3::min, Vec3::max]
            .map(|outer| points.iter().map(|it| it[0]).reduce(outer).unwrap_or_default());
        let size: f32 = Some((high - low).max_element()).filter(|size| size.is_normal()).unwrap_or(self.size);
        Ok(if surface.is_empty() { self } else { Self { surface, size, ..self } })
    }

    /// Has the meshes so far follow the cloth of their `pack`. What has no mesh among them is drawn as lines.
    #[must_use]
    pub fn with_dynamics(mut self, pack: &'m Pack) -> Self {
        self.surface.drape(pack);
        self.overlay.show_links(pack, |mesh| self.surface.place_of(pack, mesh).is_some());
        self
    }

    /// Gives the meshes so far the textures and vertex colours of the `sources` that they were baked from.
    #[must_use]
    pub fn with_looks(mut self, sources: &[sinew_source::Mesh]) -> Self {
        self.surface.dress(sources);
        self
    }

    /// Stands it on other ground than a level floor.
    #[must_use]
    pub fn on(self, terrain: Terrain) -> Self {
        Self { terrain, ..self }
    }

    /// Puts the ground at a height of 0, however far above it the figure is.
    #[must_use]
    pub fn grounded(self) -> Self {
        Self { has_ground: true, ..self }
    }

    /// Its ground, for rigid bodies to collide with.
    pub fn ground(&self) -> Ground {
        Ground::new(self.terrain, self.size, Vec3::ZERO)
    }

    /// For poses that are `factor` times as large.
    pub(super) fn scaled(mut self, factor: f32) -> Self {
        self.bones.iter_mut().for_each(|bone| bone.radii = bone.radii.map(|radius| radius * factor));
        Self { size: self.size * factor, ..self }
    }

    pub(super) fn floor(&self, level: f32) -> Floor {
        Floor { terrain: self.terrain, size: self.size, level }
    }

    /// From the middle of its right bones to that of its left ones, and the middle of all.
    pub(super) fn across_and_middle(&self, pose: &[Affine3A]) -> [Vec3; 2] {
        let middle = |keep: &dyn Fn(Side) -> bool| {
            let bones = self.bones.iter().filter(|bone| keep(bone.side));
            bones.clone().map(|bone| bone.place(pose)[0]).sum::<Vec3>() / bones.count().max(1) as f32
        };
        [
            middle(&|side| matches!(side, Side::Left)) - middle(&|side| matches!(side, Side::Right)),
            middle(&|_| true),
        ]
    }

    /// Draws the sockets of `pack` over it.
    #[must_use]
    pub fn with_sockets(self, pack: &Pack) -> Self {
        Self { sockets: Sockets::of(pack), ..self }
    }

    /// Draws the rigid bodies of `pack` that have no mesh, in place of their joints' bones.
    #[must_use]
    pub fn with_bodies(mut self, pack: &Pack<'m>) -> Self {
        self.bodies = bare_bodies(pack);
        let is_shown =
            |joint: usize| self.bodies.iter().any(|(body, _)| body.joint == Some(joint) && body.mass > 0.0);
        self.bones.retain(|bone| !bone.ends.iter().any(|end| is_shown(end.0)));
        let has_fluids: bool = pack.fluid_names().len() > 0;
        self.bones.retain(|_| !(has_fluids && pack.skeleton().joint_count() == 1));
        if self.bones.is_empty() && self.surface.is_empty() && (has_fluids || !self.bodies.is_empty()) {
            self.size = SCENE_SIZE;
        }
        self
    }

    /// Draws the colliders, the tetrahedra and the ragdoll of `pack` over it.
    #[must_use]
    pub fn with_colliders(mut self, pack: &'m Pack) -> Self {
        self.overlay.show_colliders(pack);
        self
    }

    /// `scale` is the pixels for each unit of length where it stands.
    pub(super) fn posed<'p>(&'p self, pose: &'p [Affine3A], curves: &[f32], scale: f32) -> Posed<'p> {
        self.posed_with(pose, curves, None, scale)
    }

    pub(super) fn posed_with<'p>(
        &'p self,
        pose: &'p [Affine3A],
        curves: &[f32],
        simulated: Option<&'p Simulated>,
        scale: f32,
    ) -> Posed<'p> {
        let points = if self.size * scale >= MESH_SIZE {
            self.surface.points(pose, curves, simulated)
        } else {
            Vec::new()
        };
        let overlay = simulated.map(|simulated| (&self.overlay, simulated));
        let transform: Affine3A = simulated.map_or(Affine3A::IDENTITY, |it| it.transform);
        let solid = |(body, color): &(RigidBody, Vec3)| {
            Solid::new(body.shape, place_of(body, pose, &transform), *color)
        };
        Posed {
            solids: self.bodies.iter().map(solid).collect(),
            bones: &self.bones,
            surface: &self.surface,
            sockets: &self.sockets,
            overlay,
            size: self.size,
            pose,
            points,
        }
    }
}

impl Posed<'_> {
    /// Only the rigid bodies that it carries.
    pub(super) fn without_body(self) -> Self {
        Self { bones: &[], points: Vec::new(), overlay: None, ..self }
    }

    /// The centre and radius of each vertex, or of each end of each bone.
    pub(super) fn spheres(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let bones = self.bones.iter().filter(|_| self.points.is_empty());
        let spheres = bones.flat_map(|bone| bone.place(self.pose).into_iter().zip(bone.radii));
        let lines = self.overlay.into_iter().flat_map(|(overlay, simulated)| overlay.lines(simulated));
        spheres
            .chain(lines.flatten().map(|end| (end, 0.0)))
            .chain(
                self.points
                    .iter()
                    .chain(self.solids.iter().flat_map(|it| &it.points))
                    .map(|point| (point[0], 0.0)),
            )
            .filter(|(centre, _)| centre.is_finite())
    }

    pub(super) fn draw_shadow(&self, canvas: &mut Canvas, camera: &Camera, floor: Floor, opacity: f32) {
        let cast = |point: Vec3| {
            let place: Vec3 = point + SHADOW_SLANT * (point.y - floor.height(point));
            place.with_y(floor.height(place))
        };
        let pose: &[Affine3A] = self.pose;
        for solid in self.solids.iter().filter(|solid| solid.color != Solid::SCENERY) {
            solid.draw_flat(canvas, camera, cast, theme::SHADOW.with_w(opacity));
        }
        if !self.points.is_empty() {
            let outline = self.points.iter().map(|point| cast(point[0]));
            return self.surface.draw_flat(canvas, camera, outline, theme::SHADOW.with_w(opacity));
        }
        let shapes = self.bones.iter().filter_map(|bone| bone.project(camera, bone.place(pose).map(cast)));
        // The ground is seen at a slant, which makes shadows thinner than what casts them.
        let shapes =
            shapes.map(|(capsule, _)| capsule.resized(0.65, 0.0)).filter(|capsule| capsule.radii[0] > 0.4);
        canvas.capsules(shapes, theme::SHADOW.with_w(opacity));
    }

    /// `haze`, from 0 to 1, fades the figure into the distance. What is under the `floor` is drawn red.
    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, haze: f32, floor: Option<Floor>) {
        if self.points.is_empty() {
            self.draw_bones(canvas, camera, haze);
        } else {
            self.surface.draw(canvas, camera, &self.points, haze, floor);
        }
        self.draw_marks(canvas, camera);
    }

    /// Its meshes and its solids.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let skin = (!self.points.is_empty()).then_some(Piece::Skin(self.surface, &self.points));
        skin.into_iter().chain(self.solids.iter().map(Piece::Solid))
    }

    /// All that isn't among its [`pieces`](Self::pieces).
    pub(super) fn draw_rest(&self, canvas: &mut Canvas, camera: &Camera) {
        if self.points.is_empty() {
            self.draw_bones(canvas, camera, 0.0);
        }
        self.draw_marks(canvas, camera);
    }

    fn draw_marks(&self, canvas: &mut Canvas, camera: &Camera) {
        if let Some((overlay, simulated)) = self.overlay {
            overlay.draw(canvas, camera, self.pose, simulated);
        }
        self.sockets.draw(canvas, camera, self.pose, self.size);
    }

    /// From back to front.
    fn draw_bones(&self, canvas: &mut Canvas, camera: &Camera, haze: f32) {
        let pose: &[Affine3A] = self.pose;
        let seen = self.bones.iter().filter_map(|bone| Some((bone, bone.project(camera, bone.place(pose))?)));
        let mut seen: Vec<(&Bone, (Capsule, f32))> = seen.collect();
        seen.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
        let Some(&(_, (_, middle))) = seen.get(seen.len() / 2) else { return };
        let hazy = |color: Color| color.lerp(theme::HAZE, haze);
        for (bone, (capsule, scale)) in seen {
            if capsule.radii[0] >= SHADED_RADIUS {
                let behind: f32 = camera.focal_length * (1.0 / scale - 1.0 / middle) / self.size;
                let color: Color = bone.color().lerp(theme::HAZE, (0.08 + behind * 1.2).clamp(0.0, 0.35));
                draw_shaded(canvas, capsule, color, hazy);
            } else if capsule.radii[0] >= VISIBLE_RADIUS {
                // As dark as a shaded bone is with its outline, so that a crowd shows no seam.
                let color: Color = hazy(bone.color().lerp(theme::OUTLINE, 0.3));
                canvas.lines([capsule.ends], capsule.radii[0] + capsule.radii[1], color);
            }
        }
    }
}

/// Nested capsules, each smaller, brighter and nearer the light, pass for a lit cone.
fn draw_shaded(canvas: &mut Canvas, capsule: Capsule, color: Color, hazy: impl Fn(Color) -> Color) {
    const TO_LIGHT: Vec2 = Vec2::new(-0.45, -0.5);
    canvas.capsules(
        [capsule.resized(1.0, (0.3 * capsule.radii[0]).min(0.9))],
        hazy(theme::OUTLINE).with_w(0.8),
    );
    let layers = capsule.radii[0].clamp(2.0, 24.0) as u32;
    for layer in 0..layers {
        let inward: f32 = layer as f32 / layers as f32;
        let mut shape: Capsule = capsule.resized(1.0 - inward, 0.0);
        shape.ends = [0, 1].map(|end| capsule.ends[end] + TO_LIGHT * (capsule.radii[end] * inward));
        let lit: Color = theme::OUTLINE.lerp(color, (0.68 + 0.8 * inward).min(1.0));
        canvas.capsules([shape], hazy(lit.lerp(theme::HIGHLIGHT, (inward - 0.4).max(0.0))));
    }
}

impl Bone {
    fn place(&self, pose: &[Affine3A]) -> [Vec3; 2] {
        self.ends
            .map(|(joint, point)| pose.get(joint).map_or(Vec3::NAN, |model| model.transform_point3(point)))
    }

    /// The bone's outline, and the mean of its ends' scales.
    fn project(&self, camera: &Camera, ends: [Vec3; 2]) -> Option<(Capsule, f32)> {
        let (from, to) = (camera.project(ends[0])?, camera.project(ends[1])?);
        let radii = [self.radii[0] * from.scale, self.radii[1] * to.scale];
        Some((Capsule { ends: [from.pixel, to.pixel], radii }, from.scale.midpoint(to.scale)))
    }

    fn color(&self) -> Color {
        match self.side {
            Side::Left => theme::LEFT,
            Side::Right => theme::RIGHT,
            Side::Middle => theme::MIDDLE,
        }
    }
}
