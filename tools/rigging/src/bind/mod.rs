//! Automatic skin weights, by heat diffusion with visibility.

mod bones;
mod eyes;
mod heat;
mod limbs;
mod placement;
mod report;

use bones::{Bone, Sight};
use glam::{DAffine3, DVec3};
use placement::Placement;
pub use report::BindReport;
use sinew_source::volume::{Solid, Surface};
use sinew_source::{Character, Error, Influence, Mesh, Result, Skeleton, SkinJoint, Warning};

use super::{OnProgress, diagonal};

/// This much is taken off every weight, so that a joint's reach ends without a step.
const FAINT: f64 = 0.01;

/// How meshes are bound.
#[derive(Clone, Debug, PartialEq)]
pub struct BindOptions {
    /// Which of the character's. `None` takes those that have no weights and aren't props on a joint, or
    /// else those that have weights.
    pub meshes: Option<Vec<usize>>,
    /// The joints that may move them. `None` takes all but controls, end markers and a root that lies outside,
    /// and gives an eye only its eyeball.
    pub joints: Option<Vec<usize>>,
    /// Joints that may not. Their bones count as those of the joint above.
    pub exclude: Vec<usize>,
    /// The most joints for one vertex, from 1 to 8.
    pub influences: usize,
    /// Multiplies the width over which one bone hands over to the next, from 0.05 to 20.
    pub smoothness: f64,
}

impl Default for BindOptions {
    fn default() -> Self {
        Self { meshes: None, joints: None, exclude: Vec::new(), influences: 4, smoothness: 1.0 }
    }
}

/// Gives meshes of `character` new weights for its skeleton, which must lie within them. Their vertices
/// stay as they are, and weights that they had play no part. The result doesn't depend on the number of threads.
///
/// # Errors
/// If there is no surface or no joint to bind, or an option is out of range. `character` is then unchanged.
pub fn bind(character: &mut Character, options: &BindOptions, progress: OnProgress) -> Result<BindReport> {
    options.check(character)?;
    let mut chosen: Vec<usize> =
        options.meshes.clone().unwrap_or_else(|| placement::default_meshes(character));
    leave_out_cloth(character, &mut chosen, options.meshes.is_some())?;
    chosen.sort_unstable();
    chosen.dedup();
    let old: Vec<Mesh> = chosen.iter().map(|&mesh| character.meshes[mesh].clone()).collect();
    let (meshes, skeleton): (Vec<&Mesh>, &Skeleton) = (old.iter().collect(), &character.skeleton);

    progress("finding bones", 0.0);
    let mut wanted: Vec<bool> = options.wanted(skeleton);
    let Scene { placement, surface, joints, .. } = Scene::best(skeleton, &meshes, &wanted)?;
    let eyes: Vec<usize> = if options.joints.is_none() { eyes::find(skeleton, &wanted) } else { Vec::new() };
    eyes.iter().for_each(|&eye| wanted[eye] = false);
    let solid = Solid::new(&surface);
    let bones: Vec<Bone> = bones::of(skeleton, &joints, &wanted, options.joints.is_some(), &solid);
    if bones.is_empty() {
        return Err(Error::new("no joint is left to bind to").with_help("name the joints that deform"));
    }
    progress("finding bones", 0.2);
    let mut sights: Vec<Sight> = vec![Sight::NOTHING; surface.points.len()];
    bones::look(&mut sights, &bones, &surface, &solid);
    // Before the tips, which reach into the mesh from wherever the skeleton is.
    let (visible, tips) = (bones::visible(&surface, &sights), bones::tips(&bones, &surface, &sights));
    progress("finding bones", 0.8);
    bones::look(&mut sights, &tips, &surface, &solid);
    let mut weights = heat::diffuse(&surface, &solid, skeleton, &sights, options.smoothness, progress)?;
    limbs::separate(&mut weights, &surface, skeleton, &sights);
    weights.iter_mut().zip(&sights).for_each(|(all, sight)| cut(all, options.influences, sight.joints[0]));
    eyes::claim_eyeballs(&mut weights, &eyes, skeleton, &joints, &surface);

    let mut report: BindReport = describe(chosen, &surface, visible, &weights);
    let mut points = surface.point_of.iter();
    for (&mesh, place) in report.meshes.iter().zip(&placement.meshes) {
        let mesh: &mut Mesh = &mut character.meshes[mesh];
        let bound = |&joint: &usize| SkinJoint {
            joint: Some(joint),
            inverse_bind: placement.joints[joint].inverse() * *place,
        };
        mesh.skin = report.joints.iter().map(bound).collect();
        let in_skin = |it: &Influence| Influence {
            joint: report.joints.partition_point(|&joint| joint < it.joint),
            ..*it
        };
        let own = points.by_ref().take(mesh.positions.len());
        mesh.influences = own.map(|&point| weights[point].iter().map(in_skin).collect()).collect();
    }
    // Where no other skin has a claim on them, so that the world's own palette skins the meshes.
    if !character
        .meshes
        .iter()
        .enumerate()
        .any(|(at, it)| !report.meshes.contains(&at) && placement::is_skinned(it))
    {
        for &joint in &report.joints {
            character.skeleton.joints[joint].inverse_bind = Some(placement.joints[joint].inverse());
        }
    }
    progress("measuring", 0.0);
    report.measure(character, &old);
    Ok(report)
}

