//! Moving an event, a marker or one end of a range.

use sinew_runtime::Clip;

use super::{RigText, entry, number};
use crate::rig::Value;
use crate::{Error, Result};

/// One moment of a clip, and where it is to go.
#[derive(Clone, Copy, Debug)]
pub struct EventMove<'n> {
    /// The rig file's list that has it: `events` or `markers`.
    pub list: &'n str,
    /// The event's.
    pub name: &'n str,
    /// Whether it is an end of a range.
    pub is_range: bool,
    /// Its time in the baked clip.
    pub from: f64,
    /// One that is written as a frame goes to the nearest whole frame.
    pub to: f64,
}

impl RigText {
    /// `clip` is from a bake of this text.
    ///
    /// # Errors
    /// If the clip's own table doesn't list the event, or a range would end before it starts.
    pub fn with_event_moved(&self, clip: Clip, moved: EventMove) -> Result<Self> {
        let file: Value = self.parse()?;
        let list = ["clips", clip.name(), moved.list]
            .into_iter()
            .try_fold(&file, |table, key| Some(&entry(table, key)?.1));
        let is_named = |item: &&Value| entry(item, "name").is_some_and(|it| it.1.str() == Ok(moved.name));
        let keys: [&str; 2] = if moved.is_range { ["frames", "times"] } else { ["frame", "time"] };
        let mut places: Vec<(f64, bool, &Value, &Value)> = Vec::new();
        for item in list.map_or(&[][..], Value::list).iter().filter(is_named) {
            for (ends, is_frame) in keys
                .into_iter()
                .zip([true, false])
                .filter_map(|(key, is_frame)| Some((&entry(item, key)?.1, is_frame)))
            {
                for end in ends.list() {
                    let numbers = clip.frame_numbers().filter(|_| is_frame);
                    places.push((
                        numbers.map_or(end.number()?, |it| it.time_of(end.number().unwrap_or(0.0))),
                        is_frame,
                        end,
                        ends,
                    ));
                }
            }
        }
        let nearest =
            places.into_iter().min_by(|a, b| (a.0 - moved.from).abs().total_cmp(&(b.0 - moved.from).abs()));
        let (_, is_frame, written, ends) = nearest.ok_or_else(|| {
            let cause = format!(
                "the table of the clip {:?} doesn't list {:?}, so it can't be moved here",
                clip.name(),
                moved.name
            );
            Error::new(cause)
                .in_file(&self.path)
                .with_help("it comes from the feet, a pattern or another clip: list it by hand")
        })?;
        let to: f64 = moved.to.clamp(0.0, clip.duration());
        let new: String = match (is_frame, clip.frame_numbers()) {
            (true, Some(numbers)) => {
                let [a, b] = [0.0, clip.duration()].map(|time| numbers.frame_at(time));
                number(
                    numbers.frame_at(to).round().max((a.min(b) - 1e-6).ceil()).min((a.max(b) + 1e-6).floor()),
                    0,
                )
            }
            (true, None) => {
                return Err(written.error("the clip has no frame rate").with_help("give the event a `time`"));
            }
            _ => {
                let latest: f64 = ((written.number()? - moved.from + clip.duration()) * 1e3).floor() / 1e3;
                number((written.number()? + to - moved.from).min(latest).max(0.0), 3)
            }
        };
        let value =
            |end: &Value| if end.span() == written.span() { new.parse().ok() } else { end.number().ok() };
        if let [start, end] = ends.list()
            && value(start) >= value(end)
        {
            return Err(ends.error("a range must end after it starts"));
        }
        self.spliced(&[(written.span(), new)])
    }
}
