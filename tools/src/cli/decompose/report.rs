//! The error of what `sinew decompose` wrote, as the runtime plays it.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::cli::output::{Table, counted, printable};
use crate::rigging::decompose::Decomposed;
use crate::rigging::{Deviation, Take};

pub(super) struct Report<'a> {
    pub found: &'a Decomposed,
    pub takes: &'a [Take],
    /// One for each take.
    pub deviations: Vec<Deviation>,
    pub started: Instant,
}

impl Report<'_> {
    pub(super) fn to_json(&self) -> Value {
        let errors = |it: &Deviation| {
            json!({
                "frames": it.frames,
                "rms_error": it.rms,
                "rms_percent": self.percent(it.rms),
                "max_error": it.max,
                "max_percent": self.percent(it.max),
                "worst": {"clip": self.takes[it.worst_take].name, "time": it.worst_time, "vertex": it.worst_vertex},
            })
        };
        let clips = self.takes.iter().zip(&self.deviations).map(|(take, deviation)| {
            let mut clip: Value = errors(deviation);
            clip["name"] = take.name.as_str().into();
            clip
        });
        let mut all: Value = self.overall().as_ref().map_or(json!({}), errors);
        all["diagonal"] = self.found.diagonal.into();
        all["vertices"] = self.vertices().into();
        all["joints"] = self.found.character.skeleton.joints.len().into();
        all["new_bones"] = self.found.new_bones.into();
        all["influences"] = self.influences().into();
        all["seconds"] = self.started.elapsed().as_secs_f64().into();
        all["clips"] = clips.collect();
        all
    }

    pub(super) fn to_text(&self, path: &Path) -> String {
        let mut table = Table::new(&[
            "clip",
            ">frames",
            ">rms error",
            ">of diagonal",
            ">max error",
            ">of diagonal",
            "worst",
        ]);
        let names = self.takes.iter().map(|take| take.name.as_str()).chain(["(all)"]);
        let overall: Option<Deviation> = self.overall().filter(|_| self.takes.len() > 1);
        for (name, it) in names.zip(self.deviations.iter().chain(&overall)) {
            let [rms, max] =
                [it.rms, it.max].map(|it| [format!("{it:.2e}"), format!("{:.4}%", self.percent(it))]);
            let worst: String = format!("vertex {} at {:.3} s", it.worst_vertex, it.worst_time);
            table.row(&[&name, &it.frames, &rms[0], &rms[1], &max[0], &max[1], &worst]);
        }
        let closing: String = format!(
            "wrote {}: {} ({} new), {} vertices of up to {}, in {:.2} s",
            path.display(),
            counted(self.found.character.skeleton.joints.len(), "joint"),
            self.found.new_bones,
            self.vertices(),
            counted(self.influences(), "influence"),
            self.started.elapsed().as_secs_f64()
        );
        format!("{table}\n{}", printable(&closing))
    }

    fn overall(&self) -> Option<Deviation> {
        self.deviations.iter().cloned().reduce(Deviation::and)
    }

    fn percent(&self, distance: f64) -> f64 {
        100.0 * distance / self.found.diagonal
    }

    fn vertices(&self) -> usize {
        self.found.character.meshes.iter().map(|mesh| mesh.positions.len()).sum()
    }

    fn influences(&self) -> usize {
        self.found.character.meshes.iter().flat_map(|mesh| &mesh.influences).map(Vec::len).max().unwrap_or(0)
    }
}
