// The C API in C++17: ownership, defaults, typed ids, and one-line calls for one character. It throws nothing and
// allocates nothing. Each owner converts to its pointer, so every function of sinew.h takes it as it is.
#ifndef SINEW_HPP
#define SINEW_HPP

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

#include "sinew.h"

namespace sinew {

// Owns one object. Declare packs before the worlds that use them, so that they outlive them.
template <class T, SinewStatus (*Destroy)(T *, SinewError *)>
class Owner {
public:
    Owner() = default;
    explicit Owner(T *object) noexcept : object_(object) {}
    Owner(Owner &&other) noexcept : object_(other.release()) {}
    Owner &operator=(Owner other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Owner() {
        [[maybe_unused]] SinewStatus status = reset();
        assert(status == SINEW_OK && "a Sinew object was still in use when its owner ended");
    }

    // Destroys the object. If that is refused, it is still owned.
    [[nodiscard]] SinewStatus reset(SinewError *error = nullptr) noexcept {
        SinewStatus status = Destroy(object_, error);
        if (status == SINEW_OK) object_ = nullptr;
        return status;
    }

    // For the argument through which a function gives a new object: sinew_pack_map(path, nullptr, pack.put(), &error).
    T **put() noexcept {
        *this = Owner();
        return &object_;
    }

    [[nodiscard]] T *release() noexcept { return std::exchange(object_, nullptr); }
    T *get() noexcept { return object_; }
    const T *get() const noexcept { return object_; }
    operator T *() noexcept { return object_; }
    operator const T *() const noexcept { return object_; }

private:
    T *object_ = nullptr;
};

using Pack = Owner<SinewPack, sinew_pack_close>;
using World = Owner<SinewWorld, sinew_world_destroy>;
using Pool = Owner<SinewPool, sinew_pool_destroy>;

// A size-tagged struct that starts with its defaults. It adds no field, so an array of them is an array of T.
template <class T, SinewStatus (*Init)(T *, std::size_t)>
struct Defaults : T {
    Defaults() noexcept { Init(this, sizeof(T)); }
};

using CrowdDef = Defaults<SinewCrowdDef, sinew_crowd_def_init>;
using WorldDef = Defaults<SinewWorldDef, sinew_world_def_init>;
using DeformDef = Defaults<SinewDeformDef, sinew_deform_def_init>;
using Lod = Defaults<SinewLod, sinew_lod_init>;
using Layer = Defaults<SinewLayer, sinew_layer_init>;
using Detail = Defaults<SinewDetail, sinew_detail_init>;
using Budget = Defaults<SinewBudget, sinew_budget_init>;
using Agent = Defaults<SinewAgent, sinew_agent_init>;
using Dynamics = Defaults<SinewDynamics, sinew_dynamics_init>;
using Executor = Defaults<SinewExecutor, sinew_executor_init>;
using Override = Defaults<SinewOverride, sinew_override_init>;
using Obstacle = Defaults<SinewObstacle, sinew_obstacle_init>;

// A point, a direction or an impulse.
using Float3 = std::array<float, 3>;

// Runs frames on `system.parallel_for(count, task)`, which must call `task()` that many times and then return.
template <class JobSystem>
Executor executor_for(JobSystem &system) noexcept {
    Executor executor;
    executor.user = &system;
    executor.run_tasks = [](void *user, std::uint32_t count, SinewTask task, void *context) noexcept {
        static_cast<JobSystem *>(user)->parallel_for(count, [=] { task(context); });
    };
    return executor;
}

// An IK target at full weight.
constexpr SinewIkTarget ik_target(SinewIkSpace space, float x, float y, float z) noexcept {
    return {{x, y, z}, 1, space, 0, 0, {0, 0, 0}, {0, 0, 0, 1}};
}

// An obstacle that fills all behind `point`.
inline Obstacle plane_obstacle(Float3 point, Float3 normal) noexcept {
    Obstacle plane;
    for (std::size_t axis = 0; axis < 3; axis++) {
        plane.points[0][axis] = point[axis];
        plane.points[1][axis] = normal[axis];
    }
    return plane;
}

// A box along the world's axes, until you give it a `rotation`.
inline Obstacle box_obstacle(Float3 centre, Float3 half_size) noexcept {
    Obstacle box = plane_obstacle(centre, half_size);
    box.kind = SINEW_OBSTACLE_BOX;
    return box;
}

// A warp target that gives both a place and a direction.
constexpr SinewWarpTarget warp_target(Float3 position, Float3 facing) noexcept {
    return {{position[0], position[1], position[2]}, {facing[0], facing[1], facing[2]}, 1, 0};
}

inline std::string_view view(SinewString text) noexcept { return {text.data, text.length}; }

// The index of a character's crowd, and its slot there.
constexpr std::uint32_t crowd(SinewCharacterId id) noexcept { return id.place >> 22; }
constexpr std::uint32_t slot(SinewCharacterId id) noexcept { return id.place & ((1u << 22) - 1); }

// What a call came to. It is true if the call worked, and otherwise says why not.
struct [[nodiscard]] Status : SinewError {
    Status() noexcept { status = SINEW_OK, message[0] = '\0'; }
    explicit operator bool() const noexcept { return status == SINEW_OK; }
};

// The same with a value, which is zeros or an empty id if the call failed.
template <class T>
struct [[nodiscard]] Result : Status {
    T value{};
    T operator*() const noexcept { return value; }
    const T *operator->() const noexcept { return &value; }

