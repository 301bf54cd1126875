// For a world's default output, or PaletteFormat::Matrix: three texels a joint.
void skin(inout vec3 position, inout vec3 normal) {
    mat3x4 sum = mat3x4(0.0);
    for (int i = 0; i < 8; i++) {
        if (weight(i) == 0.0) continue;
        sum += weight(i) * matrix(palette + 3 * joint(i));
    }
    transform(sum, position, normal);
}
