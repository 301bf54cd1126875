// A flock walks to its goals, round a character that the host has placed.
#include "check.h"

enum { WALKER, PLAYER, COUNT };

int main(void) {
    SinewPack *pack = map("flock.sinew");
    Scene scene;
    prepare(&scene, pack, COUNT);
    scene.crowd.graph = scene.crowd.flock = true;
    FAILS(INVALID, "root motion", sinew_world_create, &scene.def, &scene.world);
    scene.crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    start(&scene);

    SinewAgent agents[COUNT], found;
    for (int i = 0; i < COUNT; i++) CHECK(sinew_agent_init(&agents[i], sizeof agents[i]) == SINEW_OK);
    CHECK(agents[WALKER].goal == SINEW_GOAL_ROAM && agents[WALKER].pace == 1);
    agents[WALKER].goal = SINEW_GOAL_DIRECTION;
    FAILS(INVALID, "no length", sinew_world_set_agents, scene.world, scene.ids, COUNT, agents);
    agents[WALKER].goal = (SinewGoal)99;
    FAILS(INVALID, "agent.goal", sinew_world_set_agents, scene.world, scene.ids, COUNT, agents);
    FAILS(NULL, "agents", sinew_world_set_agents, scene.world, scene.ids, COUNT, NULL);
    agents[WALKER].goal = SINEW_GOAL_POINT;
    agents[WALKER].target[1] = 8;
    agents[WALKER].group = 3;
    agents[PLAYER].goal = SINEW_GOAL_MANUAL;
    OK(sinew_world_set_agents, scene.world, scene.ids, COUNT, agents);
    OK(sinew_world_agent, scene.world, scene.ids[WALKER], &found, sizeof found);
    CHECK(found.goal == SINEW_GOAL_POINT && found.target[1] == 8 && found.group == 3);

    float places[COUNT][12] = {{0}, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 4}};
    OK(sinew_world_set_transforms, scene.world, &scene.ids[PLAYER], 1, (const SinewMatrix3x4 *)places[PLAYER]);
    for (int frame = 0; frame < 720; frame++) {
        step(&scene, 1.0 / 60);
        OK(sinew_world_transforms, scene.world, scene.ids, COUNT, (SinewMatrix3x4 *)places);
        CHECK(hypotf(places[WALKER][3], places[WALKER][11] - 4) > 0.5f && places[PLAYER][11] == 4);
    }
    CHECK(hypotf(places[WALKER][3], places[WALKER][11] - 8) < 0.7f);

    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