    // Calls a function of sinew.h, whose arguments may point to `value`.
    template <class Function, class... Arguments>
    Result fill(Function function, Arguments... arguments) noexcept {
        status = function(arguments..., this);
        return *this;
    }
};

// Calls any function of sinew.h, and adds its last argument.
template <class Function, class... Arguments>
Status call(Function function, Arguments... arguments) noexcept {
    Status result;
    result.status = function(arguments..., &result);
    return result;
}

// Items that lie one after another: an array, a std::vector, a std::array or a std::span.
template <class T>
class Span {
public:
    constexpr Span() noexcept = default;
    constexpr Span(T *data, std::size_t size) noexcept : data_(data), size_(size) {}
    template <class List, class Item = std::remove_pointer_t<decltype(std::data(std::declval<List &>()))>,
              class = std::enable_if_t<std::is_convertible_v<Item *, T *> && sizeof(Item) == sizeof(T)>>
    constexpr Span(List &&list) noexcept : data_(std::data(list)), size_(std::size(list)) {}

    constexpr T *data() const noexcept { return data_; }
    constexpr std::size_t size() const noexcept { return size_; }
    constexpr T *begin() const noexcept { return data_; }
    constexpr T *end() const noexcept { return data_ + size_; }
    constexpr T &operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    T *data_ = nullptr;
    std::size_t size_ = 0;
};

// The mesh around a liquid, with three indices for each triangle.
struct Surface {
    Span<SinewSurfaceVertex> vertices;
    Span<std::uint32_t> indices;
};

namespace detail {

inline Status too_little_room(const char *what, std::size_t needed, const char *items) noexcept {
    Status failure;
    failure.status = SINEW_ERROR_SHORT_BUFFER, failure.skipped = 0, failure.item = 0;
    std::snprintf(failure.message, sizeof failure.message, "%s needs room for %zu %s", what, needed, items);
    return failure;
}

// For a call that writes what fits, and counts all. Some of those don't fail if there is more, and this always does.
template <class T, class Write>
Result<Span<T>> fill_start(Span<T> room, Write write) noexcept {
    Result<Span<T>> out;
    std::size_t count = 0;
    out.status = write(&count, &out);
    if (out && count > room.size()) out = {too_little_room("the list", count, "items")};
    out.value = {room.data(), count < room.size() ? count : room.size()};
    return out;
}

}  // namespace detail

// An index into one of a pack's lists, which can't be passed for that of another. It starts as none.
template <std::uint32_t Kind>
struct Id {
    static constexpr std::uint32_t kind = Kind;
    std::uint32_t index = SINEW_NONE;
    constexpr bool operator==(Id other) const noexcept { return index == other.index; }
    constexpr bool operator!=(Id other) const noexcept { return index != other.index; }
};

using JointId = Id<SINEW_NAME_JOINT>;
using ClipId = Id<SINEW_NAME_CLIP>;
using MaskId = Id<SINEW_NAME_MASK>;
using EventId = Id<SINEW_NAME_EVENT>;
using ParameterId = Id<SINEW_NAME_PARAMETER>;
using NodeId = Id<SINEW_NAME_NODE>;
using EffectorId = Id<SINEW_NAME_EFFECTOR>;
using SlotId = Id<SINEW_NAME_SLOT>;
using InputId = Id<SINEW_NAME_INPUT>;
using SocketId = Id<SINEW_NAME_SOCKET>;
using FootId = Id<SINEW_NAME_FOOT>;
using MeshId = Id<SINEW_NAME_MESH>;
using BodyId = Id<SINEW_NAME_BODY>;
using ConstraintId = Id<SINEW_NAME_CONSTRAINT>;
using SimulationId = Id<SINEW_NAME_SIMULATION>;
using FluidId = Id<SINEW_NAME_FLUID>;
// These two count within one node and one clip.
using StateId = Id<SINEW_NONE>;
using SectionId = Id<SINEW_NONE - 1>;

// As in find<sinew::SlotId>(pack, "action").
template <class Named>
Result<Named> find(const SinewPack *pack, const char *name) noexcept {
    static_assert(Named::kind < SectionId::kind, "use find_state or find_section");
    Result<Named> out;
    return out.fill(sinew_pack_find, pack, static_cast<SinewNameKind>(Named::kind), name, &out.value.index);
}

// As in count_of<sinew::MeshId>(pack). The ids run from 0 to below that.
template <class Named>
Result<std::uint32_t> count_of(const SinewPack *pack) noexcept {
    static_assert(Named::kind < SectionId::kind, "states and sections aren't counted by the pack");
    Result<std::uint32_t> out;
    return out.fill(sinew_pack_count, pack, static_cast<SinewNameKind>(Named::kind), &out.value);
}

// The name lies in the pack, and doesn't end in NUL.
template <std::uint32_t Kind>
Result<std::string_view> name_of(const SinewPack *pack, Id<Kind> named) noexcept {
    static_assert(Kind < SectionId::kind, "states and sections aren't named by the pack");
    Result<std::string_view> out;
    SinewString name{"", 0};
    out.status = sinew_pack_name(pack, static_cast<SinewNameKind>(Kind), named.index, &name, &out);
    out.value = view(name);
    return out;
}

// What a pack says of one of its items.
inline Result<SinewClipInfo> info_of(const SinewPack *pack, ClipId clip) noexcept {
    Result<SinewClipInfo> out;
    return out.fill(sinew_clip_info, pack, clip.index, &out.value, sizeof out.value);
}
inline Result<SinewParameterInfo> info_of(const SinewPack *pack, ParameterId parameter) noexcept {
    Result<SinewParameterInfo> out;
    return out.fill(sinew_parameter_info, pack, parameter.index, &out.value, sizeof out.value);
}
inline Result<SinewMeshInfo> info_of(const SinewPack *pack, MeshId mesh) noexcept {
    Result<SinewMeshInfo> out;
    return out.fill(sinew_mesh_info, pack, mesh.index, &out.value, sizeof out.value);
}
inline Result<SinewBodyInfo> info_of(const SinewPack *pack, BodyId body) noexcept {
    Result<SinewBodyInfo> out;
    return out.fill(sinew_body_info, pack, body.index, &out.value, sizeof out.value);
}
inline Result<SinewConstraintInfo> info_of(const SinewPack *pack, ConstraintId constraint) noexcept {
    Result<SinewConstraintInfo> out;
    return out.fill(sinew_constraint_info, pack, constraint.index, &out.value, sizeof out.value);
}
inline Result<SinewSimulationInfo> info_of(const SinewPack *pack, SimulationId simulation) noexcept {
    Result<SinewSimulationInfo> out;
    return out.fill(sinew_simulation_info, pack, simulation.index, &out.value, sizeof out.value);
}

inline Result<StateId> find_state(const SinewPack *pack, NodeId node, const char *name) noexcept {
    Result<StateId> out;
    return out.fill(sinew_pack_find_state, pack, node.index, name, &out.value.index);
}

// These three also know the packs that have been added to a world.
inline Result<ClipId> find_clip(const SinewWorld *world, const char *name, std::uint32_t crowd = 0) noexcept {
    Result<ClipId> out;
    return out.fill(sinew_world_find_clip, world, crowd, name, &out.value.index);
}

inline Result<EventId> find_event(const SinewWorld *world, const char *name, std::uint32_t crowd = 0) noexcept {
    Result<EventId> out;
    return out.fill(sinew_world_event_id, world, crowd, name, &out.value.index);
}

inline Result<SectionId> find_section(const SinewWorld *world, ClipId clip, const char *name,
                                      std::uint32_t crowd = 0) noexcept {
    Result<SectionId> out;
    return out.fill(sinew_world_find_section, world, crowd, clip.index, name, &out.value.index);
}

// A clip for a slot, with the defaults. A ClipId alone converts to one.
struct Play : Defaults<SinewPlay, sinew_play_init> {
    Play(ClipId played) noexcept { clip = played.index; }
};

// One character of one world. It owns nothing. Each call is the one of sinew.h that has its name.
class Character {
public:
    SinewCharacterId id{};

