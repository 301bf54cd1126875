# The targets that run Cargo. They run in every build, since only Cargo knows what has changed, and
# touch their outputs only when it has.

find_program(SINEW_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT SINEW_CARGO)
    message(FATAL_ERROR "Building Sinew needs Rust's `cargo`. Install Rust, set SINEW_CARGO, "
        "or use an installed Sinew with find_package(sinew), which needs no Rust.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT SINEW_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile Sinew, set SINEW_RUST_TARGET, such as aarch64-unknown-linux-gnu.")
endif()

# Cargo must not take Make's job server, which a custom command isn't given access to.
set(sinew_clean_env "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS)
set(sinew_cargo_options --locked --manifest-path "${sinew_workspace}/Cargo.toml" --target-dir "${SINEW_CARGO_TARGET_DIR}")

# Sets sinew_static, sinew_shared, sinew_import_library and sinew_system_libraries.
macro(sinew_build_library)
    set(options ${sinew_cargo_options} -p sinew-c --profile ${SINEW_CARGO_PROFILE} ${SINEW_CARGO_FLAGS})
    string(REGEX REPLACE "^dev$" "debug" built "${SINEW_CARGO_PROFILE}")
    set(built "${SINEW_CARGO_TARGET_DIR}/${SINEW_RUST_TARGET}/${built}")
    set(out "${CMAKE_CURRENT_BINARY_DIR}/lib")
    set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}sinew_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
    set(sinew_static "${out}/${static_name}")
    set(sinew_shared "")
    set(sinew_import_library "")
    set(sinew_system_libraries "")
    set(copies "")
    set(rustc_options "")
    if(SINEW_RUST_TARGET)
        list(APPEND options --target ${SINEW_RUST_TARGET} --config "target.${SINEW_RUST_TARGET}.linker='${CMAKE_C_COMPILER}'")
    endif()

    if(SINEW_REQUIRE_AVX2)
        list(APPEND options --config "target.'cfg(target_arch = \"x86_64\")'.rustflags=['-Ctarget-feature=+avx2,+fma']")
    endif()

    if(NOT SINEW_SYSTEM STREQUAL "std")
        list(APPEND options --no-default-features --config "profile.${SINEW_CARGO_PROFILE}.panic='abort'")
    endif()
    if(SINEW_SYSTEM STREQUAL "libc")
        list(APPEND options --features libc)
    elseif(NOT SINEW_SYSTEM MATCHES "^(std|none)$")
        message(FATAL_ERROR "SINEW_SYSTEM must be libc, std or none, not ${SINEW_SYSTEM}.")
    endif()

    if(SINEW_SYSTEM STREQUAL "none")
        list(APPEND options --crate-type staticlib)
    elseif(WIN32)
        set(sinew_shared "${out}/sinew_c.dll")
        if(MSVC)
            set(import_name sinew_c.dll.lib)
        else()
            set(import_name libsinew_c.dll.a)
        endif()
        set(sinew_import_library "${out}/${import_name}")
        set(copies "${built}/sinew_c.dll" "${built}/${import_name}")
        set(sinew_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
    else()
        set(shared_name "libsinew_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
        set(sinew_shared "${out}/${shared_name}")
        set(copies "${built}/${shared_name}")
        if(APPLE)
            set(rustc_options "-Clink-arg=-Wl,-install_name,@rpath/${shared_name}")
        else()
            set(rustc_options "-Clink-arg=-Wl,-soname,${shared_name}")
            set(sinew_system_libraries m ${CMAKE_DL_LIBS})
            if(NOT ANDROID)
                list(APPEND sinew_system_libraries pthread)
            endif()
        endif()
    endif()

    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        # Another profile's or target's archive may be older than what was made from the last one.
        if(NOT built STREQUAL SINEW_LAST_BUILT)
            file(REMOVE "${sinew_static}")
            set(SINEW_LAST_BUILT "${built}" CACHE INTERNAL "")
        endif()
        set(hide COMMAND "${CMAKE_COMMAND}" "-DFROM=${built}/${static_name}" "-DTO=${sinew_static}"
            "-DHEADER=${CMAKE_CURRENT_SOURCE_DIR}/include/sinew.h"
            "-DLD=${CMAKE_LINKER}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/HideSymbols.cmake")
    else()
        set(hide "")
        list(APPEND copies "${built}/${static_name}")
    endif()
    if(copies)
        set(copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${copies} "${out}")
    endif()
    add_custom_target(sinew_library
        COMMAND ${sinew_clean_env} "${SINEW_CARGO}" rustc ${options} -- ${rustc_options}
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${out}"
        ${hide}
        ${copies}
        BYPRODUCTS "${sinew_static}" ${sinew_shared} ${sinew_import_library}
        COMMENT "Building the Sinew library"
        USES_TERMINAL VERBATIM)
endmacro()

# Sets sinew_tool. The command runs on the machine that builds, and is built only if something uses it.
function(sinew_build_tool)
    if(SINEW_TOOL)
        add_custom_target(sinew_tool)
        set(sinew_tool "${SINEW_TOOL}" PARENT_SCOPE)
        return()
    endif()
    set(name sinew)
    if(CMAKE_HOST_WIN32)
        set(name sinew.exe)
    endif()
    set(tool "${CMAKE_CURRENT_BINARY_DIR}/bin/${name}")
    add_custom_target(sinew_tool
        COMMAND ${sinew_clean_env} "${SINEW_CARGO}" build ${sinew_cargo_options} -p sinew-tools --release
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${SINEW_CARGO_TARGET_DIR}/release/${name}" "${tool}"
        BYPRODUCTS "${tool}"
        COMMENT "Building the sinew command"
        USES_TERMINAL VERBATIM)
    set(sinew_tool "${tool}" PARENT_SCOPE)
endfunction()
