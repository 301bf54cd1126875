// For PaletteFormat::ScaledDualQuaternion: five texels a joint.
void skin(inout vec3 position, inout vec3 normal) {
    vec4 real = vec4(0.0), dual = vec4(0.0);
    mat3x4 stretch = mat3x4(0.0);
    for (int i = 0; i < 8; i++) {
        if (weight(i) == 0.0) continue;
        int at = palette + 5 * joint(i);
        vec4 turn = texel(at);
        float shortest = dot(real, turn) < 0.0 ? -weight(i) : weight(i);
        real += shortest * turn;
        dual += shortest * texel(at + 1);
        stretch += weight(i) * matrix(at + 2);
    }
    transform(stretch, position, normal);

    float factor = 2.0 / dot(real, real);
    vec3 travel = real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz);
    position += factor * (cross(real.xyz, cross(real.xyz, position) + real.w * position) + travel);
    normal += factor * cross(real.xyz, cross(real.xyz, normal) + real.w * normal);
}