impl BindOptions {
    fn check(&self, character: &Character) -> Result<()> {
        character.meshes.iter().try_for_each(|mesh| mesh.check(&character.skeleton))?;
        let joints = self.joints.iter().flatten().chain(&self.exclude);
        let cause: &str = if !(1..=8).contains(&self.influences) {
            "a vertex can have 1 to 8 influences"
        } else if !(0.05..=20.0).contains(&self.smoothness) {
            "the smoothness must be from 0.05 to 20"
        } else if self.meshes.iter().flatten().any(|&mesh| mesh >= character.meshes.len()) {
            "one of the meshes to bind isn't in the character"
        } else if joints.max().is_some_and(|&last| last >= character.skeleton.joints.len()) {
            "one of the joints isn't in the skeleton"
        } else if character.meshes.is_empty() {
            "it has no mesh to bind"
        } else {
            return Ok(());
        };
        Err(Error::new(cause))
    }

    fn wanted(&self, skeleton: &Skeleton) -> Vec<bool> {
        let is_wanted = |joint: usize| {
            // Nodes above a skin's joints only place the character.
            let in_skin = |it: usize| skeleton.joints[it].inverse_bind.is_some();
            let is_above: bool =
                !skeleton.chain(joint).any(in_skin) && (0..skeleton.joints.len()).any(in_skin);
            self.joints.as_ref().map_or(!is_above, |it| it.contains(&joint)) && !self.exclude.contains(&joint)
        };
        (0..skeleton.joints.len()).map(is_wanted).collect()
    }
}

/// The surface and the joints, scaled to a diagonal of 1.
struct Scene {
    placement: Placement,
    surface: Surface,
    joints: Vec<DVec3>,
    /// How many wanted joints lie within the surface.
    inside: usize,
}

impl Scene {
    fn best(skeleton: &Skeleton, meshes: &[&Mesh], wanted: &[bool]) -> Result<Self> {
        let candidates = Placement::candidates(skeleton, meshes).into_iter();
        let scenes = candidates.filter_map(|placement| Self::new(placement, meshes, wanted));
        let best = scenes.reduce(|best, other| if other.inside > best.inside { other } else { best });
        let scene: Self =
            best.ok_or_else(|| Error::new("it has no triangle with an area, so no surface to bind"))?;
        match (0..wanted.len()).find(|&it| wanted[it] && !scene.placement.joints[it].inverse().is_finite()) {
            Some(joint) => Err(Error::new("it is scaled to nothing, so nothing can be bound to it")
                .at(format!("joint {:?}", skeleton.joints[joint].name))
                .with_help("exclude it")),
            None => Ok(scene),
        }
    }