    Character() = default;
    Character(SinewWorld *world, SinewCharacterId of) noexcept : id(of), world_(world) {}

    Status despawn() const noexcept { return call(sinew_world_despawn, world_, &id, 1); }
    Status set_transform(const SinewMatrix3x4 &transform) const noexcept {
        return call(sinew_world_set_transforms, world_, &id, 1, &transform);
    }
    Result<SinewMatrix3x4> transform() const noexcept {
        Result<SinewMatrix3x4> out;
        return out.fill(sinew_world_transforms, world_, &id, 1, &out.value);
    }
    Status teleport(const SinewMatrix3x4 &transform) const noexcept {
        return call(sinew_world_teleport, world_, &id, 1, &transform);
    }
    Status set_time_scale(float scale) const noexcept {
        return call(sinew_world_set_time_scales, world_, &id, 1, &scale);
    }
    Status set_priority(std::uint8_t priority) const noexcept {
        return call(sinew_world_set_priorities, world_, &id, 1, &priority);
    }
    Status set_detail(const SinewDetail &detail) const noexcept {
        return call(sinew_world_set_detail, world_, &id, 1, &detail);
    }
    Status set_agent(const SinewAgent &agent) const noexcept {
        return call(sinew_world_set_agents, world_, &id, 1, &agent);
    }
    Status set_recorded(bool recorded) const noexcept { return call(sinew_world_set_recorded, world_, &id, 1, recorded); }

