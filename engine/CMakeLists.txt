# hailstone, as a static and a shared library that export only what hailstone.h declares.
pkg_check_modules(XXHASH REQUIRED libxxhash)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(LIBURING REQUIRED IMPORTED_TARGET liburing)
set(libraries PkgConfig::LIBUV PkgConfig::LZ4 PkgConfig::LIBURING Threads::Threads)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/engine/(sim|examples)/[^/]*$")

add_library(hailstone_objects OBJECT ${sources})
set_target_properties(hailstone_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                   C_VISIBILITY_PRESET hidden)
target_include_directories(hailstone_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
                           PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(hailstone_objects PUBLIC ${libraries})

# Hidden names still clash in a static link, so the objects are merged and those names made local.
add_custom_command(
  OUTPUT hailstone.o
  COMMAND ${CMAKE_LINKER} -r -o hailstone.o $<TARGET_OBJECTS:hailstone_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden hailstone.o
  DEPENDS hailstone_objects $<TARGET_OBJECTS:hailstone_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(hailstone STATIC ${CMAKE_CURRENT_BINARY_DIR}/hailstone.o)
add_library(hailstone_shared SHARED $<TARGET_OBJECTS:hailstone_objects>)
set_target_properties(hailstone hailstone_shared PROPERTIES OUTPUT_NAME hailstone
                                                                   LINKER_LANGUAGE C)
set_target_properties(hailstone_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(hailstone INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(hailstone INTERFACE ${LIBUV_LINK_LIBRARIES} ${LZ4_LINK_LIBRARIES}
                                          ${LIBURING_LINK_LIBRARIES} pthread)
target_link_libraries(hailstone_shared PRIVATE ${libraries})

# The engine for its own tests: with assertions, with steps at which the simulator can switch, and
# with every name visible. Under the sanitizers the released library has the assertions too.
if(COLLATZBENCH_TESTS)
  add_library(hailstone_checked OBJECT ${sources})
  target_compile_definitions(hailstone_checked PUBLIC HAIL_CHECKED=1)
  target_include_directories(hailstone_checked PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
                             PRIVATE ${XXHASH_INCLUDE_DIRS})
  target_link_libraries(hailstone_checked PUBLIC ${libraries})
endif()
if(COLLATZBENCH_SANITIZE)
  target_compile_definitions(hailstone_objects PRIVATE HAIL_CHECKED=1)
endif()

add_subdirectory(sim)

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/hailstone)
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(hailstone.pc.in hailstone.pc @ONLY)
write_basic_package_version_file(hailstone-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS hailstone hailstone_shared EXPORT hailstone
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hailstone NAMESPACE hailstone:: FILE hailstone-config.cmake
        DESTINATION ${package_directory})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hailstone-config-version.cmake
        DESTINATION ${package_directory})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hailstone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES hailstone.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
