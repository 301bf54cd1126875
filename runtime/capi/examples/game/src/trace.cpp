#include "trace.hpp"

#include <cerrno>
#include <cinttypes>
#include <cstring>

Trace::Trace(const std::string &path, const Game &game) : file_(std::fopen(path.c_str(), "w"), std::fclose) {
    if (!file_) throw std::runtime_error(path + ": can't write it: " + std::strerror(errno));
    const Rig &rig = game.arena.rig;
    for (sinew::FootId foot{0}; foot.index < must(sinew::count_of<sinew::FootId>(rig.pack)); foot.index++) {
        ankles_.push_back(must(sinew::find<sinew::JointId>(rig.pack, std::string(must(sinew::name_of(rig.pack, foot))).c_str())));
    }
    pelvis_ = {must(sinew::info_of(rig.pack, sinew::BodyId{0})).joint};
    cape_ = must(sinew::find<sinew::SimulationId>(rig.pack, "hero_cape"));
    cape_points_.resize(must(sinew::info_of(rig.pack, cape_)).point_count);

    const Level &level = game.arena.level;
    std::fprintf(file_.get(), R"({"steps":%d,"rise":%g,"tread":%g,"terrace":%g,"height":%g,"hip_height":%g,"matching":%d,"budget":%u})" "\n",
                 Level::STEPS, level.rise, level.tread, level.terrace, rig.height, rig.hip_height, rig.matches_motion(), Crowd::POSES_PER_FRAME);
}

void Trace::write(const Game &game) {
    const Arena &arena = game.arena;
    std::FILE *file = file_.get();
    std::size_t vertices = std::hash<std::string_view>{}({reinterpret_cast<const char *>(arena.output.data()), arena.output.size()});
    std::size_t added_clips = 0;
    std::uint32_t handles[8];
    if (arena.more_clips.get()) must(sinew::call(sinew_world_added_clips, arena.world.get(), arena.more_clips.get(), handles, 8, &added_clips));
    std::fprintf(file, R"({"tick":%d,"checksum":%)" PRIu64 R"(,"vertices":%zu,"added_clips":%zu,)", game.ticks,
                 must(sinew::checksum_of(arena.world)), vertices, added_clips);
    write_hero(arena);
    std::fputs(R"(,"enemies":[)", file);
    for (const Enemy &enemy : arena.fighters.enemies) {
        if (&enemy != &arena.fighters.enemies[0]) std::fputc(',', file);
        write_enemy(enemy);
    }
    const Crowd &crowd = game.crowd;
    std::fprintf(file, R"(],"crowd":{"checksum":%)" PRIu64 R"(,"count":%zu,"on_screen":%zu,"posed":%)" PRIu64 "}}\n",
                 must(sinew::checksum_of(crowd.world)), must(sinew::info_of(crowd.world)).character_count, crowd.on_screen.size(),
                 must(sinew::stats_of(crowd.world)).characters_posed);
    if (std::fflush(file) != 0) throw std::runtime_error(std::string("can't write the trace: ") + std::strerror(errno));
}

void Trace::write_point(const char *key, Vec3 point) {
    std::fprintf(file_.get(), R"("%s":[%.4f,%.4f,%.4f],)", key, point.x, point.y, point.z);
}

void Trace::write_hero(const Arena &arena) {
    const Hero &hero = arena.fighters.hero;
    std::FILE *file = file_.get();
    std::fputs(R"("hero":{"feet":[)", file);
    for (std::uint32_t foot = 0; foot < ankles_.size(); foot++) {
        std::fputs(foot == 0 ? "{" : ",{", file);
        write_point("ankle", position_of(must(hero.character.joint(ankles_[foot]))));
        std::fprintf(file, R"("locked":%d})", must(hero.character.foot({foot})).locked);
    }
    std::fputs("],", file);
    write_point("position", hero.position());
    write_point("hit_box", hero.hit_box);
    must(hero.character.simulated_points(cape_, cape_points_));
    write_point("cape_hem", {cape_points_.back()[0], cape_points_.back()[1], cape_points_.back()[2]});
    SinewSlotState slot = must(hero.character.slot(arena.rig.slot));
    bool is_added = slot.clip != SINEW_NONE && slot.clip >= must(sinew::count_of<sinew::ClipId>(arena.rig.pack));
    std::fprintf(file, R"("acting":%d,"plays_added_clip":%d,"clip_time":%.4f,"target":%d,"hits":%d})", slot.clip != SINEW_NONE, is_added,
                 slot.time, hero.target, hero.hits);
}

void Trace::write_enemy(const Enemy &enemy) {
    const char *const states[] = {"standing", "down", "rising"}, *const ragdolls[] = {"off", "limp", "powered"};
    std::fputc('{', file_.get());
    write_point("position", enemy.position());
    write_point("pelvis", position_of(must(enemy.character.joint(pelvis_))));
    std::fprintf(file_.get(), R"("state":"%s","ragdoll":"%s","health":%g})", states[int(enemy.state)],
                 ragdolls[must(enemy.character.ragdoll()).mode], enemy.health);
}