    // The graph.
    Status set_float(ParameterId parameter, float value) const noexcept {
        return call(sinew_world_set_floats, world_, &id, 1, parameter.index, &value);
    }
    Status set_int(ParameterId parameter, std::int32_t value) const noexcept {
        return call(sinew_world_set_ints, world_, &id, 1, parameter.index, &value);
    }
    Status set_bool(ParameterId parameter, bool value) const noexcept {
        return call(sinew_world_set_bools, world_, &id, 1, parameter.index, &value);
    }
    Status trigger(ParameterId parameter) const noexcept {
        return call(sinew_world_trigger, world_, &id, 1, parameter.index);
    }
    Status set_state(NodeId node, StateId state) const noexcept {
        return call(sinew_world_set_state, world_, &id, 1, node.index, state.index);
    }
    Result<SinewCurrentState> state(NodeId node) const noexcept {
        Result<SinewCurrentState> out;
        return out.fill(sinew_world_states, world_, &id, 1, node.index, &out.value, sizeof out.value);
    }
    Result<SinewTakenTransition> last_transition(NodeId node) const noexcept {
        Result<SinewTakenTransition> out;
        return out.fill(sinew_world_last_transitions, world_, &id, 1, node.index, &out.value, sizeof out.value);
    }
    Status inertialize(float seconds, MaskId durations = {}) const noexcept {
        return call(sinew_world_inertialize, world_, &id, 1, seconds, durations.index);
    }
    Result<SinewRootMotion> root_motion() const noexcept {
        Result<SinewRootMotion> out;
        return out.fill(sinew_world_root_motion, world_, &id, 1, &out.value);
    }
    Result<SinewRootMotion> predict_root(double seconds) const noexcept {
        Result<SinewRootMotion> out;
        return out.fill(sinew_world_predict_root, world_, id, &seconds, 1, &out.value);
    }

