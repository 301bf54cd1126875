//! A stroke font for printable ASCII, so that labels need no font file.
//!
//! A glyph is strokes separated by spaces. A stroke is points of two digits, x then y; a point after
//! `~` is the control point of a curve. The baseline is at y = 2, small letters end at 7 and capitals at 9.

use glam::{Vec2, vec2};
use tiny_skia::PathBuilder;

const BASELINE: f32 = 2.0;
const CAPITAL_HEIGHT: f32 = 7.0;
const GAP: f32 = 1.9;

#[rustfmt::skip]
const GLYPHS: [&str; 95] = [
    // Space to `/`.
    "10", "0904 0202", "0907 2927", "1228 3248 0454 0656", "48~3929~0907~062535~4544~4222~1203 2921",
    "1259 0818190908 5262635352", "5217~1929~3937~3625~0403~0222~4255", "0907", "29~0705~0321", "09~2725~2301",
    "2824 0745 0547", "2723 0545", "1301", "0535", "0202", "0139",
    // Digits.
    "29~494645~4222~020506~0929", "072922 0242", "08~1929~4947~46240242", "08~1929~4947~4626~4644~4222~1203",
    "32390444", "490906~1727~4744~4222~1203", "3929~090504~0222~4244~4626~0604", "094912",
    "26~0607~0929~4947~4626~0604~0222~4244~4626", "1222~424647~4929~0907~0525~4547",
    // `:` to `@`.
    "0202 0606", "1301 1616", "470543", "0646 0444", "074503", "08~1929~4947~463625~2424 2222",
    "4737~2725~2434~444744~646566~6939~090605~0232",
    // Capitals.
    "023962 1454", "020929~4947~462606 26~4644~422202", "58~4939~090605~0232~4253", "020929~595655~522202",
    "49090242 0636", "490902 0636", "58~4939~090605~0232~525535", "0902 5952 0656", "0902", "3934~3212~0203",
    "0902 4905 1642", "090242", "0209346962", "02095259", "39~696665~6232~020506~0939", "020929~4947~452505",
    "39~696665~6232~020506~0939 4461", "020929~4947~452505 2542", "48~3929~0907~0626~4644~4222~1203",
    "0949 2922", "0905~022232~525559", "093269", "0922476289", "0952 5902", "093569 3532", "09590252",
    // `[` to the backtick.
    "29090121", "0931", "09292101", "072947", "0141", "0918",
    // Small letters.
    "1727~474542 4525~0503~0222~3243", "0902 06~1727~474544~4222~1203", "3727~070504~022232",
    "4942 46~3727~070504~0222~3243", "054545~4727~070504~0222~3243", "39~191712 0737",
    "4742~402010 46~3727~0705~0323~3344", "0902 06~1727~474542", "0702 0909", "1711~1000 1919",
    "0902 3704 1542", "0903~0212", "0702 06~1727~373532 36~4757~676562", "0702 06~1727~474542",
    "27~474544~4222~020405~0727", "0700 06~1727~474544~4222~1203", "4740 46~3727~070504~0222~3243",
    "0702 05~072737", "3717~0706~0515~353433~322202", "1914~1232 0737", "0704~0222~3243 4742", "072247",
    "0712365267", "0742 4702", "0722 4722~1000", "07470242",
    // `{` to `~`.
    "29~191816~1505~151412~1121", "0901", "09~191816~1525~151412~1101", "05~1725~3345",
];

/// Stands for every other character.
const MISSING: &str = "0208484202";

/// Adds `text`, whose baseline starts at `origin` and whose capitals are `height` pixels tall.
/// Returns the x at which it ends.
pub(super) fn trace(path: &mut PathBuilder, text: &str, origin: Vec2, height: f32) -> f32 {
    let unit: f32 = height / CAPITAL_HEIGHT;
    text.chars().fold(origin.x, |left, character| {
        let glyph: &str = GLYPHS.get((character as usize).wrapping_sub(32)).unwrap_or(&MISSING);
        let place = |point: Vec2| vec2(left + point.x * unit, origin.y - (point.y - BASELINE) * unit);
        let width: f32 = glyph.split(' ').map(|stroke| trace_stroke(path, stroke, place)).fold(0.0, f32::max);
        left + (width + GAP) * unit
    })
}

/// Returns the stroke's largest x.
fn trace_stroke(path: &mut PathBuilder, stroke: &str, place: impl Fn(Vec2) -> Vec2) -> f32 {
    let mut width: f32 = 0.0;
    for (run, digits) in stroke.split('~').enumerate() {
        let points =
            digits.as_bytes().chunks_exact(2).map(|xy| vec2((xy[0] - b'0').into(), (xy[1] - b'0').into()));
        let mut points = points.inspect(|point| width = width.max(point.x)).map(&place);
        let Some(first) = points.next() else { continue };
        if run == 0 {
            path.move_to(first.x, first.y);
        } else if let Some(end) = points.next() {
            path.quad_to(first.x, first.y, end.x, end.y);
        }
        points.for_each(|point| path.line_to(point.x, point.y));
    }
    width
}
