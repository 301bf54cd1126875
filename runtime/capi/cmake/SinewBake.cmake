# sinew_bake(<target> OUTPUT <pack> INPUTS <file>... [BASE <target>] [OPTIONS <argument of sinew bake>...])
#
# Adds <target> to the default build. It bakes the pack again whenever the command, its options or any
# file that it read has changed, such as a rig file's sources or a glTF file's buffers.
# INPUTS are relative to the current source folder, and OUTPUT to the current binary folder.
# With BASE, the target of another sinew_bake, it bakes only clips, for a world that plays that pack.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(sinew_bake target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;BASE" "INPUTS;OPTIONS")
    if(NOT arg_OUTPUT OR NOT arg_INPUTS OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Usage: sinew_bake(<target> OUTPUT <pack> INPUTS <file>... [BASE <target>] [OPTIONS <argument>...])")
    endif()
    get_filename_component(pack "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(folder "${pack}" DIRECTORY)
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.sinew.d")

    # The files are named as dependencies too, so that one which another rule makes is made first.
    sinew_resolve_sources(inputs files ${arg_INPUTS})
    get_target_property(tool sinew::tool IMPORTED_LOCATION)
    if(arg_BASE)
        if(TARGET ${arg_BASE})
            get_target_property(base ${arg_BASE} SINEW_PACK)
        endif()
        if(NOT TARGET ${arg_BASE} OR NOT base)
            message(FATAL_ERROR "sinew_bake(${target}): BASE ${arg_BASE} isn't the target of an earlier sinew_bake.")
        endif()
        list(APPEND files "${base}")
        list(APPEND arg_OPTIONS --base "${base}")
    endif()

    add_custom_command(OUTPUT "${pack}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND "${tool}" bake ${inputs} --output "${pack}" --depfile "${depfile}" --depfile-for cmake --quiet ${arg_OPTIONS}
        DEPENDS ${files} "${tool}"
        DEPFILE "${depfile}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Baking ${arg_OUTPUT}"
        VERBATIM)
    add_custom_target(${target} ALL DEPENDS "${pack}")
    add_dependencies(${target} sinew::tool ${arg_BASE})
    set_target_properties(${target} PROPERTIES SINEW_PACK "${pack}")
endfunction()

# sinew_init(OUTPUT <rig file> SOURCES <file or folder>... [APPEND <file>...] [OPTIONS <argument of sinew init>...])
#
# Has `sinew init` write a rig file for a sinew_bake of the same folder, and adds the tables in the APPEND files to its end.
# It is written again when a source changes, or a folder gains or loses a file, so keep your edits in the APPEND files.
function(sinew_init)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT" "SOURCES;APPEND;OPTIONS")
    if(NOT arg_OUTPUT OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR
            "Usage: sinew_init(OUTPUT <rig file> SOURCES <file or folder>... [APPEND <file>...] [OPTIONS <argument>...])")
    endif()
    get_filename_component(rig "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    # Beside the rig file, since it names its sources relative to itself.
    set(draft "${rig}.draft.toml")
    sinew_resolve_sources(sources paths ${arg_SOURCES})
    sinew_resolve_sources(additions files ${arg_APPEND})
    foreach(path IN LISTS paths)
        if(IS_DIRECTORY "${path}")
            string(REGEX REPLACE "([][*?])" "[\\1]" literal "${path}")
            file(GLOB_RECURSE path CONFIGURE_DEPENDS "${literal}/*")
            list(FILTER path INCLUDE REGEX "\\.([gG][lL]([bB]|[tT][fF])|[vV][rR][mM]|[fF][bB][xX]|[bB][vV][hH])$")
        endif()
        list(APPEND files ${path})
    endforeach()
    # A file that has gone is no dependency any more, but it does change this list.
    set(listing "${rig}.sources")
    file(CONFIGURE OUTPUT "${listing}" CONTENT "@files@" @ONLY)
    get_target_property(tool sinew::tool IMPORTED_LOCATION)

    add_custom_command(OUTPUT "${rig}"
        COMMAND "${tool}" init ${sources} --output "${draft}" --force ${arg_OPTIONS}
        COMMAND "${CMAKE_COMMAND}" -E cat "${draft}" ${additions} > "${rig}"
        COMMAND "${CMAKE_COMMAND}" -E rm "${draft}"
        DEPENDS ${files} "${listing}" "${tool}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Writing ${arg_OUTPUT}"
        VERBATIM)
endfunction()

# Sets <all> to the other arguments with their paths made absolute, and <paths> to those that aren't built in.
function(sinew_resolve_sources all paths)
    set(resolved "")
    foreach(source IN LISTS ARGN)
        if(NOT source MATCHES "^builtin:")
            get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
        endif()
        list(APPEND resolved "${source}")
    endforeach()
    set(${all} "${resolved}" PARENT_SCOPE)
    list(FILTER resolved EXCLUDE REGEX "^builtin:")
    set(${paths} "${resolved}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
