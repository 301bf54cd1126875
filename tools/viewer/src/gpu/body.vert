uniform mat4 to_clip;

layout(location = 0) in vec3 bind_position;
layout(location = 1) in vec3 bind_normal;
layout(location = 7) in vec3 paint;

out vec3 position;
out vec3 normal;
out vec3 color;

void main() {
    position = bind_position;
    normal = bind_normal;
    skin(position, normal);
    color = paint;
    gl_Position = to_clip * vec4(position, 1.0);
}