    // Matching and warping. `range` is an event's id.
    Status set_trajectory(const SinewTrajectoryPoint *points, std::size_t count) const noexcept {
        return call(sinew_world_set_trajectories, world_, &id, 1, points, count);
    }
    Result<SinewMatchStatus> match_status(NodeId node) const noexcept {
        Result<SinewMatchStatus> out;
        return out.fill(sinew_world_match_statuses, world_, &id, 1, node.index, &out.value, sizeof out.value);
    }
    Status set_warp_target(std::uint32_t range, const SinewWarpTarget &target) const noexcept {
        return call(sinew_world_set_warp_targets, world_, &id, 1, range, &target);
    }
    Status set_warp_target(EventId range, const SinewWarpTarget &target) const noexcept {
        return set_warp_target(range.index, target);
    }
    Status clear_warp_target(EventId range) const noexcept { return set_warp_target(range, SinewWarpTarget{}); }

    // Slots. `play` gives a ticket.
    Result<std::uint32_t> play(SlotId slot, const Play &how) const noexcept {
        Result<std::uint32_t> out;
        return out.fill(sinew_world_play, world_, &id, 1, slot.index, &how, &out.value);
    }
    Status stop(SlotId slot, float seconds = 0.2f) const noexcept {
        return call(sinew_world_stop, world_, &id, 1, slot.index, seconds);
    }
    Status seek(SlotId slot, double time) const noexcept {
        return call(sinew_world_seek, world_, &id, 1, slot.index, &time);
    }
    Status set_rate(SlotId slot, float rate) const noexcept {
        return call(sinew_world_set_rates, world_, &id, 1, slot.index, &rate);
    }
    Status jump(SlotId slot, SectionId section) const noexcept {
        return call(sinew_world_jump, world_, &id, 1, slot.index, section.index);
    }
    Status set_next_section(SlotId slot, SectionId section, SectionId next) const noexcept {
        return call(sinew_world_set_next_section, world_, &id, 1, slot.index, section.index, next.index);
    }
    Result<SinewSlotState> slot(SlotId which) const noexcept {
        Result<SinewSlotState> out;
        return out.fill(sinew_world_slots, world_, &id, 1, which.index, &out.value, sizeof out.value);
    }
    Result<SinewOutcome> outcome(SlotId slot, std::uint32_t ticket) const noexcept {
        Result<SinewOutcome> out;
        return out.fill(sinew_world_outcomes, world_, &id, 1, slot.index, &ticket, &out.value);
    }

    // Poses in. `weights` is NULL, or has an item for each joint.
    Status set_pose(InputId input, Span<const SinewTransform> joints, const float *weights = nullptr) const noexcept {
        return call(sinew_world_set_pose, world_, id, input.index, joints.data(), weights, joints.size());
    }
    Status set_pose(InputId input, SinewJointSpace space, Span<const SinewMatrix3x4> joints,
                    const float *weights = nullptr) const noexcept {
        return call(sinew_world_set_pose_matrices, world_, id, input.index, space, joints.data(), weights, joints.size());
    }
    Status clear_pose(InputId input) const noexcept { return call(sinew_world_clear_pose, world_, &id, 1, input.index); }
    Status set_overrides(SinewPosePoint point, Span<const SinewOverride> overrides) const noexcept {
        return call(sinew_world_set_overrides, world_, id, point, overrides.data(), overrides.size());
    }
    Status set_ik_target(EffectorId effector, const SinewIkTarget &target) const noexcept {
        return call(sinew_world_set_ik_targets, world_, &id, 1, effector.index, &target);
    }

