# sinew_bake(<target> OUTPUT <pack> INPUTS <file>... [OPTIONS <argument of sinew bake>...])
#
# Adds <target> to the default build. It bakes the pack again whenever the command, its options or any
# file that it read has changed, such as a rig file's sources or a glTF file's buffers.
# INPUTS are relative to the current source folder, and OUTPUT to the current binary folder.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(sinew_bake target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "INPUTS;OPTIONS")
    if(NOT arg_OUTPUT OR NOT arg_INPUTS OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Usage: sinew_bake(<target> OUTPUT <pack> INPUTS <file>... [OPTIONS <argument>...])")
    endif()
    get_filename_component(pack "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(folder "${pack}" DIRECTORY)
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.sinew.d")

    set(inputs "")
    foreach(input IN LISTS arg_INPUTS)
        if(NOT input MATCHES "^builtin:")
            get_filename_component(input "${input}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
        endif()
        list(APPEND inputs "${input}")
    endforeach()
    # Named here too, so that a file which another rule makes is made first.
    set(files ${inputs})
    list(FILTER files EXCLUDE REGEX "^builtin:")
    get_target_property(tool sinew::tool IMPORTED_LOCATION)

    add_custom_command(OUTPUT "${pack}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND "${tool}" bake ${inputs} --output "${pack}" --depfile "${depfile}" --depfile-for cmake --quiet ${arg_OPTIONS}
        DEPENDS ${files} "${tool}"
        DEPFILE "${depfile}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Baking ${arg_OUTPUT}"
        VERBATIM)
    add_custom_target(${target} ALL DEPENDS "${pack}")
    add_dependencies(${target} sinew::tool)
endfunction()

cmake_policy(POP)
