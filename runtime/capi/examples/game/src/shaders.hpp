// The shaders, in GLSL 3.30. A SinewMatrix3x4 arrives as a mat3x4 whose columns are its rows, so points multiply from the left.
#pragma once

// For boxes, and for the fighters' vertices, which Sinew has deformed already.
constexpr const char *SOLID_VERTEX_SHADER = R"(#version 330
uniform mat4 view_projection;
uniform mat3x4 model;
uniform vec3 base_colour;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
out vec3 world_position, world_normal, colour;

void main() {
    world_position = vec4(position, 1.0) * model;
    world_normal = vec4(normal, 0.0) * model;
    colour = base_colour;
    gl_Position = view_projection * vec4(world_position, 1.0);
})";

// Linear skinning, as in docs/gpu-skinning.md, with four joints a vertex.
constexpr const char *CROWD_VERTEX_SHADER = R"(#version 330
uniform mat4 view_projection;
uniform samplerBuffer palettes;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in int palette;
layout(location = 5) in mat3x4 transform;
uniform vec3 base_colour;
out vec3 world_position, world_normal, colour;

void main() {
    mat3x4 skin = mat3x4(0.0);
    for (int i = 0; i < 4; i++) {
        int at = palette + 3 * int(joints[i]);
        skin += weights[i] * mat3x4(texelFetch(palettes, at), texelFetch(palettes, at + 1), texelFetch(palettes, at + 2));
    }
    world_position = vec4(vec4(position, 1.0) * skin, 1.0) * transform;
    world_normal = vec4(vec4(normal, 0.0) * skin, 0.0) * transform;
    uint hash = uint(palette) * 2654435761u;
    vec3 clothes = vec3((uvec3(hash) >> uvec3(8, 16, 24)) & 255u) / 255.0;
    colour = mix(0.03 + 0.45 * clothes * clothes, base_colour, 0.12);
    gl_Position = view_projection * vec4(world_position, 1.0);
})";

constexpr const char *LIT_FRAGMENT_SHADER = R"(#version 330
uniform vec3 eye, to_sun, sky;
uniform float size;  // The character's height.
uniform float tiles; // How much darker every other tile of the floor is.
uniform mat4 sun_view_projection;
uniform sampler2DShadow shadows;
in vec3 world_position, world_normal, colour;
out vec4 pixel;

void main() {
    // Cloth is seen from both sides.
    vec3 normal = normalize(world_normal);
    if (dot(normal, cross(dFdx(world_position), dFdy(world_position))) < 0.0) normal = -normal;
    vec3 seen = 0.5 + 0.5 * (sun_view_projection * vec4(world_position + 0.012 * size * normal, 1.0)).xyz;
    bool is_mapped = all(lessThan(abs(seen - 0.5), vec3(0.5)));
    float sunlight = max(dot(normal, to_sun), 0.0) * (is_mapped ? textureLod(shadows, seen, 0.0) : 1.0);
    vec2 tile = floor(world_position.xz / size);
    vec3 lit = colour * (1.0 - tiles * mod(tile.x + tile.y, 2.0)) * (0.3 + 0.1 * normal.y + 0.75 * sunlight);
    float haze = 1.0 - exp(-pow(distance(eye, world_position) / (70.0 * size), 2.0));
    pixel = vec4(mix(pow(lit, vec3(1.0 / 2.2)), sky, haze), 1.0);
})";

constexpr const char *DEPTH_FRAGMENT_SHADER = "#version 330\nvoid main() {}";
