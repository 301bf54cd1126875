# Rewrites the static library FROM as TO, in which only the functions of HEADER are global.
#
# Cargo's archive also offers Rust's standard library and its own memcpy, fmod and so on, which could
# clash with another Rust library or take the place of the C library's.
if(EXISTS "${TO}" AND NOT "${FROM}" IS_NEWER_THAN "${TO}")
    return()
endif()

file(STRINGS "${HEADER}" declarations REGEX "^[A-Za-z].* sinew_[a-z0-9_]+\\(")
string(REGEX MATCHALL "sinew_[a-z0-9_]+" roots "${declarations}")
list(TRANSFORM roots PREPEND "--undefined=")

set(object "${TO}.o")
file(REMOVE "${TO}")
# Groups are dissolved, or the final link could swap one of ours for another library's.
execute_process(COMMAND "${LD}" -r --gc-sections --force-group-allocation ${roots} "${FROM}" -o "${object}"
    RESULT_VARIABLE failed)
if(failed)
    message(WARNING "${LD} can't relink Sinew's static library, so it also exports Rust's symbols. GNU ld can.")
    file(COPY_FILE "${FROM}" "${TO}")
    return()
endif()
execute_process(COMMAND "${OBJCOPY}" --wildcard --keep-global-symbol=sinew_* --strip-debug
    --remove-section=.llvmbc --remove-section=.llvmcmd "${object}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${AR}" rcs "${TO}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${object}")
