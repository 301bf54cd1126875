//! Playing one character's clips on another. `docs/retargeting.md` says how.

mod adjust;
mod body;
mod calibrate;
mod clip;
mod figure;
mod live;
mod map;
mod morphs;
mod options;
mod parts;
mod plan;
mod reference;
mod stance;
mod unused;

use std::borrow::Cow;

pub use morphs::transfer_morphs;
pub use options::{JointOffset, PlanOptions, RetargetOptions};
pub use parts::humanoid_parts;
pub use plan::{Found, JointPlan, Leg, Plan, RotationRule, TranslationRule};
use rayon::prelude::*;
pub use reference::{bind_pose, standing_pose};
use sinew_source::names::make_unique;
use sinew_source::{Character, Clip, Result, Skeleton, Warning, edit};

/// How some clips were retargeted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted {
    /// Which joints and curves followed which.
    pub plan: Plan,
    /// Options that these characters have no use for.
    pub warnings: Vec<Warning>,
}

/// Appends the clips of `source` to `target`, made over for its skeleton. Repeated clip names get a
/// suffix. Animated curves that drive no morph target are added to the skeleton as needed.
///
/// # Errors
/// Those of [`Plan::new`]. `target` is then unchanged.
pub fn retarget(source: &Character, target: &mut Character, options: &RetargetOptions) -> Result<Retargeted> {
    let mut plan: Plan = plan_for(source, target, &options.plan)?;
    let (adjuster, warnings) = adjust::Adjuster::new(&plan, source, target, options);
    let takes: Vec<Cow<Clip>> =
        source.clips.par_iter().map(|clip| without_rest_frame(&source.skeleton, clip)).collect();
    let carry = |clip: &Cow<Clip>| {
        let carried = clip::carry(&plan, &adjuster, [&source.skeleton, &target.skeleton], clip);
        carried.map_err(|error| error.at(format!("clip {:?}", clip.name)))
    };
    let clips: Vec<Result<Clip>> = takes.par_iter().map(carry).collect();
    let clips: Vec<Clip> = clips.into_iter().collect::<Result<_>>()?;

    let is_new = |&curve: &usize| {
        let theirs = &source.skeleton.curves[curve];
        theirs.morph.is_none()
            && !plan.curves.contains(&Some(curve))
            && source.clips.iter().any(|clip| clip.curves[curve].is_some())
            && target.skeleton.curves.iter().all(|ours| ours.name != theirs.name)
    };
    let adopted: Vec<usize> = (0..source.skeleton.curves.len()).filter(is_new).collect();
    for curve in adopted {
        target.add_curve(source.skeleton.curves[curve].clone());
        plan.curves.push(Some(curve));
    }
    for (mut clip, original) in clips.into_iter().zip(&takes) {
        clip::carry_the_rest(&plan, [&source.skeleton, &target.skeleton], original, &mut clip);
        target.clips.push(clip);
    }
    make_unique(target.clips.iter_mut().map(|clip| &mut clip.name));
    Ok(Retargeted { plan, warnings })
}

fn without_rest_frame<'a>(skeleton: &Skeleton, clip: &'a Clip) -> Cow<'a, Clip> {
    let mut held: Clip = clip.clone();
    if edit::hold_rest_frame(skeleton, &mut held) { Cow::Owned(held) } else { Cow::Borrowed(clip) }
}

/// Unlike a bare plan, this can look at the clips.
fn plan_for(source: &Character, target: &Character, options: &PlanOptions) -> Result<Plan> {
    let (from, to) = (&source.skeleton, &target.skeleton);
    options.check(from, to)?;
    let options: PlanOptions = options.clone().completed(source, target);
    Plan::new(from, to, &options).or_else(|error| {
        // A face's clips need no skeleton.
        let is_still: bool = !source.clips.iter().any(clip::moves_joints);
        let plan = Plan::of_curves(from, to, &options);
        if is_still && plan.curves.iter().any(Option::is_some) { Ok(plan) } else { Err(error) }
    })
}

/// The joints that move some vertex together with another joint. If one of them stayed behind when
/// the character walks off, it would tear the mesh.
pub fn shared_joints(character: &Character) -> Vec<usize> {
    let mut is_shared: Vec<bool> = vec![false; character.skeleton.joints.len()];
    for mesh in &character.meshes {
        let influences = mesh.influences.iter().flatten().filter(|it| (0.001..0.9).contains(&it.weight));
        for joint in influences.filter_map(|it| mesh.skin.get(it.joint)?.joint) {
            is_shared.get_mut(joint).into_iter().for_each(|it| *it = true);
        }
    }
    (0..is_shared.len()).filter(|&joint| is_shared[joint]).collect()
}
