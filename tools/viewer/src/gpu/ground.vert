uniform mat4 to_clip;

in vec2 corner;
out vec3 ray;

void main() {
    // The rows of to_clip that give x, y and w are the camera's axes, scaled.
    mat3 rows = transpose(mat3(to_clip[0].xyw, to_clip[1].xyw, to_clip[2].xyw));
    ray = corner.x * rows[0] / dot(rows[0], rows[0]) + corner.y * rows[1] / dot(rows[1], rows[1]) + rows[2];
    gl_Position = vec4(corner, 0.0, 1.0);
}
