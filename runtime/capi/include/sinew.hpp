// Ownership and defaults for the C API, in C++17. It throws nothing and allocates nothing. Each owner
// converts to its pointer, so every function of sinew.h takes it as it is.
#ifndef SINEW_HPP
#define SINEW_HPP

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string_view>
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

inline std::string_view view(SinewString text) noexcept { return {text.data, text.length}; }

// The index of a character's crowd, and its slot there.
constexpr std::uint32_t crowd(SinewCharacterId id) noexcept { return id.place >> 22; }
constexpr std::uint32_t slot(SinewCharacterId id) noexcept { return id.place & ((1u << 22) - 1); }

}  // namespace sinew

constexpr bool operator==(SinewCharacterId a, SinewCharacterId b) noexcept {
    return a.place == b.place && a.generation == b.generation;
}
constexpr bool operator!=(SinewCharacterId a, SinewCharacterId b) noexcept { return !(a == b); }

#endif
