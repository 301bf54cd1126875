//! Playing one character's clips on another. `docs/retargeting.md` says how.

mod adjust;
mod body;
mod clip;
mod figure;
mod live;
mod map;
mod morphs;
mod options;
mod plan;
mod reference;
mod stance;

pub use morphs::transfer_morphs;
pub use options::{PlanOptions, RetargetOptions};
pub use plan::{Found, JointPlan, Leg, Plan, RotationRule, TranslationRule};
use rayon::prelude::*;
pub use reference::{bind_pose, standing_pose};
use sinew_source::names::make_unique;
use sinew_source::{Character, Clip, Result, Warning};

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
    let carry = |clip: &Clip| {
        let carried = clip::carry(&plan, &adjuster, [&source.skeleton, &target.skeleton], clip);
        carried.map_err(|error| error.at(format!("clip {:?}", clip.name)))
    };
    let clips: Vec<Result<Clip>> = source.clips.par_iter().map(carry).collect();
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
    for (mut clip, original) in clips.into_iter().zip(&source.clips) {
        clip::carry_the_rest(&plan, [&source.skeleton, &target.skeleton], original, &mut clip);
        target.clips.push(clip);
    }
    make_unique(target.clips.iter_mut().map(|clip| &mut clip.name));
    Ok(Retargeted { plan, warnings })
}

/// Unlike a bare plan, this can look at the clips.
fn plan_for(source: &Character, target: &Character, options: &PlanOptions) -> Result<Plan> {
    let options = PlanOptions {
        source_pose: options.source_pose.clone().or_else(|| standing_pose(source)),
        target_pose: options.target_pose.clone().or_else(|| standing_pose(target)),
        carriers: options.carriers.clone().or_else(|| Some(shared_joints(target))),
        ..options.clone()
    };
    let (from, to) = (&source.skeleton, &target.skeleton);
    options.check(from, to)?;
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