    // Poses out.
    Status set_tracked(bool tracked) const noexcept { return call(sinew_world_set_tracked, world_, &id, 1, tracked); }
    Result<SinewMatrix3x4> joint(JointId which, SinewJointSpace space = SINEW_JOINT_SPACE_WORLD) const noexcept {
        Result<SinewMatrix3x4> out;
        return out.fill(sinew_world_joints, world_, &id, 1, which.index, space, &out.value);
    }
    Result<SinewMatrix3x4> socket(SocketId which, SinewJointSpace space = SINEW_JOINT_SPACE_WORLD) const noexcept {
        Result<SinewMatrix3x4> out;
        return out.fill(sinew_world_sockets, world_, &id, 1, which.index, space, &out.value);
    }
    Status local_pose(Span<SinewTransform> joints) const noexcept {
        return call(sinew_world_local_pose, world_, id, joints.data(), joints.size());
    }

    // Where it lies in the output buffer, and its meshes.
    Result<std::size_t> output_offset() const noexcept {
        Result<std::size_t> out;
        return out.fill(sinew_world_output_offsets, world_, &id, 1, &out.value);
    }
    Status set_deformed(bool deformed) const noexcept { return call(sinew_world_set_deformed, world_, &id, 1, &deformed); }
    Result<std::size_t> mesh_offset(MeshId mesh) const noexcept {
        Result<std::size_t> out;
        return out.fill(sinew_world_mesh_offsets, world_, &id, 1, mesh.index, &out.value);
    }
    Result<SinewBounds> bounds() const noexcept {
        Result<SinewBounds> out;
        return out.fill(sinew_world_bounds, world_, &id, 1, &out.value);
    }

    // Feet. `cast_ground_rays` answers their rays.
    Status set_foot_placement(float weight, float lock = 1) const noexcept {
        SinewFootPlacement placement{weight, lock};
        return call(sinew_world_set_foot_placement, world_, &id, 1, &placement);
    }
    Result<SinewFootStatus> foot(FootId which) const noexcept {
        Result<SinewFootStatus> out;
        return out.fill(sinew_world_feet, world_, &id, 1, which.index, &out.value, sizeof out.value);
    }

    // Spring bones and cloth.
    Status set_dynamics(const SinewDynamics &dynamics) const noexcept {
        return call(sinew_world_set_dynamics, world_, &id, 1, &dynamics);
    }
    Status reset_dynamics() const noexcept { return call(sinew_world_reset_dynamics, world_, &id, 1); }
    Status simulated_points(SimulationId simulation, Span<Float3> points) const noexcept {
        static_assert(sizeof(Float3) == 3 * sizeof(float));
        return call(sinew_world_simulated_points, world_, &id, 1, simulation.index, reinterpret_cast<float *>(points.data()),
                    3 * points.size());
    }

