uniform mat4 to_clip;
uniform sampler2D palettes;

in vec3 bind_position;
in vec3 bind_normal;
in vec3 paint;
in vec4 bind_uvs;

out vec3 position;
out vec3 normal;
out vec3 color;
out vec4 uvs;

// three-d uploads the rows of a texture from the last to the first.
vec4 texel(int at) { return texelFetch(palettes, ivec2(at % 4096, textureSize(palettes, 0).y - 1 - at / 4096), 0); }

void main() {
    position = bind_position;
    normal = bind_normal;
    skin(position, normal);
    color = paint;
    uvs = bind_uvs;
    gl_Position = to_clip * vec4(position, 1.0);
}
