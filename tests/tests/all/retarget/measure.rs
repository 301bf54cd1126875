//! How well limbs and feet follow, from joints and from the deformed mesh.

use glam::{DAffine3, DVec3};
use sinew_tests::{greater, lesser};
use sinew_tools::edit::{self, ContactOptions};
use sinew_tools::source::{Character, Influence, Mesh};

use super::{joint, matrix, times, world};

/// A character, and how it names its joints. `*` in a name stands for the side.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub character: &'a Character,
    pub names: &'a Names,
}

pub struct Names {
    pub sides: [&'static str; 2],
    /// The shoulder, elbow and wrist; the hip, knee and ankle; and the ball if there is one.
    pub joints: &'static [&'static str],
}

pub const MIXAMO: Names = Names {
    sides: ["Left", "Right"],
    joints: &["*Arm", "*ForeArm", "*Hand", "*UpLeg", "*Leg", "*Foot", "*ToeBase"],
};

/// The worst of all contacts, as shares of the leg's length beyond the source's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footing {
    pub slide: f64,
    pub sink: f64,
    /// How much higher a planted foot is.
    pub float: f64,
    pub contacts: usize,
}

impl Footing {
    pub fn and(self, other: Self) -> Self {
        Self {
            slide: greater(self.slide, other.slide),
            sink: greater(self.sink, other.sink),
            float: greater(self.float, other.float),
            contacts: self.contacts + other.contacts,
        }
    }
}

impl Subject<'_> {
    fn joints(&self, side: usize) -> Vec<usize> {
        let skeleton = &self.character.skeleton;
        let find = |name: &&str| {
            let name: String = name.replace('*', self.names.sides[side]);
            skeleton
                .joints
                .iter()
                .position(|it| it.name.eq_ignore_ascii_case(&name))
                .unwrap_or_else(|| joint(skeleton, &name))
        };
        self.names.joints.iter().map(find).collect()
    }

    /// The ankle and the ball through one contact, at 240 Hz, in lengths of the leg. Heights are from those at rest.
    fn path(&self, clip: usize, side: usize, [start, end]: [f64; 2]) -> Vec<Vec<DVec3>> {
        let (character, joints) = (self.character, self.joints(side));
        let rest: Vec<DVec3> = character.skeleton.rest_model().iter().map(|it| it.translation).collect();
        let length: f64 =
            rest[joints[3]].distance(rest[joints[4]]) + rest[joints[4]].distance(rest[joints[5]]);
        let at = |time: f64| -> Vec<DVec3> {
            let point = |&it: &usize| {
                matrix(character, clip, &character.skeleton.joints[it].name, start + time).translation
            };
            // A capture's rest pose hangs from the origin, so its lowest joint stands for the sole.
            let floor: f64 = rest[joints[joints.len() - 1]].y.min(0.0);
            joints[5..].iter().map(|it| (point(it) - DVec3::Y * (rest[*it].y - floor)) / length).collect()
        };
        times(end - start, (240.0 * (end - start)).ceil().max(1.0) as usize).map(at).collect()
    }
}

/// How far a foot gets from where it came down, and how far it is below and above the floor. It rolls, and so rests on
/// whichever of its points moves less in the `source`, or in its own `path` if that has more of them.
fn contact(path: &[Vec<DVec3>], source: &[Vec<DVec3>]) -> [f64; 3] {
    let guide: &[Vec<DVec3>] = if source[0].len() == path[0].len() { source } else { path };
    let (mut slid, mut slide) = (DVec3::ZERO, 0.0_f64);
    for (pair, guide) in path.windows(2).zip(guide.windows(2)) {
        let step = |point: &usize| guide[0][*point].distance(guide[1][*point]);
        let pivot: usize = (0..pair[0].len()).min_by(|a, b| step(a).total_cmp(&step(b))).unwrap();
        slid += (pair[1][pivot] - pair[0][pivot]).with_y(0.0);
        slide = greater(slide, slid.length());
    }
    let lifts = || path.iter().map(|points| points.iter().map(|point| point.y).fold(f64::MAX, lesser));
    [slide, -lifts().fold(0.0, lesser), lifts().fold(0.0, greater)]
}

