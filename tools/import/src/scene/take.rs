//! An animation on its file's time axis.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sinew_source::edit::without_lead_in;
use sinew_source::limits::check_duration;
use sinew_source::{Clip, JointTracks, Result, Skeleton, Track};

use crate::ImportOptions;

#[derive(Default)]
pub(crate) struct Take {
    /// May be empty or repeated.
    pub name: String,
    /// Where the file says that it starts. Earlier keys move that back.
    pub start: f64,
    /// Where the file says that it ends. Later keys move that on.
    pub end: f64,
    /// Where its keys begin, if its tracks were given one at its start.
    pub first_key: Option<f64>,
    /// By node.
    pub nodes: BTreeMap<usize, JointTracks>,
    /// By property.
    pub properties: BTreeMap<usize, Track<f64>>,
}

impl Take {
    pub(super) fn into_clip(
        mut self,
        skeleton: &Skeleton,
        joint_of: &[usize],
        options: &ImportOptions,
    ) -> Result<Clip> {
        let stated: (f64, f64) = (f64::INFINITY, self.end);
        let (first, last) = self
            .times_mut()
            .fold(stated, |(first, last), times| (first.min(times[0]), last.max(times[times.len() - 1])));
        let start: f64 =
            if options.trim_lead_in && first.is_finite() { first } else { first.min(self.start) };
        let first_key =
            self.first_key.or(self.times_mut().filter(|it| it.len() > 1).map(|it| it[0]).reduce(f64::min));
        check_duration(last - start).map_err(|error| error.at(format!("clip {:?}", self.name)))?;
        if start != 0.0 {
            self.shift(-start);
        }
        let mut clip = Clip::new(self.name, skeleton, (last - start).max(0.0));
        (clip.source_start, clip.lead_in) =
            (start, first_key.map_or(0.0, |first| (first - start).clamp(0.0, clip.duration)));
        self.nodes.into_iter().for_each(|(node, tracks)| clip.joints[joint_of[node]] = tracks);
        self.properties.into_iter().for_each(|(curve, track)| clip.curves[curve] = Some(track));
        Ok(if options.trim_lead_in && clip.lead_in > 0.0 { without_lead_in(&clip) } else { clip })
    }

    /// For formats whose keys all lie within the take: a track that was found constant has its one key
    /// at time 0, which would move the start there.
    pub fn move_lone_keys_to_start(&mut self) {
        let start: Arc<[f64]> = Arc::new([self.start]);
        self.times_mut().filter(|times| times.len() == 1).for_each(|times| *times = Arc::clone(&start));
    }

    /// Tracks that shared their times still do afterwards.
    fn shift(&mut self, seconds: f64) {
        // Each entry keeps its original alive, so that no address is used twice.
        let mut shifted: HashMap<*const f64, [Arc<[f64]>; 2]> = HashMap::new();
        for times in self.times_mut() {
            let [_, moved] = shifted
                .entry(times.as_ptr())
                .or_insert_with(|| [Arc::clone(times), times.iter().map(|time| time + seconds).collect()]);
            *times = Arc::clone(moved);
        }
    }

    fn times_mut(&mut self) -> impl Iterator<Item = &mut Arc<[f64]>> {
        let of_nodes = self.nodes.values_mut().flat_map(|tracks| {
            [
                tracks.translation.as_mut().map(|track| &mut track.times),
                tracks.rotation.as_mut().map(|track| &mut track.times),
                tracks.scale.as_mut().map(|track| &mut track.times),
            ]
        });
        of_nodes.flatten().chain(self.properties.values_mut().map(|track| &mut track.times))
    }
}
