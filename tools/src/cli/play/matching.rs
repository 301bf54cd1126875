//! What `sinew play` tells of matching nodes.

use serde_json::{Map, Value, json};
use sinew_runtime::{CharacterId, Graph, Matrix3x4, Search, World};

use crate::Result;
use crate::cli::output::json_f32;

/// A matching node that is playing, after one frame.
pub(super) struct Matched<'a> {
    pub node: usize,
    /// In the world.
    controller: Matrix3x4,
    /// The search of this frame, with its winner's clip.
    search: Option<(Search, &'a str)>,
    /// What each feature added to the winner's cost.
    costs: Vec<(&'a str, f32)>,
}

impl<'a> Matched<'a> {
    pub fn all(world: &World<'a>, id: CharacterId, graph: &Graph<'a>) -> Result<Vec<Self>> {
        let (pack, mut all) = (world.source(id.crowd())?, Vec::new());
        for node in graph.matching_nodes() {
            let Some(status) = world.match_status(id, node)? else { continue };
            let mut costs: Vec<f32> = vec![0.0; graph.feature_names(node).len()];
            world.search_costs(id, node, &mut costs)?;
            let search = status.search.filter(|it| it.seconds_ago == 0.0 && world.stats().searches > 0);
            all.push(Self {
                node,
                controller: status.controller.applied_to(world.transform(id)?),
                search: search.map(|it| (it, pack.clip(it.clip).map_or("", |clip| clip.name()))),
                costs: graph.feature_names(node).zip(costs).collect(),
            });
        }
        Ok(all)
    }

    /// `None` unless it has just jumped.
    pub fn jump(&self) -> Option<String> {
        let (Search { time, mirrored, cost, .. }, clip) = self.search.filter(|it| it.0.jumped)?;
        Some(format!("{clip} from {time:.2} s{}, cost {cost:.2}", if mirrored { ", mirrored" } else { "" }))
    }

    pub fn to_json(&self) -> Value {
        let rows = self.controller.0;
        let search = self.search.map(|(search, clip)| {
            json!({
                "clip": clip, "time": search.time, "mirrored": search.mirrored, "jumped": search.jumped,
                "cost": json_f32(search.cost),
                "costs": Map::from_iter(self.costs.iter().map(|&(name, cost)| (name.into(), json_f32(cost)))),
            })
        });
        let yaw: f32 = rows[0][2].atan2(rows[2][2]).to_degrees();
        json!({ "controller": { "position": rows.map(|row| json_f32(row[3])), "yaw_degrees": json_f32(yaw) }, "search": search })
    }
}
