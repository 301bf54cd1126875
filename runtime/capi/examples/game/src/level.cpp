#include "level.hpp"

Level::Level(float height, float hip_height)
    : rise(0.16f * hip_height), tread(0.36f * hip_height), terrace(1.6f * height), fence(6 * height) {}

Box Level::step(int index) const {
    float half_width = terrace + float(STEPS - 1 - index) * tread;
    return {UP * ((float(index) + 0.5f) * rise), {half_width, rise / 2, half_width}};
}

// It is 1 at the edge of the lowest step.
float Level::treads_climbed(Vec3 point) const {
    return STEPS + (terrace - std::max(std::abs(point.x), std::abs(point.z))) / tread;
}

float Level::floor_under(Vec3 point) const { return rise * std::clamp(std::floor(treads_climbed(point)), 0.0f, float(STEPS)); }

float Level::ramp_under(Vec3 point) const { return rise * std::clamp(treads_climbed(point) - 0.5f, 0.0f, float(STEPS)); }

// Fighters stand upright, so their rays go straight down. Sinew takes a distance beyond the ray as a miss.
SinewGroundHit Level::cast(const SinewGroundQuery &ray) const {
    return {{0, 1, 0}, ray.origin[1] - floor_under(vec3(ray.origin))};
}

std::vector<sinew::Obstacle> Level::obstacles() const {
    std::vector<sinew::Obstacle> all{sinew::plane_obstacle(Vec3{}, UP)};
    for (int index = 0; index < STEPS; index++) all.push_back(sinew::box_obstacle(step(index).centre, step(index).half_size));
    return all;
}
