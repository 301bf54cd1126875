//! Writes small ASCII FBX files: Y up, in metres, at 30 frames a second, unless told otherwise.

pub const STEP: u32 = 0x2;
pub const LINEAR: u32 = 0x4;
/// With flat tangents.
pub const CUBIC: u32 = 0x408;

#[derive(Default)]
pub struct Fbx {
    settings: String,
    objects: String,
    connections: String,
    last_id: usize,
    layer: usize,
}

fn ticks(seconds: f64) -> i64 {
    (seconds * 46_186_158_000.0).round() as i64
}

/// From `Name=1,2,3; Other=4`. A `*` in front marks a user's own property.
fn properties(list: &str) -> String {
    let lines = list.split(';').filter_map(|entry| entry.trim().split_once('=')).map(|(name, value)| {
        let kind: &str = if value.contains(',') { "Vector3D" } else { "Number" };
        let (name, flags) = name.strip_prefix('*').map_or((name, "A"), |name| (name, "A+U"));
        format!("P: \"{name}\", \"{kind}\", \"\", \"{flags}\",{value}\n")
    });
    format!("Properties70: {{\n{}}}\n", lines.collect::<String>())
}

fn array(name: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

impl Fbx {
    pub fn new(settings: &str) -> Self {
        let usual = "UnitScaleFactor=100;TimeMode=6;UpAxis=1;UpAxisSign=1;FrontAxis=2;FrontAxisSign=1;CoordAxis=0;CoordAxisSign=1";
        let kept = usual.split(';').filter(|entry| !settings.contains(&entry[..=entry.find('=').unwrap()]));
        let settings: String = kept.chain([settings]).collect::<Vec<&str>>().join(";");
        Self { settings: properties(&settings), last_id: 100, ..Self::default() }
    }

    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str) -> usize {
        self.last_id += 1;
        self.objects += &format!("{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n", self.last_id);
        self.last_id
    }

    pub fn connect(&mut self, child: usize, parent: usize) {
        self.connections += &format!("C: \"OO\",{child},{parent}\n");
    }

    /// The parent 0 is the scene. Scale is inherited as usual unless `list` says otherwise.
    pub fn joint(&mut self, name: &str, parent: usize, list: &str) -> usize {
        let inherit: &str = if list.contains("InheritType") { "" } else { "InheritType=1" };
        let node = self.object(
            "Model",
            name,
            "LimbNode",
            &properties(&format!("RotationActive=1;{inherit};{list}")),
        );
        let bone: usize = self.object("NodeAttribute", name, "LimbNode", "TypeFlags: \"Skeleton\"\n");
        self.connect(bone, node);
        self.connect(node, parent);
        node
    }

    /// Returns the geometry.
    pub fn mesh(&mut self, name: &str, list: &str) -> usize {
        let node: usize = self.object("Model", name, "Mesh", &properties(list));
        let triangle: String =
            array("Vertices", [0, 0, 0, 1, 0, 0, 0, 1, 0]) + &array("PolygonVertexIndex", [0, 1, -3]);
        let geometry: usize = self.object("Geometry", name, "Mesh", &triangle);
        self.connect(node, 0);
        self.connect(geometry, node);
        geometry
    }

    pub fn skin(&mut self, geometry: usize, joint: usize, bound_at: glam::DAffine3) {
        let skin: usize = self.object("Deformer", "", "Skin", "");
        let matrix =
            |name: &str, matrix: glam::DAffine3| array(name, glam::DMat4::from(matrix).to_cols_array());
        let body = [
            array("Indexes", [0]),
            array("Weights", [1]),
            matrix("Transform", bound_at.inverse()),
            matrix("TransformLink", bound_at),
        ];
        let cluster: usize = self.object("Deformer", "", "Cluster", &body.concat());
        [(skin, geometry), (cluster, skin), (joint, cluster)]
            .into_iter()
            .for_each(|(child, parent)| self.connect(child, parent));
    }

    /// A channel with one shape for each of `full_weights`.
    pub fn blend_channel(&mut self, geometry: usize, name: &str, full_weights: &[u32]) -> usize {
        let deformer: usize = self.object("Deformer", "shapes", "BlendShape", "");
        let body: String = properties("DeformPercent=20") + &array("FullWeights", full_weights);
        let channel: usize = self.object("Deformer", name, "BlendShapeChannel", &body);
        self.connect(deformer, geometry);
        self.connect(channel, deformer);
        for _ in full_weights {
            let shape = self.object(
                "Geometry",
                name,
                "Shape",
                &(array("Indexes", [0]) + &array("Vertices", [0, 0, 1])),
            );
            self.connect(shape, channel);
        }
        channel
    }

    /// Later keys go into this take.
    pub fn take(&mut self, name: &str, start: f64, stop: f64) {
        let range: String = format!("LocalStart={};LocalStop={}", ticks(start), ticks(stop));
        let stack: usize = self.object("AnimationStack", name, "", &properties(&range));
        self.layer = self.object("AnimationLayer", "Base", "", "");
        self.connect(self.layer, stack);
    }

    /// Gives `parts` of a property, such as `X`, the same keys of seconds and values.
    pub fn animate(
        &mut self,
        object: usize,
        property: &str,
        parts: &[&str],
        interpolation: u32,
        keys: &[(f64, f64)],
    ) {
        let body = [
            array("KeyTime", keys.iter().map(|key| ticks(key.0))),
            array("KeyValueFloat", keys.iter().map(|key| key.1)),
            array("KeyAttrFlags", [interpolation]),
            array("KeyAttrDataFloat", [0, 0, 218_434_821, 0]),
            array("KeyAttrRefCount", [keys.len()]),
        ];
        let neutral: u32 = (property == "Lcl Scaling").into();
        let defaults: String = if property.starts_with("Lcl") {
            format!("d|X={neutral};d|Y={neutral};d|Z={neutral}")
        } else {
            String::new()
        };
        let value: usize = self.object("AnimationCurveNode", property, "", &properties(&defaults));
        self.connect(value, self.layer);
        self.connections += &format!("C: \"OP\",{value},{object}, \"{property}\"\n");
        for part in parts {
            let curve: usize = self.object("AnimationCurve", "", "", &body.concat());
            self.connections += &format!("C: \"OP\",{curve},{value}, \"d|{part}\"\n");
        }
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\n{settings}}}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }
}
