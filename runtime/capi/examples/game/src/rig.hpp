// The fighters' pack, with its names looked up and its body measured once. Nothing here is particular to one humanoid.
#pragma once

#include <optional>
#include <string>

#include "maths.hpp"

struct Attack {
    sinew::ClipId clip;
    sinew::SocketId socket;  // Carries the hit box.
    Vec3 reach;              // From the root to that socket, in the middle of the hit.
};

struct Rig {
    sinew::Pack pack;
    sinew::SlotId slot;
    sinew::ClipId rise_face_up, rise_face_down;
    sinew::EventId approach, hit;
    sinew::MeshId cape;
    Attack punch;
    // These two come with the clip pack.
    std::optional<Attack> kick;
    sinew::ClipId cheer;

    // `sinew init` gives a blend space the first parameter, and motion matching the other two.
    sinew::ParameterId speed, velocity_x, velocity_z;
    float walk_speed, run_speed;

    float height = 0, hip_height = 0, mass = 0;
    float girth = 0;  // The radius of the trunk.

    explicit Rig(const std::string &path);

    bool matches_motion() const { return speed == sinew::ParameterId{}; }
    // `clips` is the pack that holds the clip, which may be an added one.
    Attack measure_attack(const SinewPack *clips, const char *clip_name, const char *socket_name) const;

private:
    void measure_body();
};
