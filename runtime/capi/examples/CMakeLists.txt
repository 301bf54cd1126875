# Builds as part of Sinew, or on its own against an installed one.
cmake_minimum_required(VERSION 3.21)
project(sinew_examples C CXX)
enable_testing()
if(NOT TARGET sinew::sinew)
    find_package(sinew REQUIRED)
endif()

sinew_bake(hero_pack OUTPUT hero.sinew INPUTS hero.toml)

add_executable(minimal minimal.c)
target_link_libraries(minimal PRIVATE sinew::sinew)
add_test(NAME minimal COMMAND minimal)

find_package(Threads REQUIRED)
add_executable(engine engine/main.cpp)
target_compile_features(engine PRIVATE cxx_std_17)
target_link_libraries(engine PRIVATE sinew::sinew Threads::Threads)
add_test(NAME engine COMMAND engine hero.sinew 20)
