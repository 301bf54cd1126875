// Yours to define: the four floats that lie 16 * at bytes into the runtime's palettes.
vec4 texel(int at);

in uvec4 joints_0; // the first Influences of the vertex
in vec4 weights_0;
in uvec4 joints_1; // the second, or weights of 0
in vec4 weights_1;
in int palette;    // for each instance, the offset of its palette in bytes / 16

int joint(int i) { return int(i < 4 ? joints_0[i & 3] : joints_1[i & 3]); }
float weight(int i) { return i < 4 ? weights_0[i & 3] : weights_1[i & 3]; }

// Each row of a row-major 3x4 matrix becomes a column, so vectors multiply from the left.
mat3x4 matrix(int at) { return mat3x4(texel(at), texel(at + 1), texel(at + 2)); }

// Normals take the inverse transpose, which keeps them right under uneven and negative scale.
void transform(mat3x4 m, inout vec3 position, inout vec3 normal) {
    mat3 cofactors = mat3(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
    position = vec4(position, 1.0) * m;
    normal = normalize(normal * cofactors) * sign(dot(m[0].xyz, cofactors[0]));
}
