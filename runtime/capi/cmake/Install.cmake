# An installation needs no Rust, and can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_custom_target(sinew_all ALL)
add_dependencies(sinew_all sinew_library sinew_tool)

foreach(file IN ITEMS static shared import_library tool)
    get_filename_component(${file}_name "${sinew_${file}}" NAME)
endforeach()
if(WIN32)
    set(shared_folder "${CMAKE_INSTALL_BINDIR}")
else()
    set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
endif()
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sinew")

configure_package_config_file(cmake/sinew-config.cmake.in sinew-config.cmake INSTALL_DESTINATION "${package_folder}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR shared_folder)
write_basic_package_version_file(sinew-config-version.cmake COMPATIBILITY AnyNewerVersion)

foreach(folder IN ITEMS INCLUDEDIR LIBDIR BINDIR)
    file(RELATIVE_PATH pc_${folder} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_${folder}}")
    string(REGEX REPLACE "/$" "" pc_${folder} "${pc_${folder}}")
endforeach()
list(TRANSFORM sinew_system_libraries PREPEND -l OUTPUT_VARIABLE pc_system_libraries)
list(JOIN pc_system_libraries " " pc_system_libraries)
configure_file(cmake/sinew.pc.in sinew.pc @ONLY)

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${sinew_static}" ${sinew_import_library} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(PROGRAMS ${sinew_shared} DESTINATION "${shared_folder}")
install(PROGRAMS "${sinew_tool}" DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES cmake/SinewTargets.cmake cmake/SinewBake.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/sinew-config.cmake" "${CMAKE_CURRENT_BINARY_DIR}/sinew-config-version.cmake"
    DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/sinew.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${sinew_workspace}/LICENSE-MIT" "${sinew_workspace}/LICENSE-APACHE"
    DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/sinew")
