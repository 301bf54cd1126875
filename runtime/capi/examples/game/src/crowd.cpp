#include "crowd.hpp"

#include <random>
#include <thread>

#include "input.hpp"
#include "must.hpp"

constexpr std::uint32_t COLUMNS = 100;
constexpr std::uint32_t ROWS_IN_A_STREAM = 5;

Crowd::Crowd(const std::string &pack_folder, std::uint32_t count, const Level &level, float height)
    : walks(map_pack(pack_folder + "crowd_walks.sinew")),
      body(map_pack(pack_folder + "crowd_body.sinew")),
      height_(height),
      spacing_(std::max(1.3f, 0.75f * height)),
      half_width_(spacing_ * COLUMNS / 2),
      ids_(count),
      offsets_(count),
      transforms_(count),
      details_(count) {
    create_world(count);
    spawn(level.fence + height);
    palettes.resize(must(sinew::info_of(world)).output_size / sizeof(SinewMatrix3x4) + 1);
    on_screen.reserve(count);
}

void Crowd::create_world(std::uint32_t count) {
    // Only the joints that the coarse mesh uses are written, in the order in which its vertices count them.
    std::vector<SinewSkinJoint> skin(must(sinew::info_of(body, sinew::MeshId{0})).skin_joint_count);
    must(sinew::call(sinew_mesh_skin, body.get(), 0, skin.data(), skin.size()));
    std::vector<std::uint16_t> joints;
    for (const SinewSkinJoint &bound : skin) joints.push_back(std::uint16_t(bound.joint == SINEW_NONE ? 0 : bound.joint));

    sinew::CrowdDef crowd;
    crowd.pack = body;
    crowd.source = walks;
    crowd.capacity = count;
    crowd.graph = crowd.flock = crowd.detail = true;
    crowd.dynamics = false;
    crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    crowd.space = SINEW_OUTPUT_SPACE_CHARACTER;
    crowd.layout.joints = joints.data();
    crowd.layout.joint_count = joints.size();
    sinew::WorldDef def;
    def.crowds = &crowd;
    def.crowd_count = 1;
    def.max_workers = std::clamp(std::thread::hardware_concurrency(), 1u, 8u);
    must(sinew::call(sinew_world_create, &def, world.put()));
    must(sinew::call(sinew_pool_create, def.max_workers, pool.put()));
    executor_.pool = pool;
}

// In streams that go left and right in turn.
void Crowd::spawn(float nearest) {
    must(sinew::call(sinew_world_spawn, world.get(), 0, ids_.data(), ids_.size()));
    must(sinew::call(sinew_world_output_offsets, world.get(), ids_.data(), ids_.size(), offsets_.data()));
    std::minstd_rand generator;
    auto random = [&] { return float(generator() % 1000) / 1000; };
    for (std::uint32_t index = 0; index < ids_.size(); index++) {
        std::uint32_t row = index / COLUMNS, stream = row / ROWS_IN_A_STREAM;
        float way = stream % 2 == 0 ? 1 : -1;
        Vec3 cell{float(index % COLUMNS) + 0.6f * random(), 0, float(row + stream) + 0.6f * random()};
        sinew::Character walker(world, ids_[index]);
        must(walker.teleport(placed(cell * spacing_ + Vec3{-half_width_, 0, nearest}, way * PI / 2)));
        sinew::Agent agent;
        agent.goal = SINEW_GOAL_DIRECTION;
        agent.target[0] = way;
        agent.pace = (0.85f + 0.3f * random()) * std::min(height_ / 1.75f, 1.0f);
        agent.group = std::uint16_t(stream);
        must(walker.set_agent(agent));
        double phase = random();
        must(sinew::call(sinew_world_set_phases, world.get(), &walker.id, 1, 0, &phase));
    }
}

void Crowd::advance() {
    must(sinew::call(sinew_world_advance, world.get(), TICK, &executor_));
    must(sinew::call(sinew_world_transforms, world.get(), ids_.data(), ids_.size(), transforms_.data()));
    // Whoever leaves at one side comes back at the other.
    for (std::size_t index = 0; index < ids_.size(); index++) {
        float &across = transforms_[index].rows[0][3];
        if (std::abs(across) <= half_width_) continue;
        across -= std::copysign(2 * half_width_, across);
        must(sinew::Character(world, ids_[index]).teleport(transforms_[index]));
    }
}

void Crowd::pose(const Camera &camera) {
    View view = camera.view();
    on_screen.clear();
    for (std::size_t index = 0; index < ids_.size(); index++) {
        Vec3 centre = position_of(transforms_[index]) + UP * (height_ / 2);
        details_[index].on_screen = camera.sees(view, centre, height_);
        details_[index].importance = height_ / std::max(length(centre - view.eye), height_);
        if (details_[index].on_screen) on_screen.push_back({transforms_[index], std::int32_t(offsets_[index] / 16)});
    }
    must(sinew::call(sinew_world_set_detail, world.get(), ids_.data(), ids_.size(), details_.data()));
    must(sinew::call(sinew_world_evaluate, world.get(), palettes.data(), palettes.size() * sizeof palettes[0], &executor_));

    // A budget counts joints, and a frame tells how many a pose of this body takes.
    SinewFrameStats stats = must(sinew::stats_of(world));
    if (has_budget_ || stats.characters_posed == 0) return;
    sinew::Budget budget;
    budget.joints = POSES_PER_FRAME * stats.joints_posed / stats.characters_posed;
    must(sinew::call(sinew_world_set_budget, world.get(), &budget));
    has_budget_ = true;
}