    // Ragdolls and rigid bodies. Without a body, the part nearest to the point is pushed, and without a point, the body's centre.
    Status set_ragdoll(SinewRagdollMode mode) const noexcept { return call(sinew_world_set_ragdoll, world_, &id, 1, mode); }
    Status set_ragdoll_strength(BodyId part, float strength) const noexcept {
        return call(sinew_world_set_ragdoll_strengths, world_, &id, 1, part.index, &strength);
    }
    Status set_ragdoll_hold(float hold) const noexcept { return call(sinew_world_set_ragdoll_holds, world_, &id, 1, &hold); }
    Result<SinewRagdoll> ragdoll() const noexcept {
        Result<SinewRagdoll> out;
        return out.fill(sinew_world_ragdolls, world_, &id, 1, &out.value, sizeof out.value);
    }
    Status push_at(Float3 point, Float3 impulse, BodyId pushed = {}) const noexcept {
        return call(sinew_world_push, world_, id, pushed.index, point.data(), impulse.data());
    }
    Status push(BodyId pushed, Float3 impulse) const noexcept {
        return call(sinew_world_push, world_, id, pushed.index, nullptr, impulse.data());
    }
    Result<SinewBodyPose> body(BodyId which) const noexcept {
        Result<SinewBodyPose> out;
        return out.fill(sinew_world_bodies, world_, &id, 1, which.index, &out.value, sizeof out.value);
    }
    Status set_motor(ConstraintId constraint, float speed, float force) const noexcept {
        return call(sinew_world_set_motor, world_, &id, 1, constraint.index, speed, force);
    }
    Result<Span<SinewImpact>> impacts(Span<SinewImpact> room) const noexcept {
        return detail::fill_start(room, [&](std::size_t *count, SinewError *error) {
            return sinew_world_impacts(world_, &id, 1, room.data(), sizeof room[0], room.size(), count, error);
        });
    }

    // Plays `face_up` or `face_down` in `slot`, by how the ragdoll lies, and fades the ragdoll into it. It gives a ticket.
    Result<std::uint32_t> get_up(SlotId slot, ClipId face_up, ClipId face_down, float seconds = 0.4f) const noexcept {
        Result<SinewRagdoll> lying = ragdoll();
        if (!lying) return {lying};
        Play how(lying->is_face_up ? face_up : face_down);
        how.fade_in = 0;
        Result<std::uint32_t> ticket = play(slot, how);
        if (!ticket) return ticket;
        Status moved = call(sinew_world_get_up, world_, id, how.clip, seconds);
        if (moved) return ticket;
        static_cast<void>(stop(slot, 0));
        return {moved};
    }

    // Soft bodies. Without a point, all of the body gains the same velocity.
    Result<SinewSoftBody> soft_body(SimulationId which) const noexcept {
        Result<SinewSoftBody> out;
        return out.fill(sinew_world_soft_bodies, world_, &id, 1, which.index, &out.value, sizeof out.value);
    }
    Status push_at(Float3 point, Float3 impulse, SimulationId pushed) const noexcept {
        return call(sinew_world_push_soft_body, world_, id, pushed.index, point.data(), impulse.data());
    }
    Status push(SimulationId pushed, Float3 impulse) const noexcept {
        return call(sinew_world_push_soft_body, world_, id, pushed.index, nullptr, impulse.data());
    }

