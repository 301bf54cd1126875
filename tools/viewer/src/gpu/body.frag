uniform vec3 eye;
uniform int pass;
const int SHADOW = 0, DIMMED = 1, LIQUID = 3;

in vec3 position;
in vec3 normal;
in vec3 color;
out vec4 pixel;

void main() {
    vec3 to_eye = normalize(eye - position);
    vec3 facing = dot(normal, normal) > 0.0 ? normalize(normal) : to_eye;
    if (dot(facing, to_eye) < -0.2) facing = -facing;
    // The key light goes round with the camera, so that no side is ever dark.
    vec3 to_light = normalize(to_eye + vec3(-0.7 * to_eye.z, 0.9, 0.7 * to_eye.x));
    float light = 0.13 + 0.07 * facing.y + 0.72 * max(dot(facing, to_light), 0.0);
    vec3 shown = pow(color * light, vec3(1.0 / 2.2));
    if (pass == DIMMED) shown = mix(shown, vec3(0.2, 0.23, 0.3), 0.7);
    pixel = vec4(pass == SHADOW ? vec3(0.13, 0.155, 0.21) : shown, pass == LIQUID ? 0.8 : 1.0);
}
