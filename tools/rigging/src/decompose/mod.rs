//! Finds bones and skin weights that reproduce a vertex animation. See `docs/decompose.md`.

mod bind_pose;
mod graft;
mod groups;
mod helpers;
mod kept;
mod new_skeleton;
mod options;
mod points;
mod solver;

use bind_pose::BindPose;
pub use bind_pose::lend_meshes;
use glam::{DAffine3, DVec3};
use groups::Groups;
use kept::Kept;
pub use options::{Bones, DecomposeOptions};
use points::Points;
use sinew_bake::BakeOptions;
use sinew_source::{
    Character, Error, Influence, JointTracks, Mesh, Result, SkinJoint, Skinning, Track, Transform, Warning,
};
use solver::{Fit, Settings};

use super::{OnProgress, VertexAnimation, diagonal};

/// A skinned character, and how well it matches.
#[derive(Clone, Debug)]
pub struct Decomposed {
    /// Its meshes are linearly skinned, and keep their vertex order.
    pub character: Character,
    /// How many joints were made.
    pub new_bones: usize,
    /// The root of the mean squared distance from the shapes, over all vertices and frames.
    pub rms_error: f64,
    /// That of the box around the meshes in their bind pose.
    pub diagonal: f64,
    /// What the data couldn't support, and what was left out.
    pub warnings: Vec<Warning>,
    /// How far the new bones' vertices typically are from them.
    reach: f64,
}

impl Decomposed {
    /// `options`, with a tolerance that suits a new skeleton: one that adds next to nothing to the
    /// error, whatever the mesh's size.
    pub fn bake_options(&self, options: BakeOptions) -> BakeOptions {
        let tolerance: f64 = (0.1 * self.rms_error).max(1e-5 * self.diagonal);
        BakeOptions { tolerance, shell: self.reach.max(0.01 * self.diagonal), ..options }
    }
}

/// Bones and weights in model space.
struct Solution {
    /// For each frame, where each bone takes the rest shape. The kept ones come first.
    motion: Vec<Vec<DAffine3>>,
    /// The middle of what each bone moves.
    centres: Vec<DVec3>,
    weights: Vec<Vec<Influence>>,
    rest: Vec<DVec3>,
}

/// Skins the meshes of `character` so that they follow `shapes`, on rayon's threads. The result doesn't
/// depend on how many there are.
///
/// With a kept skeleton, each take belongs to the clip of its name.
///
/// # Errors
/// If an option is out of range, the shapes aren't of these meshes or clips, or nothing moves.
pub fn decompose(
    character: &Character,
    shapes: &VertexAnimation,
    options: &DecomposeOptions,
    progress: OnProgress,
) -> Result<Decomposed> {
    options.check()?;
    let poser = super::Poser::new(character)?;
    let bind = BindPose::new(character);
    let rest: Vec<DVec3> = bind.meshes.iter().flat_map(|mesh| &mesh.positions).copied().collect();
    shapes.check(rest.len())?;
    check_data(&rest, shapes)?;
    let kept = match options.bones {
        Bones::New(_) => None,
        Bones::Kept { helpers } => Some(Kept::new(character, &poser, &bind, shapes, helpers > 0)?),
    };
    let (triangles, mut warnings) = triangles(&bind.meshes, &rest);
    let groups = kept.as_ref().map(|kept| Groups::new(kept, &character.skeleton, &bind, &rest));
    let points =
        Points::new(&rest, &triangles, &shapes.frames, &groups.as_ref().map_or(Vec::new(), Groups::priors));

    let given = |frame: usize| {
        let motion = groups.iter().flat_map(|groups| &groups.motion[frame]);
        motion.map(|&motion| points.to_solver(frame, motion)).collect()
    };
    let (kept_bones, asked) = (groups.as_ref().map_or(0, |it| it.motion[0].len()), options.bones.new_ones());
    // It takes three points to tell a rotation.
    let supported: usize = (points.samples.rest.len() / 3).max(1);
    let settings = Settings {
        bones: kept_bones + asked.min(supported),
        influences: options.influences,
        smoothness: options.smoothness,
        moves_rest: options.fit_rest && kept.is_none(),
        rounds: options.rounds,
    };
    let fit =
        solver::solve(&points.samples, (0..shapes.frames.len()).map(given).collect(), &settings, progress);
    let (mut solution, new_bones) = (Solution::new(&points, &fit, &rest), fit.bones() - kept_bones);
    groups.iter().for_each(|groups| groups.share_out(&mut solution, options.influences));
    if new_bones < asked {
        let why: String = if new_bones == supported {
            format!("the mesh has only {} distinct vertices", points.samples.rest.len())
        } else {
            "more would not lower the error".into()
        };
        warnings.push(Warning::new(format!("the data supports {new_bones} of the {asked} bones: {why}")));
    }
    Ok(Decomposed {
        character: match kept {
            Some(kept) => kept.skin(character, bind, shapes, &solution, &mut warnings),
            None => new_skeleton::build(character, bind.meshes, shapes, &solution, &mut warnings),
        },
        new_bones,
        rms_error: fit.error(&points.samples).sqrt() * points.diagonal,
        diagonal: points.diagonal,
        reach: solution.reach(),
        warnings,
    })
}

