uniform mat4 to_clip;
uniform mat4 to_volume;

in vec3 corner;
out vec3 place;

void main() {
    place = (to_volume * vec4(corner, 1.0)).xyz;
    gl_Position = to_clip * vec4(corner, 1.0);
}
