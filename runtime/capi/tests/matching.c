// One character follows a velocity and another a trajectory. Then a stop is warped onto a target.
#include "check.h"

enum { BY_VELOCITY, BY_TRAJECTORY, COUNT, FEATURES = 12 };

int main(void) {
    SinewPack *pack = map("matching.sinew");
    uint32_t node = find(pack, SINEW_NAME_NODE, "movement"), stop = find(pack, SINEW_NAME_CLIP, "stop"), arrive;
    Scene scene;
    prepare(&scene, pack, COUNT);
    scene.crowd.graph = true;
    FAILS(INVALID, "root motion", sinew_world_create, &scene.def, &scene.world);
    scene.crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    scene.crowd.max_warp_targets = 1;
    start(&scene);

    float speed = 1.3f;
    SinewTrajectoryPoint points[] = {{0, {0, 0}, {0, 0}}, {1, {0, 0.6f}, {0, 0}}, {2, {0, 1.8f}, {0, 0}}};
    OK(sinew_world_set_floats, scene.world, scene.ids, 1, find(pack, SINEW_NAME_PARAMETER, "velocity_x"), &speed);
    FAILS(INVALID, "2 to 8", sinew_world_set_trajectories, scene.world, &scene.ids[BY_TRAJECTORY], 1, points, 1);
    OK(sinew_world_set_trajectories, scene.world, &scene.ids[BY_TRAJECTORY], 1, points, 3);
    for (int frame = 0; frame < 240; frame++) step(&scene, 1.0 / 60);
    float places[COUNT][12];
    OK(sinew_world_transforms, scene.world, scene.ids, COUNT, (SinewMatrix3x4 *)places);
    CHECK(fabsf(places[BY_VELOCITY][3] - 4.7f) < 0.1f && fabsf(places[BY_VELOCITY][11]) < 0.1f);
    CHECK(fabsf(places[BY_TRAJECTORY][3]) < 0.1f && fabsf(places[BY_TRAJECTORY][11] - 4.2f) < 0.1f);

    SinewMatchStatus statuses[COUNT];
    float costs[FEATURES], sum = 0;
    SinewString name;
    OK(sinew_world_match_statuses, scene.world, scene.ids, COUNT, node, statuses, sizeof *statuses);
    OK(sinew_world_search_costs, scene.world, scene.ids[0], node, costs, FEATURES);
    for (int i = 0; i < FEATURES; i++) sum += costs[i];
    CHECK(statuses[0].playing && statuses[0].search_number >= 39 && fabsf(sum - statuses[0].cost) < 1e-4f);
    OK(sinew_pack_feature_name, pack, node, 0, &name);
    CHECK(name.length == 17 && memcmp(name.data, "LeftFoot position", name.length) == 0);
    FAILS(OUT_OF_RANGE, "feature 12", sinew_pack_feature_name, pack, node, FEATURES, &name);
    FAILS(INVALID, "doesn't match", sinew_world_match_statuses, scene.world, scene.ids, 1, 0, statuses, sizeof *statuses);

    double time;
    OK(sinew_clip_time_at_distance_left, pack, stop, 1.3, &time);
    CHECK(time > 0.9 && time < 1.1);
    SinewWarpTarget target = {{7, 0, 1}, {0, 0, 1}, 1, 0};
    SinewPlay play;
    CHECK(sinew_play_init(&play, sizeof play) == SINEW_OK);
    play.clip = stop;
    OK(sinew_world_event_id, scene.world, 0, "arrive", &arrive);
    OK(sinew_world_set_warp_targets, scene.world, scene.ids, 1, arrive, &target);
    FAILS(INVALID, "max_warp_targets", sinew_world_set_warp_targets, scene.world, scene.ids, 1, arrive + 1, &target);
    OK(sinew_world_play, scene.world, scene.ids, 1, 0, &play, NULL);
    for (int frame = 0; frame < 132; frame++) step(&scene, 1.0 / 60);
    OK(sinew_world_transforms, scene.world, scene.ids, COUNT, (SinewMatrix3x4 *)places);
    CHECK(hypotf(places[0][3] - 7, places[0][11] - 1) < 1e-3f && fabsf(places[0][2]) < 1e-3f);

    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
