//! Cuts the clips of a sync group into steps that begin at markers of the same name.

use sinew_formats::records::MAX_SYNC_STEPS;

use super::lift_offs;

/// One clip of a group.
pub(super) struct Marked {
    pub name: String,
    pub duration: f64,
    pub markers: Vec<(f64, String)>,
    pub contacts: Vec<Planted>,
}

/// A time during which a foot is on the ground.
pub(super) struct Planted {
    pub foot: String,
    pub start: f64,
    pub end: f64,
}

pub(super) struct Steps {
    /// In the group's cycle: a multiple of each clip's.
    pub count: usize,
    /// For each clip, when its steps start and when the last ends. A cycle's may run past its duration.
    pub points: Vec<Vec<f64>>,
}

type Sequence<'a> = Vec<(f64, &'a str)>;

/// The steps, unless the group keeps normalized time, and what was wrong with the markers, if anything.
/// Clips without markers are spread evenly over one round of the others'.
pub(super) fn line_up(clips: &[Marked], looping: bool) -> (Option<Steps>, Option<String>) {
    let marked: Vec<&Marked> = clips.iter().filter(|clip| !clip.markers.is_empty()).collect();
    if marked.len() < 2 {
        return (None, None);
    }
    let is_common = |name: &str| marked.iter().all(|clip| clip.markers.iter().any(|marker| marker.1 == name));
    if let Some(steps) = cut(clips, looping, &is_common) {
        return (Some(steps), None);
    }
    let names: Vec<String> = marked.iter().map(|clip| format!("{:?}", clip.name)).collect();
    let problem = format!(
        "the markers of {} don't come in one order of at most {MAX_SYNC_STEPS} steps",
        names.join(", ")
    );
    let first: Option<&str> =
        marked[0].markers.iter().map(|marker| marker.1.as_str()).find(|name| is_common(name));
    match first.and_then(|first| Some((first, cut(clips, looping, &|name| name == first)?))) {
        Some((first, steps)) => {
            (Some(steps), Some(format!("{problem}, so only {first:?} keeps them in step")))
        }
        None => (None, Some(format!("{problem}, so they keep in step by normalized time"))),
    }
}

fn cut(clips: &[Marked], looping: bool, counts: &dyn Fn(&str) -> bool) -> Option<Steps> {
    let sequences: Vec<Sequence> = clips.iter().map(|clip| sequence(clip, looping, counts)).collect();
    let first: Vec<&str> =
        sequences.iter().find(|it| !it.is_empty())?.iter().map(|marker| marker.1).collect();
    if first.len() + usize::from(!looping) > MAX_SYNC_STEPS {
        return None;
    }
    let repeats =
        |len: &usize| first.len().is_multiple_of(*len) && first[*len..] == first[..first.len() - len];
    let round: &[&str] = if looping { &first[..(1..=first.len()).find(repeats)?] } else { &first };
    let per_round: usize = round.len() + usize::from(!looping);

    let mut steps = Steps { count: 1, points: Vec::new() };
    for (clip, markers) in clips.iter().zip(&sequences) {
        let points: Vec<f64> = match looping {
            _ if markers.is_empty() => {
                (0..=per_round).map(|step| step as f64 / per_round as f64 * clip.duration).collect()
            }
            true => cycle_points(markers, round, clip.duration)?,
            false if !markers.iter().map(|marker| &marker.1).eq(round) => return None,
            false => [0.0]
                .into_iter()
                .chain(markers.iter().map(|marker| marker.0))
                .chain([clip.duration])
                .collect(),
        };
        let own: usize = points.len() - 1;
        steps.count =
            (steps.count..=MAX_SYNC_STEPS).step_by(steps.count).find(|count| count.is_multiple_of(own))?;
        steps.points.push(points);
    }
    if looping {
        lift_offs::add(&mut steps, clips, per_round);
    }
    Some(steps)
}

/// In a cycle, the end is the start.
fn sequence<'a>(clip: &'a Marked, looping: bool, counts: &dyn Fn(&str) -> bool) -> Sequence<'a> {
    let time = |time: f64| if looping && time >= clip.duration { 0.0 } else { time };
    let markers = clip.markers.iter().filter(|marker| counts(&marker.1));
    let mut markers: Sequence = markers.map(|(at, name)| (time(*at), name.as_str())).collect();
    markers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    markers.dedup();
    markers
}

/// Starts the cycle at the marker from which its names repeat `round`.
fn cycle_points(markers: &Sequence, round: &[&str], duration: f64) -> Option<Vec<f64>> {
    let count: usize =
        Some(markers.len()).filter(|count| count.is_multiple_of(round.len()) && *count <= MAX_SYNC_STEPS)?;
    let fits =
        |first: &usize| (0..count).all(|step| markers[(first + step) % count].1 == round[step % round.len()]);
    let first: usize = (0..count).find(fits)?;
    Some((first..=first + count).map(|at| markers[at % count].0 + (at / count) as f64 * duration).collect())
}

impl Steps {
    /// Where the group's clock is when its first clip is at `phase`.
    pub fn position_of(&self, phase: f64) -> f64 {
        let points: &[f64] = &self.points[0];
        let duration: f64 = points[points.len() - 1] - points[0];
        let time: f64 = phase * duration + if phase * duration < points[0] { duration } else { 0.0 };
        let step: usize = points.partition_point(|&point| point < time).clamp(1, points.len() - 1) - 1;
        let fraction: f64 = (time - points[step]) / (points[step + 1] - points[step]);
        step as f64 + if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }
    }
}
