// The C++ header.
#include <sinew.hpp>
#include <type_traits>
#include <vector>

#include "check.h"

static_assert(!std::is_copy_constructible_v<sinew::World> && std::is_nothrow_move_constructible_v<sinew::World>);
static_assert(!std::is_convertible_v<const sinew::World &, SinewWorld *>);
static_assert(sizeof(sinew::Layer) == sizeof(SinewLayer));

int main() {
    sinew::Pack pack;
    OK(sinew_pack_map, "prop.sinew", nullptr, pack.put());
    OK(sinew_pack_map, "layers.sinew", nullptr, pack.put());
    sinew::CrowdDef crowds[2];
    crowds[0].pack = crowds[1].pack = pack;
    crowds[1].capacity = 2;
    sinew::WorldDef def;
    def.crowds = crowds;
    def.crowd_count = 2;

    std::vector<sinew::World> worlds;
    for (int i = 0; i < 3; i++) OK(sinew_world_create, &def, worlds.emplace_back().put());
    worlds[0] = std::move(worlds[2]);
    CHECK(worlds[0] && !worlds[2]);
    SinewCharacterId ids[2];
    OK(sinew_world_spawn, worlds[0], 1, ids, 2);
    CHECK(ids[0] != ids[1] && sinew::crowd(ids[1]) == 1 && sinew::slot(ids[1]) == 1);
    SinewString name;
    OK(sinew_pack_name, pack, SINEW_NAME_CLIP, WALK, &name);
    CHECK(sinew::view(name) == "walk");

    CHECK(pack.reset() == SINEW_ERROR_IN_USE && pack);
    worlds.clear();
    CHECK(pack.reset() == SINEW_OK && !pack);
}