    fn new(placement: Placement, meshes: &[&Mesh], wanted: &[bool]) -> Option<Self> {
        let vertices: Vec<DVec3> = placement.vertices(meshes);
        let (origin, size) = (*vertices.first()?, Some(diagonal(&vertices)).filter(|size| size.is_normal())?);
        let (mut triangles, mut first) = (Vec::new(), 0);
        for mesh in meshes {
            triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|it| first + it as usize)));
            first += mesh.positions.len();
        }
        let scaled = |point: DVec3| (point - origin) / size;
        let surface = Surface::new(&Vec::from_iter(vertices.into_iter().map(scaled)), &triangles);
        if surface.degenerate == triangles.len() || surface.triangles.is_empty() {
            return None;
        }
        let joints: Vec<DVec3> =
            placement.joints.iter().map(|it: &DAffine3| scaled(it.translation)).collect();
        let solid = Solid::new(&surface);
        let inside: usize =
            joints.iter().zip(wanted).filter(|&(&at, &wanted)| wanted && solid.holds(at)).count();
        Some(Self { placement, surface, joints, inside })
    }
}

/// Keeps the heaviest, less the weight of the first that is dropped, so that there is no step where the
/// choice changes.
fn cut(influences: &mut Vec<Influence>, most: usize, nearest: usize) {
    influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let heaviest: usize = influences.first().map_or(nearest, |influence| influence.joint);
    let floor: f64 = influences.get(most).map_or(0.0, |influence| influence.weight).max(FAINT);
    influences.retain(|influence| influence.weight > floor);
    let sum: f64 = influences.iter().map(|influence| influence.weight - floor).sum();
    influences.iter_mut().for_each(|influence| influence.weight = (influence.weight - floor) / sum);
    if influences.is_empty() {
        influences.push(Influence { joint: heaviest, weight: 1.0 });
    }
}

fn describe(meshes: Vec<usize>, surface: &Surface, visible: f64, weights: &[Vec<Influence>]) -> BindReport {
    let mut joints: Vec<usize> = weights.iter().flatten().map(|influence| influence.joint).collect();
    joints.sort_unstable();
    joints.dedup();
    let mut warnings: Vec<Warning> = Vec::new();
    if surface.degenerate > 0 {
        warnings.push(Warning::new(format!("{} triangles have no area", surface.degenerate)));
    }
    if visible < 0.25 {
        let cause = format!(
            "only {:.0}% of the surface has a bone within it, so weights go by distance",
            100.0 * visible
        );
        let help =
            "unless the mesh is cloth, check that it and the skeleton have the same pose, unit and axes";
        warnings.push(Warning::new(cause).with_help(help));
    }
    BindReport { meshes, joints, pieces: surface.piece_count(), visible, warnings, ..BindReport::default() }
}

/// A cloth's pins were made from its mesh's old weights, and would part from the new ones.
fn leave_out_cloth(character: &Character, chosen: &mut Vec<usize>, were_named: bool) -> Result<()> {
    let name = |mesh: usize| &character.meshes[mesh].name;
    let is_cloth = |&mesh: &usize| {
        character.dynamics.simulations.iter().any(|it| it.moved_meshes().any(|it| it == name(mesh)))
    };
    let Some(cloth) = chosen.iter().copied().find(is_cloth) else { return Ok(()) };
    chosen.retain(|mesh| !is_cloth(mesh));
    if were_named || chosen.is_empty() {
        return Err(Error::new(format!(
            "the mesh {:?} is a cloth, flesh or a soft body already",
            name(cloth)
        ))
        .with_help("bind the source file, write a GLB, and make that the rig file's source"));
    }
    Ok(())
}
