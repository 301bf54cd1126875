//! Hanging a part that was decomposed by itself into the character that it came from.

use glam::DAffine3;
use sinew_source::edit::insert_joint;
use sinew_source::names::make_unique;
use sinew_source::{Character, Joint, Transform};

use super::{Decomposed, tracks};

impl Decomposed {
    /// Puts its new bones under `carrier`, and its meshes in the place of their namesakes. Its shapes must be as they
    /// would be with the carrier at rest. Only the skeleton, the clips, the masks and the meshes of `character` are kept
    /// right, so it should have nothing else.
    pub fn graft(self, character: &mut Character, carrier: Option<usize>, prefix: &str) {
        let Character { skeleton, clips, meshes, .. } = self.character;
        let to_carrier: DAffine3 =
            carrier.map_or(DAffine3::IDENTITY, |it| character.skeleton.rest_model()[it].inverse());
        let mut names: Vec<String> =
            character.skeleton.joints.iter().map(|joint| joint.name.clone()).collect();
        let own: usize = names.len();
        names.extend(skeleton.joints.iter().map(|joint| format!("{prefix}_{}", joint.name)));
        make_unique(&mut names);

        let mut places: Vec<usize> = Vec::new();
        for (bone, name) in names.split_off(own).into_iter().enumerate() {
            let (rest, local) = (skeleton.joints[bone].rest, |it: Transform| to_carrier * it.to_affine());
            let place: usize =
                insert_joint(character, Joint::new(name, carrier, Transform::from_affine(local(rest))));
            for clip in &clips {
                let times: &[f64] = clip.densest_keys();
                let keys =
                    tracks(times, times.iter().map(|&time| local(clip.joints[bone].sample(rest, time))));
                character
                    .clips
                    .iter_mut()
                    .filter(|it| it.name == clip.name)
                    .for_each(|it| it.joints[place] = keys.clone());
            }
            places.push(place);
        }
        for mut mesh in meshes {
            mesh.skin.iter_mut().flat_map(|it| &mut it.joint).for_each(|joint| *joint = places[*joint]);
            character.meshes.iter_mut().filter(|it| it.name == mesh.name).for_each(|it| it.clone_from(&mesh));
        }
    }
}
