# A project of its own, which knows only an installed Sinew. `./play` installs one and runs this. See docs/game.md.
cmake_minimum_required(VERSION 3.21)
project(sinew_game CXX)

find_package(sinew 0.1 REQUIRED)
find_package(SDL2 CONFIG)
if(NOT SDL2_FOUND)
    message(FATAL_ERROR "The game needs SDL2. On Debian and Ubuntu: sudo apt install libsdl2-dev")
endif()

set(GAME_HUMANOID builtin:actor CACHE STRING "The character: a glTF, VRM or FBX file")
set(GAME_CLIPS builtin:actor CACHE STRING "A folder of clips that has its gaits")
set(GAME_MATCHING ON CACHE BOOL "Match motion, in place of a blend space")
set(GAME_FIGHTING rigs/fighting.toml CACHE STRING "The rig file's tables for the attack, the cape and the ragdoll")

if(GAME_MATCHING)
    set(init_options --matching)
endif()
set(packs "${CMAKE_CURRENT_BINARY_DIR}")
configure_file(rigs/more_clips.toml.in more_clips.toml @ONLY)
configure_file(rigs/crowd_body.toml.in crowd_body.toml @ONLY)

sinew_init(OUTPUT fighter.toml SOURCES "${GAME_HUMANOID}" "${GAME_CLIPS}" APPEND "${GAME_FIGHTING}" OPTIONS ${init_options})
# This encoding is much quicker to bake, and the game has few clips to store.
sinew_bake(fighter_pack OUTPUT fighter.sinew INPUTS "${packs}/fighter.toml" OPTIONS --optimize speed)
sinew_bake(more_clips_pack OUTPUT more_clips.sinew INPUTS "${packs}/more_clips.toml" BASE fighter_pack)
sinew_bake(crowd_walks_pack OUTPUT crowd_walks.sinew INPUTS rigs/crowd_walks.toml)
sinew_bake(crowd_body_pack OUTPUT crowd_body.sinew INPUTS "${packs}/crowd_body.toml")

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(game ${sources})
target_compile_features(game PRIVATE cxx_std_17)
target_link_libraries(game PRIVATE sinew::sinew SDL2::SDL2)
