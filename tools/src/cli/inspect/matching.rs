//! What `sinew inspect` says of matching nodes.

use serde_json::{Map, Value, json};
use sinew_formats::{Graph, Pack};

use crate::cli::output::{Table, printable};
use crate::coverage::Coverage;
use crate::outline::node_name;

fn each<T>(pack: &Pack, describe: impl Fn(&Graph, &Coverage) -> T) -> Vec<T> {
    Coverage::of(pack).iter().filter_map(|coverage| Some(describe(pack.graph()?, coverage))).collect()
}

fn bands(coverage: &Coverage) -> impl Iterator<Item = ([f32; 2], f64)> {
    (0..)
        .zip(&coverage.speeds)
        .map(|(band, &seconds)| ([band, band + 1].map(|it| (f64::from(it) * coverage.band) as f32), seconds))
}

pub(super) fn to_json(pack: &Pack) -> Vec<Value> {
    each(pack, |graph, coverage| {
        let speeds = bands(coverage)
            .map(|([from, to], seconds)| json!({ "from": from, "to": to, "seconds": seconds }));
        json!({
            "name": node_name(graph, coverage.node),
            "rows": coverage.rows,
            "bytes": coverage.bytes,
            "features": Value::from_iter(graph.feature_names(coverage.node)),
            "speeds": Value::from_iter(speeds),
            "movements": Map::from_iter(coverage.movements.iter().map(|&(name, seconds)| (name.into(), seconds.into()))),
            "starts": coverage.starts,
            "stops": coverage.stops,
            "lacks": coverage.lacks(),
        })
    })
}

pub(super) fn to_text(pack: &Pack) -> String {
    let texts: Vec<String> = each(pack, |graph, coverage| {
        let Coverage { rows, bytes, starts, stops, .. } = *coverage;
        let mut table = Table::new(&["covers", ">seconds"]);
        let speeds =
            bands(coverage).map(|([from, to], seconds)| (format!("speeds from {from} to {to}"), seconds));
        for (what, seconds) in
            speeds.chain(coverage.movements.iter().map(|it| (it.0.into(), it.1))).filter(|it| it.1 > 0.0)
        {
            table.row(&[&what, &format!("{seconds:.1}")]);
        }
        format!(
            "{} matches {rows} rows, in {bytes} bytes ({:.1} a row)\n{table}\nstarts: {starts}, stops: {stops}\nlacks: {}",
            printable(&node_name(graph, coverage.node)),
            bytes as f64 / rows as f64,
            coverage.lacks().join(", "),
        )
    });
    texts.join("\n\n")
}
