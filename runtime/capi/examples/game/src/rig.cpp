#include "rig.hpp"

#include <vector>

#include "must.hpp"

namespace {

// Each joint's model matrix at a moment of a clip, by the kernels, which need no world.
std::vector<SinewMatrix3x4> model_pose(const SinewPack *pack, sinew::ClipId clip, double time) {
    struct alignas(SINEW_POSE_ALIGNMENT) Block {
        std::byte bytes[SINEW_POSE_ALIGNMENT];
    };
    std::size_t size;
    must(sinew::call(sinew_pose_size, pack, &size));
    std::vector<Block> memory(size / sizeof(Block));
    std::vector<SinewMatrix3x4> model(must(sinew::count_of<sinew::JointId>(pack)));
    SinewPose *pose;
    must(sinew::call(sinew_pose_init, pack, memory.data(), size, &pose));
    must(sinew::call(sinew_sample, pack, clip.index, time, SINEW_PLAYBACK_CLAMP, pose));
    must(sinew::call(sinew_local_to_model, pack, pose, model.data(), model.size()));
    return model;
}

}  // namespace

Rig::Rig(const std::string &path) : pack(map_pack(path)) {
    speed = *sinew::find<sinew::ParameterId>(pack, "speed");
    velocity_x = *sinew::find<sinew::ParameterId>(pack, "velocity_x");
    velocity_z = *sinew::find<sinew::ParameterId>(pack, "velocity_z");
    sinew::Result<SinewParameterInfo> pace = sinew::info_of(pack, matches_motion() ? velocity_x : speed);
    if (!pace) throw std::runtime_error(path + ": the character can't walk, since no gait was found in its clips");

    slot = must(sinew::find<sinew::SlotId>(pack, "action"));
    rise_face_up = must(sinew::find<sinew::ClipId>(pack, "rise_face_up"));
    rise_face_down = must(sinew::find<sinew::ClipId>(pack, "rise_face_down"));
    approach = must(sinew::find<sinew::EventId>(pack, "approach"));
    hit = must(sinew::find<sinew::EventId>(pack, "hit"));
    cape = must(sinew::find<sinew::MeshId>(pack, "hero_cape"));
    if (must(sinew::count_of<sinew::MeshId>(pack)) == 1) throw std::runtime_error(path + ": the character has no mesh to draw");
    punch = measure_attack(pack, "leap_punch", "fist");
    measure_body();
    run_speed = std::min(pace->range[1], 3.4f * hip_height);
    walk_speed = std::min(run_speed, 1.3f * hip_height);
}

Attack Rig::measure_attack(const SinewPack *clips, const char *clip_name, const char *socket_name) const {
    Attack attack{must(sinew::find<sinew::ClipId>(clips, clip_name)), must(sinew::find<sinew::SocketId>(pack, socket_name)), {}};
    std::vector<SinewSocket> sockets(must(sinew::count_of<sinew::SocketId>(pack)));
    must(sinew::call(sinew_pack_sockets, pack.get(), sockets.data(), sockets.size()));
    const SinewSocket &socket = sockets[attack.socket.index];
    SinewClipInfo info = must(sinew::info_of(clips, attack.clip));
    for (const SinewClipRange &range : sinew::Span(info.ranges, info.range_count)) {
        if (must(sinew::name_of(clips, sinew::EventId{range.name})) != "hit") continue;
        attack.reach = model_pose(clips, attack.clip, (range.start + range.end) / 2)[socket.joint] * position_of(socket.offset);
        return attack;
    }
    throw std::runtime_error(std::string("the clip ") + clip_name + " has no range named \"hit\"");
}

// From the ragdoll, which the baker has fitted to the mesh, as it stands after getting up.
void Rig::measure_body() {
    std::vector<SinewMatrix3x4> standing = model_pose(pack, rise_face_up, must(sinew::info_of(pack, rise_face_up)).duration);
    for (sinew::BodyId part{0}; part.index < must(sinew::count_of<sinew::BodyId>(pack)); part.index++) {
        SinewBodyInfo body = must(sinew::info_of(pack, part));
        if (!body.is_ragdoll) continue;
        float joint_height = position_of(standing[body.joint]).y;
        if (part.index == 0) hip_height = joint_height, girth = body.radius;
        height = std::max(height, joint_height + length(vec3(body.offset)) + body.radius);
        mass += body.mass;
    }
    if (!(hip_height > 0)) throw std::runtime_error("the character has no ragdoll that stands on the floor");
}
