# Builds Sinew's C library and the `sinew` command with Cargo. See docs/c-integration.md.
cmake_minimum_required(VERSION 3.21)

get_filename_component(sinew_workspace "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
file(STRINGS "${sinew_workspace}/Cargo.toml" sinew_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" sinew_version "${sinew_version}")
project(sinew VERSION ${sinew_version} LANGUAGES C)

option(SINEW_BUILD_EXAMPLES "Build the examples and the C API's tests" OFF)
option(SINEW_INSTALL "Add Sinew to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
option(SINEW_REQUIRE_AVX2 "On x86-64, leave out the code for CPUs without AVX2 and FMA" OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(sinew_default_system libc)
else()
    set(sinew_default_system std)
endif()
set(SINEW_SYSTEM ${sinew_default_system} CACHE STRING
    "Where threads, files and the heap come from: libc (Linux's), std (Rust's) or none")
set(SINEW_TOOL "" CACHE FILEPATH "A `sinew` command to bake with, instead of building one")
set(SINEW_RUST_TARGET "" CACHE STRING "Rust's name for the target, when cross-compiling")
set(SINEW_CARGO_PROFILE library CACHE STRING "The Cargo profile of the library")
set(SINEW_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds; projects can share it")
set(SINEW_CARGO_FLAGS "" CACHE STRING "More arguments for Cargo when it builds the library")

include(cmake/Cargo.cmake)
include(cmake/SinewTargets.cmake)
include(cmake/SinewBake.cmake)

sinew_build_library()
sinew_build_tool()
sinew_import_targets(GLOBAL
    INCLUDE "${CMAKE_CURRENT_SOURCE_DIR}/include"
    STATIC "${sinew_static}" SYSTEM_LIBRARIES ${sinew_system_libraries}
    SHARED "${sinew_shared}" IMPORT_LIBRARY "${sinew_import_library}"
    TOOL "${sinew_tool}"
    LIBRARY_BUILDER sinew_library TOOL_BUILDER sinew_tool)

if(SINEW_INSTALL)
    include(cmake/Install.cmake)
endif()
if(SINEW_BUILD_EXAMPLES)
    enable_language(CXX)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
