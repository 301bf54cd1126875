//! Which joint follows which.

use glam::DQuat;
use sinew_tests::corpus;
use sinew_tools::retarget::{Found, Plan, PlanOptions};
use sinew_tools::source::Skeleton;

use super::{adult, bend, from_corpus, insert_above, joint, plan, reshaped, without};

const TRUNK: [&str; 6] = ["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"];
const LIMBS: [&str; 10] =
    ["Shoulder", "Arm", "ForeArm", "Hand", "HandIndex1", "HandIndex2", "UpLeg", "Leg", "Foot", "ToeBase"];

/// The words for the sides, and the names of [`TRUNK`] and [`LIMBS`], with `*` for the side.
const CONVENTIONS: [([&str; 2], &str); 9] = [
    (
        ["Left", "Right"],
        "m:Hips,m:Spine,m:Spine1,m:Spine2,m:Neck,m:Head,m:*Shoulder,m:*Arm,m:*ForeArm,m:*Hand,m:*HandIndex1,m:*HandIndex2,m:*UpLeg,m:*Leg,m:*Foot,m:*ToeBase",
    ),
    (
        ["l", "r"],
        "pelvis,spine_01,spine_02,spine_03,neck_01,head,clavicle_*,upperarm_*,lowerarm_*,hand_*,index_01_*,index_02_*,thigh_*,calf_*,foot_*,ball_*",
    ),
    (
        ["L", "R"],
        "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.006,DEF-shoulder.*,DEF-upper_arm.*,DEF-forearm.*,DEF-hand.*,DEF-f_index.01.*,DEF-f_index.02.*,DEF-thigh.*,DEF-shin.*,DEF-foot.*,DEF-toe.*",
    ),
    (
        ["L", "R"],
        "Bip01 Pelvis,Bip01 Spine,Bip01 Spine1,Bip01 Spine2,Bip01 Neck,Bip01 Head,Bip01 * Clavicle,Bip01 * UpperArm,Bip01 * Forearm,Bip01 * Hand,Bip01 * Finger1,Bip01 * Finger11,Bip01 * Thigh,Bip01 * Calf,Bip01 * Foot,Bip01 * Toe0",
    ),
    (
        ["l", "r"],
        "root,lowerback,upperback,thorax,lowerneck,head,*clavicle,*humerus,*radius,*wrist,*Index1,*Index2,*femur,*tibia,*foot,*toes",
    ),
    (
        ["l", "r"],
        "hip,abdomenLower,abdomenUpper,chestLower,neckLower,head,*Collar,*ShldrBend,*ForearmBend,*Hand,*Index1,*Index2,*ThighBend,*Shin,*Foot,*Toe",
    ),
    (
        ["L", "R"],
        "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head,J_Bip_*_Shoulder,J_Bip_*_UpperArm,J_Bip_*_LowerArm,J_Bip_*_Hand,J_Bip_*_Index1,J_Bip_*_Index2,J_Bip_*_UpperLeg,J_Bip_*_LowerLeg,J_Bip_*_Foot,J_Bip_*_ToeBase",
    ),
    (
        ["left", "right"],
        "hips,spine,chest,upperChest,neck,head,*Shoulder,*UpperArm,*LowerArm,*Hand,*IndexProximal,*IndexIntermediate,*UpperLeg,*LowerLeg,*Foot,*Toes",
    ),
    (
        ["left", "right"],
        "pelvis,spine1,spine2,spine3,neck,head,*_collar,*_shoulder,*_elbow,*_wrist,*_index1,*_index2,*_hip,*_knee,*_ankle,*_toe",
    ),
];

fn lanky() -> Skeleton {
    reshaped(|name| if name.contains("Leg") || name.contains("Arm") { 1.2 } else { 0.9 })
}

fn nameless(mut skeleton: Skeleton) -> Skeleton {
    skeleton.joints.iter_mut().enumerate().for_each(|(index, joint)| joint.name = format!("n{index}"));
    skeleton
}

fn limb_names() -> impl Iterator<Item = String> {
    ["Left", "Right"].into_iter().flat_map(|side| LIMBS.map(|part| format!("{side}{part}")))
}