/// The mean angle between the two's upper arms, forearms, thighs and shins in one clip, in degrees.
pub fn limb_error(source: Subject, target: Subject, clip: usize) -> f64 {
    let bones = |subject: Subject, time: f64| {
        let model = world(subject.character, clip, time);
        let of_side = |joints: Vec<usize>| {
            [0, 1, 3, 4].map(|it| model[joints[it + 1]].translation - model[joints[it]].translation)
        };
        [0, 1].map(|side| of_side(subject.joints(side))).concat()
    };
    let angles = times(source.character.clips[clip].duration, 15).flat_map(|time| {
        bones(source, time).into_iter().zip(bones(target, time)).map(|(a, b)| a.angle_between(b))
    });
    angles.sum::<f64>().to_degrees() / (16.0 * 8.0)
}

pub fn footing(source: Subject, target: Subject, clip: usize) -> Footing {
    let (skeleton, original) = (&source.character.skeleton, &source.character.clips[clip]);
    let feet: [usize; 2] = [0, 1].map(|side| source.joints(side)[5]);
    let contacts = edit::find_contacts(skeleton, original, &feet, &ContactOptions::default());
    let of_contact = |it: &sinew_tools::source::Contact| {
        let (side, span) = (usize::from(it.joint == feet[1]), [it.start, it.end.min(original.duration)]);
        let paths = [source, target].map(|it| it.path(clip, side, span));
        let [theirs, ours] = paths.each_ref().map(|path| contact(path, &paths[0]));
        Footing {
            slide: ours[0] - theirs[0],
            sink: ours[1] - theirs[1],
            float: ours[2] - theirs[2],
            contacts: 1,
        }
    };
    contacts.iter().map(of_contact).fold(Footing::default(), Footing::and)
}

impl Subject<'_> {
    /// The height of the lowest vertex of each foot, at each of `times`.
    pub fn soles(&self, clip: usize, times: impl Iterator<Item = f64>) -> Vec<[f64; 2]> {
        let Character { skeleton, meshes, .. } = self.character;
        let feet = [0, 1].map(|side| {
            let foot = skeleton.subtree(self.joints(side)[5]);
            let all =
                meshes.iter().flat_map(|mesh| (0..mesh.influences.len()).map(move |vertex| (mesh, vertex)));
            Vec::from_iter(all.filter(|&(mesh, vertex)| {
                let own = mesh.influences[vertex]
                    .iter()
                    .filter(|it| mesh.skin[it.joint].joint.is_some_and(|it| foot.contains(&it)));
                own.map(|it| it.weight).sum::<f64>() > 0.5
            }))
        });
        let at = |time: f64| {
            let model = world(self.character, clip, time);
            let height = |&(mesh, vertex): &(&Mesh, usize)| skinned(mesh, vertex, &model).y;
            feet.each_ref().map(|foot| foot.iter().map(height).reduce(lesser).unwrap())
        };
        times.map(at).collect()
    }

    /// The mean bend of its knees in one clip, in degrees.
    pub fn knee_bend(&self, clip: usize) -> f64 {
        let bends = times(self.character.clips[clip].duration, 59).flat_map(|time| {
            let model = world(self.character, clip, time);
            [0, 1].map(|side| {
                let [hip, knee, ankle] = [3, 4, 5].map(|it| model[self.joints(side)[it]].translation);
                (knee - hip).angle_between(ankle - knee)
            })
        });
        bends.sum::<f64>().to_degrees() / 120.0
    }
}

pub fn skinned(mesh: &Mesh, vertex: usize, model: &[DAffine3]) -> DVec3 {
    let term = |it: &Influence| {
        mesh.skin[it.joint].matrix(model).transform_point3(mesh.positions[vertex]) * it.weight
    };
    mesh.influences[vertex].iter().map(term).sum()
}

/// How far the target's soles get below the floor at any time, and above it in the middle of the source's contacts.
pub fn sole_error(source: Subject, target: Subject, clip: usize) -> [f64; 2] {
    let (skeleton, original) = (&source.character.skeleton, &source.character.clips[clip]);
    let feet: [usize; 2] = [0, 1].map(|side| source.joints(side)[5]);
    let contacts = edit::find_contacts(skeleton, original, &feet, &ContactOptions::default());
    let middles = contacts.iter().map(|it| it.start.midpoint(it.end.min(original.duration)));
    let planted = target.soles(clip, middles).into_iter().zip(&contacts);
    let float: f64 = planted.map(|(soles, it)| soles[usize::from(it.joint == feet[1])]).fold(0.0, greater);
    [-target.soles(clip, times(original.duration, 97)).concat().into_iter().fold(0.0, lesser), float]
}
