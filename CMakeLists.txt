cmake_minimum_required(VERSION 3.16)
project(
  collatzbench
  VERSION 1.1.0
  DESCRIPTION "Database workload simulator and filesystem benchmark"
  LANGUAGES C)

option(COLLATZBENCH_MPI "Support runs under mpirun, if MPI is installed" ON)
option(COLLATZBENCH_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(COLLATZBENCH_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes -Wpointer-arith -Wimplicit-fallthrough)
if(COLLATZBENCH_WERROR)
  add_compile_options(-Werror)
endif()
if(COLLATZBENCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv>=1.33)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(LMDB REQUIRED IMPORTED_TARGET lmdb>=0.9.17)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.56)
pkg_check_modules(MOUNT REQUIRED IMPORTED_TARGET mount>=2.32)
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
option(COLLATZBENCH_TESTS "Build the tests (needs cmocka)" ${CMOCKA_FOUND})

add_subdirectory(engine)
add_subdirectory(workloads)
add_subdirectory(tools/program)
add_subdirectory(tools/assignments)
if(COLLATZBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
