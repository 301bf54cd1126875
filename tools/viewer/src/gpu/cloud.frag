// Each cell's density, and how bright it is.
uniform sampler3D volume;
uniform vec3 color;
// How much light one slice of density 1 takes away, as an exponent.
uniform float thickness;

in vec3 place;
out vec4 pixel;

void main() {
    if (any(greaterThan(abs(place - 0.5), vec3(0.5)))) discard;
    vec2 cell = texture(volume, place).rg;
    pixel = vec4(sqrt(color * cell.g), 1.0 - exp(-cell.r * thickness));
}