fn assert_parts_match(source: &Skeleton, target: &Skeleton, plan: &Plan, found: Found) {
    for name in limb_names().chain(["Hips", "Spine2", "Head"].map(String::from)) {
        let (from, to) = (joint(source, &name), joint(target, &name));
        assert_eq!((plan.source_of(to), plan.found(to)), (Some(from), Some(found)), "{name}");
    }
}

#[test]
fn the_usual_conventions_match_by_name() {
    let source: Skeleton = adult().skeleton;
    for (sides, names) in CONVENTIONS {
        let (mut target, names) = (nameless(lanky()), Vec::from_iter(names.split(',')));
        let limbs = sides.iter().flat_map(|side| names[6..].iter().map(move |name| name.replace('*', side)));
        let trunk = TRUNK.iter().zip(&names).map(|(old, new)| (old.to_string(), new.to_string()));
        for (old, new) in trunk.chain(limb_names().zip(limbs)) {
            target.joints[joint(&source, &old)].name = new;
        }
        assert_parts_match(&source, &lanky(), &plan(&source, &target), Found::Name);
        assert_parts_match(&source, &lanky(), &plan(&target, &source), Found::Name);
    }
}

#[test]
fn a_nameless_humanoid_matches_by_its_shape() {
    let (source, mut target) = (adult().skeleton, lanky());
    bend(&mut target, "Arm", DQuat::from_rotation_z(-0.7));
    target.joints[0].rest.rotation = DQuat::from_rotation_y(2.5);
    for side in ["Left", "Right"] {
        insert_above(&mut target, &format!("{side}Hand"), &format!("{side}Twist"), 0.5);
    }
    let plan: Plan = plan(&source, &nameless(target.clone()));
    assert_parts_match(&source, &target, &plan, Found::Shape);
    assert!(plan.turn.angle_between(DQuat::from_rotation_y(2.5)) < 1e-6);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_humanoids_match_alike_without_their_names() {
    let corpus = corpus();
    let source: Skeleton = adult().skeleton;
    for file in [
        "gltf/Knight.glb",
        "gltf/Sintel.glb",
        "gltf/Crowd67.glb",
        "bvh/02_01.bvh",
        "bvh/02_03.bvh",
        "gltf/CesiumMan.gltf",
    ] {
        let target: Skeleton = from_corpus(&corpus, file).skeleton;
        let (named, shaped) = (plan(&target, &source), plan(&nameless(target.clone()), &source));
        for part in ["LeftArm", "RightForeArm", "LeftUpLeg", "RightLeg", "LeftFoot", "Head"]
            .map(|it| joint(&source, it))
        {
            let [named, shaped] =
                [&named, &shaped].map(|plan| plan.source_of(part).map(|it| &target.joints[it].name));
            assert_eq!(named, shaped, "{file}");
        }
    }
}

#[test]
fn what_cannot_be_matched_is_named() {
    let whole: Skeleton = lanky();
    let error = |source: &Skeleton, target: &Skeleton| {
        Plan::new(source, target, &PlanOptions::default()).unwrap_err()
    };
    let one_leg: Skeleton = without(&adult().skeleton, |name| {
        ["RightLeg", "RightFoot"].contains(&name) || name.starts_with("RightToe")
    });
    let refusal = error(&one_leg, &whole);
    assert!(
        refusal.cause.ends_with("no joint of the source was found for: right shin, right foot"),
        "{refusal}"
    );
    let help: String = refusal.help.unwrap();
    assert!(
        help.contains("map.\"RightLeg\" = \"\"  # right shin")
            && help.contains("map.\"LeftLeg\" = \"LeftLeg\""),
        "{help}"
    );

    let mut on_all_fours: Skeleton = adult().skeleton;
    on_all_fours.joints[1].rest.rotation = DQuat::from_rotation_x(2.0);
    assert!(
        error(&whole, &on_all_fours)
            .cause
            .contains("the target isn't built or doesn't stand like a humanoid")
    );
    assert!(error(&whole, &Skeleton::default()).cause.contains("no joints"));

    let options = PlanOptions { map: vec![(0, Some(1000))], ..Default::default() };
    assert!(Plan::new(&whole, &whole, &options).is_err());
}
