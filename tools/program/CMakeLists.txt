# The `tools` library holds the whole program but main(), so that tests can call into it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tools/program/(main\\.c|run/mpi/.*|handout/.*)$")

# Files that the program carries inside itself: see build_info/resource.h.
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/plots/* *.study *.css *.html *.js)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE resource_paths)
file(GENERATE OUTPUT resources.list CONTENT "${resources}")
add_custom_command(
  OUTPUT resources.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
          ${CMAKE_CURRENT_SOURCE_DIR}/build_info/embed.cmake
  DEPENDS ${resource_paths} build_info/embed.cmake ${CMAKE_CURRENT_BINARY_DIR}/resources.list
  VERBATIM)

# Once now, for tools that read the sources without building them, and again at every build.
set(name_commit ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                ${CMAKE_CURRENT_SOURCE_DIR}/build_info/commit.cmake)
execute_process(COMMAND ${name_commit} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(commit COMMAND ${name_commit} BYPRODUCTS commit.h VERBATIM)

add_library(tools STATIC ${sources} resources.c)
add_dependencies(tools commit)
target_link_libraries(tools PUBLIC workloads hailstone_sim PkgConfig::MOUNT)

# libfuse3 is optional. Without it the lab cannot cut the power or model a disk: see disk/server.h.
option(COLLATZBENCH_FUSE "Let the lab serve disks of its own, if libfuse3 is installed" ON)
pkg_check_modules(FUSE QUIET IMPORTED_TARGET fuse3>=3.3)
if(COLLATZBENCH_FUSE AND FUSE_FOUND)
  target_link_libraries(tools PUBLIC PkgConfig::FUSE)
  set_source_files_properties(disk/session.c PROPERTIES COMPILE_DEFINITIONS HAVE_FUSE)
endif()

set(build_type ${CMAKE_BUILD_TYPE})
if(COLLATZBENCH_SANITIZE)
  string(APPEND build_type "+sanitizers")
endif()
set_source_files_properties(
  build_info/version.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} COMPILE_DEFINITIONS
  "VERSION=\"${PROJECT_VERSION}\";BUILD_TYPE=\"${build_type}\"")

add_executable(collatzbench main.c)
target_link_libraries(collatzbench PRIVATE tools)
set_target_properties(collatzbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# MPI is optional, and only this small relay is linked to it: see run/ranks.h.
pkg_search_module(MPI QUIET IMPORTED_TARGET ompi-c mpich mpi-c)
if(COLLATZBENCH_MPI AND MPI_FOUND)
  add_executable(collatzbench-mpi run/mpi/relay.c)
  target_link_libraries(collatzbench-mpi PRIVATE PkgConfig::MPI)
  set_target_properties(collatzbench-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(collatzbench collatzbench-mpi)
endif()

include(package/install.cmake)
include(handout/handout.cmake)
