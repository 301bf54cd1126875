//! Buffer views under `EXT_meshopt_compression`.

use sinew_source::{Error, Result};

use super::schema::MeshoptView;

/// The decoder takes an element's size from its type.
#[derive(Clone)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

pub(super) fn decode(packed: &[u8], view: &MeshoptView) -> Result<Vec<u8>> {
    let count: usize = view.count;
    let decoded = match (view.mode.as_str(), view.byte_stride) {
        ("ATTRIBUTES", stride @ 4..=256) if stride % 4 == 0 => attributes(packed, count, stride / 4),
        ("TRIANGLES", 2 | 4) if !count.is_multiple_of(3) => {
            return Err(Error::new(format!("{count} meshopt indices don't make whole triangles")));
        }
        ("TRIANGLES", 2) => {
            meshopt::decode_index_buffer::<u16>(packed, count).map(|indices| to_bytes(&indices))
        }
        ("TRIANGLES", 4) => {
            meshopt::decode_index_buffer::<u32>(packed, count).map(|indices| to_bytes(&indices))
        }
        ("INDICES", 2) => {
            meshopt::decode_index_sequence::<u16>(packed, count).map(|indices| to_bytes(&indices))
        }
        ("INDICES", 4) => {
            meshopt::decode_index_sequence::<u32>(packed, count).map(|indices| to_bytes(&indices))
        }
        (mode, stride) => {
            return Err(Error::new(format!(
                "meshopt mode {mode:?} with a stride of {stride} can't hold this data"
            )));
        }
    };
    let mut bytes: Vec<u8> = decoded.map_err(|_| Error::new("the meshopt data is corrupt or cut short"))?;
    match (view.filter.as_deref().unwrap_or("NONE"), view.byte_stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::<[i8; 4]>(&mut bytes, meshopt::decode_filter_oct),
        ("OCTAHEDRAL", 8) => filter::<[i16; 4]>(&mut bytes, meshopt::decode_filter_oct),
        ("QUATERNION", 8) => filter(&mut bytes, meshopt::decode_filter_quat),
        ("EXPONENTIAL", 4..) => filter::<[u32; 1]>(&mut bytes, meshopt::decode_filter_exp),
        (name, stride) => {
            return Err(Error::new(format!("meshopt filter {name:?} doesn't go with a stride of {stride}")));
        }
    }
    Ok(bytes)
}

fn attributes(packed: &[u8], count: usize, words: usize) -> meshopt::Result<Vec<u8>> {
    fn sized<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
        let elements: Vec<Element<WORDS>> = meshopt::decode_vertex_buffer(packed, count)?;
        let mut bytes: Vec<u8> = Vec::with_capacity(count * WORDS * 4);
        for element in &elements {
            bytes.extend_from_slice(bytemuck::cast_slice(&element.0));
        }
        Ok(bytes)
    }
    macro_rules! decoders {
        ($($words:literal)*) => { [$(sized::<$words>),*] };
    }
    let by_size = decoders!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
        34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    by_size[words - 1](packed, count)
}

fn filter<T: bytemuck::Pod>(bytes: &mut [u8], decode: fn(&mut [T])) {
    let mut aligned: Vec<T> = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
    decode(&mut aligned);
    bytes.copy_from_slice(bytemuck::cast_slice(&aligned));
}

fn to_bytes<T: bytemuck::Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}