fn check_data(rest: &[DVec3], shapes: &VertexAnimation) -> Result<()> {
    if rest.is_empty() {
        return Err(Error::new("it has no mesh"));
    }
    if !diagonal(rest).is_normal() {
        return Err(Error::new("its mesh has no size: all the vertices are on one spot"));
    }
    let Some(first) = shapes.frames.first().filter(|_| shapes.frames.len() > 1) else {
        let error = Error::new(format!("it takes at least 2 frames, and there are {}", shapes.frames.len()));
        return Err(
            error.with_help("name a folder of OBJ frames, an animated file, or a mesh and its point cache")
        );
    };
    if shapes.frames.iter().all(|frame| frame == first) {
        return Err(Error::new(format!("no vertex moves in any of the {} frames", shapes.frames.len())));
    }
    Ok(())
}

/// Those of all meshes, and a warning if some have no area.
fn triangles(meshes: &[Mesh], rest: &[DVec3]) -> (Vec<[usize; 3]>, Vec<Warning>) {
    let (mut all, mut warnings, mut first) = (Vec::new(), Vec::new(), 0);
    for mesh in meshes {
        let own = mesh.triangles.iter().map(|corners| corners.map(|it| first + it as usize));
        let is_flat = |(_, corners): &(usize, [usize; 3])| {
            let [a, b, c] = corners.map(|vertex| rest[vertex]);
            (b - a).cross(c - a).length() <= 1e-12 * a.distance_squared(b).max(a.distance_squared(c))
        };
        let flat: Vec<usize> = own.clone().enumerate().filter(is_flat).map(|it| it.0).collect();
        if let Some(example) = flat.first() {
            let cause = format!("triangles with no area: {}, of which the first is {example}", flat.len());
            let warning = Warning::new(cause).at(format!("mesh {:?}", mesh.name));
            warnings.push(warning.with_help("they are kept, and don't harm the weights"));
        }
        all.extend(own);
        first += mesh.positions.len();
    }
    (all, warnings)
}

impl Solution {
    fn new(points: &Points, fit: &Fit, rest: &[DVec3]) -> Self {
        let moved = |(given, &point): (&DVec3, &usize)| {
            given + (fit.rest[point] - points.samples.rest[point]) * points.diagonal
        };
        let in_model = |(frame, all): (usize, &Vec<DAffine3>)| {
            all.iter().map(|&it| points.to_model(frame, it)).collect()
        };
        Self {
            motion: fit.motion.iter().enumerate().map(in_model).collect(),
            centres: fit.centres().into_iter().map(|centre| points.place(centre)).collect(),
            weights: points.of_vertex.iter().map(|&point| fit.weights[point].clone()).collect(),
            rest: rest.iter().zip(&points.of_vertex).map(moved).collect(),
        }
    }

    /// Gives `meshes` their rest shape and weights. `skin` has an entry for each bone.
    fn apply(&self, meshes: &mut [Mesh], skin: &[SkinJoint]) {
        let mut first: usize = 0;
        for mesh in meshes {
            let own = first..first + mesh.positions.len();
            first = own.end;
            mesh.positions = self.rest[own.clone()].to_vec();
            mesh.influences = self.weights[own].to_vec();
            (mesh.skin, mesh.skinning, mesh.cache) = (skin.to_vec(), Skinning::Linear, None);
        }
    }

    fn reach(&self) -> f64 {
        let of_vertex = |(influences, rest): (&Vec<Influence>, &DVec3)| -> f64 {
            influences.iter().map(|it| it.weight * rest.distance_squared(self.centres[it.joint])).sum()
        };
        (self.weights.iter().zip(&self.rest).map(of_vertex).sum::<f64>() / self.rest.len() as f64).sqrt()
    }
}

/// The tracks of a joint that has these rigid matrices at these times.
fn tracks(times: &[f64], matrices: impl Iterator<Item = DAffine3>) -> JointTracks {
    let keys: Vec<Transform> = matrices.map(Transform::from_affine).collect();
    let scales: Vec<DVec3> = keys.iter().map(|key| key.scale).collect();
    // Only a helper under a joint that grows has a scale, which undoes that.
    let has_scale: bool = scales.iter().any(|scale| !scale.abs_diff_eq(DVec3::ONE, 1e-6));
    JointTracks {
        translation: Some(Track::linear(times, keys.iter().map(|key| key.translation).collect())),
        rotation: Some(Track::linear(times, keys.iter().map(|key| key.rotation).collect())),
        scale: has_scale.then(|| Track::linear(times, scales)),
    }
}