    // Fluids. A call that takes `room` gives the start of it, as `events` does.
    Status start_fluid(FluidId which) const noexcept { return call(sinew_world_start_fluid, world_, id, which.index); }
    Status stop_fluid(FluidId which) const noexcept { return call(sinew_world_stop_fluid, world_, id, which.index); }
    Status set_fluid_flow(FluidId which, std::uint32_t emitter, float flow) const noexcept {
        return call(sinew_world_set_fluid_flows, world_, &id, 1, which.index, emitter, &flow);
    }
    Result<SinewFluid> fluid(FluidId which) const noexcept {
        Result<SinewFluid> out;
        return out.fill(sinew_world_fluids, world_, &id, 1, which.index, &out.value, sizeof out.value);
    }
    Result<SinewFluidSample> sample_fluid(FluidId which, Float3 point) const noexcept {
        Result<SinewFluidSample> out;
        return out.fill(sinew_world_sample_fluid, world_, id, which.index, point.data(), 1, &out.value);
    }
    Result<Span<SinewFluidParticle>> fluid_particles(FluidId which, Span<SinewFluidParticle> room) const noexcept {
        return detail::fill_start(room, [&](std::size_t *count, SinewError *error) {
            return sinew_world_fluid_particles(world_, id, which.index, room.data(), room.size(), count, error);
        });
    }
    Result<Span<float>> fluid_volume(FluidId which, Span<float> room) const noexcept {
        return detail::fill_start(room, [&](std::size_t *count, SinewError *error) {
            return sinew_world_fluid_volume(world_, id, which.index, room.data(), room.size(), count, error);
        });
    }
    Result<Surface> fluid_surface(FluidId which, Surface room) const noexcept {
        Result<Surface> out;
        std::size_t counts[2] = {};
        out.status = sinew_world_fluid_surface(world_, id, which.index, room.vertices.data(), room.vertices.size(),
                                               room.indices.data(), room.indices.size() / 3, counts, &out);
        if (!out) return out;
        if (counts[0] > room.vertices.size()) return {detail::too_little_room("the surface", counts[0], "vertices")};
        if (3 * counts[1] > room.indices.size()) return {detail::too_little_room("the surface", 3 * counts[1], "indices")};
        out.value = {{room.vertices.data(), counts[0]}, {room.indices.data(), 3 * counts[1]}};
        return out;
    }

private:
    SinewWorld *world_ = nullptr;
};

inline Result<Character> spawn(SinewWorld *world, std::uint32_t crowd = 0) noexcept {
    Result<Character> out;
    out.value = Character(world, {});
    return out.fill(sinew_world_spawn, world, crowd, &out.value.id, 1);
}

// Everyone's events of the last advance, as the start of `room`. If there are more than fit, it fails with the first ones.
inline Result<Span<SinewFiredEvent>> events(const SinewWorld *world, Span<SinewFiredEvent> room) noexcept {
    return detail::fill_start(room, [&](std::size_t *count, SinewError *error) {
        return sinew_world_events(world, nullptr, room.data(), sizeof room[0], room.size(), count, error);
    });
}

inline Result<SinewWorldInfo> info_of(const SinewWorld *world) noexcept {
    Result<SinewWorldInfo> out;
    return out.fill(sinew_world_info, world, &out.value, sizeof out.value);
}

inline Result<SinewFrameStats> stats_of(const SinewWorld *world) noexcept {
    Result<SinewFrameStats> out;
    return out.fill(sinew_world_stats, world, &out.value, sizeof out.value);
}

inline Result<std::uint64_t> checksum_of(const SinewWorld *world) noexcept {
    Result<std::uint64_t> out;
    return out.fill(sinew_world_checksum, world, nullptr, &out.value);
}

// Between an advance and an evaluation, answers every foot's ray by `SinewGroundHit cast(const SinewGroundQuery &)`.
// A hit of zeros is a miss.
template <class Cast>
Status cast_ground_rays(SinewWorld *world, Cast &&cast, const SinewExecutor *executor = nullptr) {
    SinewGroundQueries rays{};
    Status status = call(sinew_world_query_ground, world, executor, &rays, sizeof rays);
    for (std::size_t ray = 0; status && ray < rays.count; ray++) rays.hits[ray] = cast(rays.queries[ray]);
    return status;
}

// These two give the start of `room` that they have written. `SinewWorldInfo.snapshot_size` is enough for a snapshot.
inline Result<Span<std::byte>> write_snapshot(const SinewWorld *world, Span<std::byte> room) noexcept {
    return detail::fill_start(room, [&](std::size_t *size, SinewError *error) {
        return sinew_world_snapshot(world, nullptr, room.data(), room.size(), size, error);
    });
}

inline Result<Span<std::byte>> write_recording(const SinewWorld *world, Span<std::byte> room) noexcept {
    return detail::fill_start(room, [&](std::size_t *size, SinewError *error) {
        return sinew_world_save_recording(world, room.data(), room.size(), size, error);
    });
}

inline Result<std::size_t> recording_size(const SinewWorld *world) noexcept {
    Result<std::size_t> out;
    return out.fill(sinew_world_save_recording, world, nullptr, 0, &out.value);
}

inline Status restore_snapshot(SinewWorld *world, Span<const std::byte> snapshot) noexcept {
    return call(sinew_world_restore, world, nullptr, snapshot.data(), snapshot.size());
}

}  // namespace sinew

constexpr bool operator==(SinewCharacterId a, SinewCharacterId b) noexcept {
    return a.place == b.place && a.generation == b.generation;
}
constexpr bool operator!=(SinewCharacterId a, SinewCharacterId b) noexcept { return !(a == b); }

#endif
