# The `workloads` library: every source below here, except that stores/ adds its own, since some
# of its engines are optional.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(all_sources ${sources})
list(FILTER sources EXCLUDE REGEX "/workloads/stores/")
add_library(workloads STATIC ${sources})
target_include_directories(workloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(workloads PUBLIC hailstone PkgConfig::JANSSON PkgConfig::LMDB PkgConfig::GLIB
                                       Threads::Threads ${CMAKE_DL_LIBS} m)
add_subdirectory(stores)

include(registry.cmake)
add_registry(workloads ${all_sources})
