uniform vec3 eye;
uniform int pass;
const int SHADOW = 0, DIMMED = 1, LIQUID = 3;

uniform vec3 base_color;
uniform sampler2D color_map, opacity_map, normal_map;
// Which set of UVs each map goes by, or -1 if the material has no such map.
uniform int color_set, opacity_set, normal_set;
uniform mat3 color_place, opacity_place, normal_place;
uniform float cutoff, normal_scale;

in vec3 position;
in vec3 normal;
in vec3 color;
in vec4 uvs;
out vec4 pixel;

// UVs run down an image, and three-d uploads its rows from the last to the first.
vec2 in_image(int set, mat3 place) {
    vec2 uv = (place * vec3(set == 1 ? uvs.zw : uvs.xy, 1.0)).xy;
    return vec2(uv.x, 1.0 - uv.y);
}

// The image's axes are found from how the position and the UVs change across the screen, so no tangents are needed.
vec3 tilted(vec3 smooth_normal) {
    vec2 uv = in_image(normal_set, normal_place), a = dFdx(uv), b = dFdy(uv);
    vec3 first = dFdx(position), second = dFdy(position);
    float side = sign(a.x * b.y - a.y * b.x);
    vec3 right = side * (first * b.y - second * a.y), up = side * (second * a.x - first * b.x);
    right -= smooth_normal * dot(right, smooth_normal);
    up -= smooth_normal * dot(up, smooth_normal);
    vec3 tilt = 2.0 * texture(normal_map, uv).xyz - 1.0;
    if (dot(right, right) == 0.0 || dot(up, up) == 0.0) return smooth_normal;
    return normalize(normal_scale * (normalize(right) * tilt.x + normalize(up) * tilt.y) + smooth_normal * tilt.z);
}

void main() {
    vec3 to_eye = normalize(eye - position), albedo = color * base_color;
    vec3 facing = dot(normal, normal) > 0.0 ? normalize(normal) : to_eye;
    float side = dot(facing, to_eye) < -0.2 ? -1.0 : 1.0;
    if (pass != SHADOW && normal_set >= 0) facing = tilted(facing);
    if (pass != SHADOW && color_set >= 0) albedo *= pow(texture(color_map, in_image(color_set, color_place)).rgb, vec3(2.2));
    if (opacity_set >= 0 && texture(opacity_map, in_image(opacity_set, opacity_place)).a < cutoff) discard;
    facing *= side;
    // The key light goes round with the camera, so that no side is ever dark.
    vec3 to_light = normalize(to_eye + vec3(-0.7 * to_eye.z, 0.9, 0.7 * to_eye.x));
    float light = 0.13 + 0.07 * facing.y + 0.72 * max(dot(facing, to_light), 0.0);
    vec3 shown = pow(albedo * light, vec3(1.0 / 2.2));
    if (pass == DIMMED) shown = mix(shown, vec3(0.2, 0.23, 0.3), 0.7);
    pixel = vec4(pass == SHADOW ? vec3(0.13, 0.155, 0.21) : shown, pass == LIQUID ? 0.8 : 1.0);
}
