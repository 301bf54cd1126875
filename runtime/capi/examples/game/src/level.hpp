// A square terrace with stairs on all four sides, sized to suit the humanoid.
#pragma once

#include <vector>

#include "maths.hpp"

struct Box {
    Vec3 centre, half_size;
};

struct Level {
    static constexpr int STEPS = 6;
    float rise, tread;
    float terrace;  // Half its width.
    float fence;    // How far from the centre fighters may go, along each axis.

    Level(float height, float hip_height);

    Box step(int index) const;
    // The height of what is under a point.
    float floor_under(Vec3 point) const;
    // The same, but with the stairs as a ramp. A root follows this, as a character controller's capsule would.
    float ramp_under(Vec3 point) const;
    SinewGroundHit cast(const SinewGroundQuery &ray) const;
    std::vector<sinew::Obstacle> obstacles() const;

private:
    float treads_climbed(Vec3 point) const;
};
