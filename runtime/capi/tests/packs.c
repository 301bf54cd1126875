// Opening packs, and what they hold.
#include "check.h"

static bool equal(SinewString text, const char *expected) {
    return text.length == strlen(expected) && memcmp(text.data, expected, text.length) == 0;
}

static void bytes_are_checked(const SinewPack *mapped) {
    SinewPackInfo info, same;
    OK(sinew_pack_info, mapped, &info, sizeof info);
    char *bytes = aligned(info.bytes);
    FILE *file = fopen("layers.sinew", "rb");
    CHECK(fread(bytes, 1, info.bytes, file) == info.bytes && fclose(file) == 0);

    SinewPack *pack;
    OK(sinew_pack_open, bytes, info.bytes, NULL, &pack);
    OK(sinew_pack_info, pack, &same, sizeof same);
    CHECK(same.hash == info.hash && same.skeleton_id == info.skeleton_id);
    OK(sinew_pack_verify, pack);
    OK(sinew_pack_close, pack);

    FAILS(BAD_PACK, "cut short", sinew_pack_open, bytes, info.bytes - 1, NULL, &pack);
    CHECK(pack == NULL);
    FAILS(NULL, "`data`", sinew_pack_open, NULL, info.bytes, NULL, &pack);
    FAILS(NULL, "`pack`", sinew_pack_open, bytes, info.bytes, NULL, NULL);
    FAILS(IO, "missing.sinew", sinew_pack_map, "missing.sinew", NULL, &pack);
    FAILS(BAD_PACK, "not a Sinew pack", sinew_pack_map, __FILE__, NULL, &pack);

    bytes[16] ^= 1;
    bytes[info.bytes / 2] ^= 1;
    SinewStatus status = sinew_pack_open(bytes, info.bytes, NULL, &pack, NULL);
    CHECK((status == SINEW_OK ? sinew_pack_verify(pack, NULL) : status) == SINEW_ERROR_BAD_PACK);
    OK(sinew_pack_close, pack);
    memmove(bytes + 8, bytes, info.bytes - 8);
    FAILS(MISALIGNED, "64", sinew_pack_open, bytes + 8, info.bytes - 8, NULL, &pack);
    free(bytes);
}

static void names_lead_to_indices_and_back(const SinewPack *pack) {
    uint32_t count, index;
    SinewString name;
    OK(sinew_pack_count, pack, SINEW_NAME_JOINT, &count);
    CHECK(count == JOINTS && find(pack, SINEW_NAME_CLIP, "wave") == WAVE);
    OK(sinew_pack_name, pack, SINEW_NAME_MASK, find(pack, SINEW_NAME_MASK, "upper_body"), &name);
    CHECK(equal(name, "upper_body"));
    FAILS(NOT_FOUND, "no clip named \"fly\"", sinew_pack_find, pack, SINEW_NAME_CLIP, "fly", &index);
    FAILS(OUT_OF_RANGE, "no joint 67", sinew_pack_name, pack, SINEW_NAME_JOINT, JOINTS, &name);
    FAILS(INVALID, "`kind` can't be 99", sinew_pack_count, pack, 99, &count);

    SinewJoint joints[JOINTS];
    OK(sinew_pack_joints, pack, joints, JOINTS);
    CHECK(joints[0].parent == SINEW_NONE && fabsf(joints[0].inverse_bind.rows[1][3] + 0.98f) < 1e-6f);
    CHECK(joints[find(pack, SINEW_NAME_JOINT, "Head")].parent == find(pack, SINEW_NAME_JOINT, "Neck"));
    FAILS(SHORT_BUFFER, "needs 67", sinew_pack_joints, pack, joints, JOINTS - 1);
}

static void a_clip_has_its_motion(const SinewPack *pack) {
    SinewClipInfo clip;
    OK(sinew_clip_info, pack, WALK, &clip, sizeof clip);
    CHECK(clip.looping && clip.has_root_motion && clip.kind == SINEW_CLIP_POSE && clip.travel_velocity[2] > 1);
    CHECK(clip.event_count == 1 && clip.events[0].time == 0.25);
    CHECK(clip.events[0].name == find(pack, SINEW_NAME_EVENT, "dust"));
    CHECK(clip.marker_count == 2 && clip.contact_count == 2 && clip.contacts[1].end > clip.contacts[1].start);

    SinewRootTransform delta;
    OK(sinew_clip_root_delta, pack, WALK, 1, 11, &delta);
    CHECK(fabs(delta.translation[2] - 10 * clip.travel_velocity[2]) < 1e-4);
    FAILS(INVALID, "time", sinew_clip_root_delta, pack, WALK, 0, NAN, &delta);
    OK(sinew_clip_info, pack, AIM, &clip, sizeof clip);
    CHECK(clip.kind == SINEW_CLIP_MESH_ADDITIVE);
    FAILS(OUT_OF_RANGE, "no clip 4", sinew_clip_info, pack, 4, &clip, sizeof clip);
}

int main(void) {
    CHECK(sinew_version() == SINEW_VERSION);
    SinewPack *pack = map("layers.sinew"), *prop = map("prop.sinew");
    bytes_are_checked(pack);
    names_lead_to_indices_and_back(pack);
    a_clip_has_its_motion(pack);
    SinewCurve curve;
    OK(sinew_pack_curves, prop, &curve, 1);
    CHECK(equal(curve.mesh, "lid") && curve.morph == 0);
    OK(sinew_pack_close, pack);
    OK(sinew_pack_close, prop);
    return 0;
}
