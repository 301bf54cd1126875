uniform vec3 eye;
// The side of a small square.
uniform float cell;

in vec3 ray;
out vec4 pixel;

// How much of this pixel the lines cover. They fade out before they would shimmer.
float lines(vec2 place) {
    vec2 width = fwidth(place);
    vec2 gap = abs(fract(place + 0.5) - 0.5) / width;
    return max(1.0 - min(gap.x, gap.y), 0.0) * (1.0 - smoothstep(0.04, 0.3, max(width.x, width.y)));
}

void main() {
    const vec3 sky = vec3(0.078, 0.098, 0.145), haze = vec3(0.173, 0.208, 0.282);
    const vec3 ground = vec3(0.196, 0.231, 0.302), grid = vec3(0.4, 0.459, 0.561);
    float along = -eye.y / ray.y, slope = abs(normalize(ray).y);
    vec2 place = (eye + along * ray).xz / cell;
    vec3 below = mix(ground, grid, max(0.35 * lines(place), 0.8 * lines(place / 10.0)));
    pixel = vec4(mix(haze, along > 0.0 ? below : sky, smoothstep(0.0, 0.15, slope)), 1.0);
}
