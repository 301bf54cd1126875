// The crowd behind the terrace: a world of its own, which flocks, is retargeted live, and is posed under a budget.
#pragma once

#include <string>
#include <vector>

#include "camera.hpp"
#include "level.hpp"

class Crowd {
public:
    // The budget of a frame. The others on screen keep their last pose, though they still move along.
    static constexpr std::uint32_t POSES_PER_FRAME = 1000;

    // What the GPU needs of a walker that is on screen.
    struct Instance {
        SinewMatrix3x4 transform;
        std::int32_t palette;  // Its offset in `palettes`, in texels of 16 bytes.
    };

    sinew::Pack walks, body;
    sinew::Pool pool;
    sinew::World world;
    std::vector<SinewMatrix3x4> palettes;  // For each walker, the joints of the mesh's skin, in its own space.
    std::vector<Instance> on_screen;

    Crowd(const std::string &pack_folder, std::uint32_t count, const Level &level, float height);

    // In every tick, whatever the camera sees.
    void advance();
    // For every frame that is drawn.
    void pose(const Camera &camera);

private:
    void create_world(std::uint32_t count);
    void spawn(float nearest);

    sinew::Executor executor_;
    bool has_budget_ = false;
    float height_, spacing_, half_width_;
    std::vector<SinewCharacterId> ids_;
    std::vector<std::size_t> offsets_;
    std::vector<SinewMatrix3x4> transforms_;
    std::vector<sinew::Detail> details_;
};
