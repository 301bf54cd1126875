//! Primitives under `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DataType, DecoderBuffer, FaceIndex, MeshDecoder, PointIndex};
use sinew_source::{Error, Result};

use super::accessor::Numbers;
use super::buffers::Reader;
use super::schema::{Attributes, Draco};

pub(super) struct Decoded {
    pub attributes: BTreeMap<String, Numbers>,
    /// Three for each triangle.
    pub corners: Vec<u32>,
}

/// `accessors` are the primitive's own, which say whether an attribute is normalized.
pub(super) fn decode(reader: &mut Reader, packing: &Draco, accessors: &Attributes) -> Result<Decoded> {
    let packed = reader.view(packing.buffer_view)?;
    let mut mesh = draco_core::Mesh::new();
    let corrupt = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the Draco data is corrupt or cut short: {cause}"))
    };
    let limits =
        draco_core::DecodeLimits::default().with_max_decoded_bytes(reader.context.budget.bytes_left() as u64);
    let mut bytes = DecoderBuffer::new(&packed).with_limits(limits);
    MeshDecoder::new().decode(&mut bytes, &mut mesh).map_err(|cause| corrupt(&cause))?;
    reader.context.budget.spend::<[u32; 3]>(mesh.num_faces())?;

    let mut attributes: BTreeMap<String, Numbers> = BTreeMap::new();
    for (name, &id, &accessor) in
        packing.attributes.iter().filter_map(|(name, id)| Some((name, id, accessors.get(name)?)))
    {
        let missing = || corrupt(&format!("it has no {name}"));
        let attribute = mesh.attribute_by_unique_id(id as u32).ok_or_else(missing)?;
        let component_type: u32 = match attribute.data_type() {
            DataType::Int8 => 5120,
            DataType::Uint8 => 5121,
            DataType::Int16 => 5122,
            DataType::Uint16 => 5123,
            DataType::Uint32 => 5125,
            DataType::Float32 => 5126,
            other => return Err(corrupt(&format!("{name} has the type {other:?}"))),
        };
        let (stride, width) =
            (attribute.byte_stride() as usize, usize::from(attribute.num_components()).max(1));
        reader.context.budget.spend::<u8>(mesh.num_points().saturating_mul(stride))?;
        let mut bytes: Vec<u8> = Vec::new();
        for point in 0..mesh.num_points() as u32 {
            let start: usize = attribute.mapped_index(PointIndex(point)).0 as usize * stride;
            bytes
                .extend_from_slice(attribute.buffer().data().get(start..start + stride).ok_or_else(missing)?);
        }
        attributes.insert(name.clone(), reader.decoded_numbers(accessor, bytes, component_type, width)?);
    }
    let faces = (0..mesh.num_faces() as u32).flat_map(|face| mesh.face(FaceIndex(face)));
    Ok(Decoded { attributes, corners: faces.map(|point| point.0).collect() })
}
