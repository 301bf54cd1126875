// A crowd that walks and runs over ridges, with a graph, root motion, events and foot IK.
#pragma once

#include <cmath>
#include <cstdio>
#include <sinew.hpp>
#include <stdexcept>

#include "arena.hpp"
#include "thread_pool.hpp"

class Game {
public:
    Game(const char *path, std::uint32_t count, std::uint32_t workers)
        : count_(count), arena_((std::size_t{count} + 100 * workers) * 32 * 1024), threads_(workers) {
        SinewHost host{};
        host.user = &arena_;
        host.allocate = [](void *arena, std::size_t size, std::size_t alignment) {
            return static_cast<Arena *>(arena)->allocate(size, alignment);
        };
        host.log = [](void *, SinewLogLevel level, const char *message) {
            if (level == SINEW_LOG_WARNING) std::fprintf(stderr, "sinew: %s\n", message);
        };
        check(sinew_pack_map(path, &host, pack_.put(), &error_));
        fields_[0] = {find(SINEW_NAME_PARAMETER, "speed"), offsetof(Control, speed)};
        fields_[1] = {find(SINEW_NAME_PARAMETER, "greet"), offsetof(Control, greet)};
        step_event_ = find(SINEW_NAME_EVENT, "step");
        create_world(host, workers);
        spawn();
    }

    void frame() {
        think();
        check(sinew_world_set_controls(world_, ids_, count_, fields_, 2, controls_, sizeof(Control), &error_));
        check(sinew_world_advance(world_, 1.0 / 60, &executor_, &error_));
        listen();
        move();
        cast_rays();
        check(sinew_world_evaluate(world_, palettes, palette_floats * sizeof(float), &executor_, &error_));
        frames_++;
    }

    ThreadPool &threads() { return threads_; }

    // What a renderer and a sound system would take.
    float *palettes = nullptr;
    std::size_t palette_floats = 0, footsteps = 0;

private:
    struct Control {
        float speed;
        bool greet;
    };
    static constexpr std::uint32_t MAX_EVENTS = 2;

    void create_world(const SinewHost &host, std::uint32_t workers) {
        sinew::CrowdDef crowd;
        crowd.pack = pack_;
        crowd.capacity = crowd.max_grounded = count_;
        crowd.graph = true;
        crowd.root_motion = SINEW_ROOT_MOTION_REPORT;
        crowd.max_events = MAX_EVENTS;
        sinew::WorldDef def;
        def.crowds = &crowd;
        def.crowd_count = 1;
        def.max_workers = workers;
        def.host = host;
        check(sinew_world_create(&def, world_.put(), &error_));

        SinewWorldInfo info;
        check(sinew_world_info(world_, &info, sizeof info, &error_));
        palette_floats = info.output_size / sizeof(float);
        palettes = arena_.array<float>(palette_floats);
    }

    void spawn() {
        check(sinew_world_spawn(world_, 0, ids_, count_, &error_));
        SinewFootPlacement *placements = arena_.array<SinewFootPlacement>(count_);
        for (std::uint32_t i = 0; i < count_; i++) {
            transforms_[i] = {{{1, 0, 0, float(i % 100)}, {0, 1, 0, 0}, {0, 0, 1, float(i / 100)}}};
            placements[i] = {1, 1};
        }
        check(sinew_world_set_foot_placement(world_, ids_, count_, placements, &error_));
    }

    // Each stands, speeds up, stops and waves, on its own schedule.
    void think() {
        for (std::uint32_t i = 0; i < count_; i++) {
            std::uint32_t tick = (frames_ + 7 * i) % 600;
            controls_[i] = {tick < 120 ? 0 : float(tick) / 150, tick == 30};
        }
    }

    void listen() {
        std::size_t count;
        check(sinew_world_events(world_, nullptr, events_, sizeof *events_, std::size_t{MAX_EVENTS} * count_, &count,
                                 &error_));
        for (std::size_t i = 0; i < count; i++) footsteps += events_[i].name == step_event_ && events_[i].weight > 0.5f;
    }

    // The animation says how far; the engine keeps each on the ground.
    void move() {
        check(sinew_world_root_motion(world_, ids_, count_, steps_, &error_));
        check(sinew_apply_root_motion(steps_, count_, transforms_, &error_));
        for (std::uint32_t i = 0; i < count_; i++) transforms_[i].rows[1][3] = ground(transforms_[i].rows[2][3]).height;
        check(sinew_world_set_transforms(world_, ids_, count_, transforms_, &error_));
    }

    void cast_rays() {
        SinewGroundQueries rays;
        check(sinew_world_query_ground(world_, &executor_, &rays, sizeof rays, &error_));
        for (std::size_t i = 0; i < rays.count; i++) {
            Ground below = ground(rays.queries[i].origin[2]);
            rays.hits[i] = {{0, 0.96f, below.normal_z}, rays.queries[i].origin[1] - below.height};
        }
    }

    struct Ground {
        float height, normal_z;
    };

    // Ridges, 8 m apart.
    static Ground ground(float z) {
        float across = z - 8 * float(int(z / 8 + 0.5f));
        return {std::fabs(across) * (7.0f / 24), std::copysign(0.28f, -across)};
    }

    std::uint32_t find(SinewNameKind kind, const char *name) {
        std::uint32_t index;
        check(sinew_pack_find(pack_, kind, name, &index, &error_));
        return index;
    }

    void check(SinewStatus status) const {
        if (status != SINEW_OK) throw std::runtime_error(error_.message);
    }

    // In this order, so that the world ends before its pack, and both before their memory.
    std::uint32_t count_;
    Arena arena_;
    ThreadPool threads_;
    sinew::Pack pack_;
    sinew::World world_;
    sinew::Executor executor_ = sinew::executor_for(threads_);

    SinewCharacterId *ids_ = arena_.array<SinewCharacterId>(count_);
    Control *controls_ = arena_.array<Control>(count_);
    SinewMatrix3x4 *transforms_ = arena_.array<SinewMatrix3x4>(count_);
    SinewRootMotion *steps_ = arena_.array<SinewRootMotion>(count_);
    SinewFiredEvent *events_ = arena_.array<SinewFiredEvent>(std::size_t{MAX_EVENTS} * count_);
    SinewControlField fields_[2];
    std::uint32_t step_event_, frames_ = 0;
    SinewError error_;
};
