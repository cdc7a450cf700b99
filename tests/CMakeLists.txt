# Every test_*.c below here is a cmocka program and every test_*.sh a bash script. Each is one
# ctest test, named by its path: program/run/test_plan.sh is `program_run_test_plan`, and so is its
# build target. Other .c files are helpers that any test may call. A folder with its own
# CMakeLists.txt (engine/) makes its own arrangements.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Gives a test its surroundings. Exit status 77 means "skipped". A test whose first lines hold
# the words "Also runs under the sanitizers" gets the label by which tools/test finds it.
function(describe_test name source)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
    "COLLATZBENCH=${PROJECT_BINARY_DIR}/collatzbench;COLLATZBENCH_SOURCE=${PROJECT_SOURCE_DIR}")
  file(READ ${source} opening LIMIT 1000)
  if(opening MATCHES "Also runs under the sanitizers")
    set_property(TEST ${name} APPEND PROPERTY LABELS sanitize)
    if(TARGET ${name})
      add_dependencies(sanitized_tests ${name})
    else()
      add_dependencies(sanitized_tests collatzbench)
    endif()
  endif()
endfunction()

function(add_cmocka_test name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  describe_test(${name} ${source})
endfunction()

add_custom_target(sanitized_tests)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC workloads PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
                                               PROGRAM_PATH="${PROJECT_BINARY_DIR}/collatzbench")

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c test_*.sh)
list(FILTER files EXCLUDE REGEX "^support/")
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/engine/CMakeLists.txt)
  list(FILTER files EXCLUDE REGEX "^engine/")
  add_subdirectory(engine)
endif()

# A shim_NAME.c is a library for LD_PRELOAD: tests/libshim_NAME.so, beside the built tests.
set(shims ${files})
list(FILTER shims INCLUDE REGEX "(^|/)shim_[^/]*\\.c$")
foreach(shim IN LISTS shims)
  get_filename_component(name ${shim} NAME_WE)
  add_library(${name} MODULE ${shim})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  list(REMOVE_ITEM files ${shim})
endforeach()

# The program as it would be with the files of extending/ in workloads/.
file(GLOB added CONFIGURE_DEPENDS extending/*.c)
file(GLOB_RECURSE present ${PROJECT_SOURCE_DIR}/workloads/*.c)
add_executable(collatzbench-extended ${PROJECT_SOURCE_DIR}/tools/program/main.c ${added})
add_registry(collatzbench-extended ${present} ${added})
target_link_libraries(collatzbench-extended PRIVATE tools)
list(FILTER files EXCLUDE REGEX "^extending/.*\\.c$")

if(STATIC_LIBUV AND NOT COLLATZBENCH_SANITIZE)
  add_dependencies(collatzbench-extended handout)
endif()

set(helpers ${files})
list(FILTER helpers EXCLUDE REGEX "(^|/)test_[^/]*$")
list(FILTER files INCLUDE REGEX "(^|/)test_[^/]*$")
set(libraries tools)
if(helpers)
  add_library(test_helpers STATIC ${helpers})
  target_link_libraries(test_helpers PUBLIC test_support tools)
  set(libraries test_helpers)
endif()

foreach(file IN LISTS files)
  string(REGEX REPLACE "\\.(c|sh)$" "" name ${file})
  string(MAKE_C_IDENTIFIER ${name} name)
  if(file MATCHES "\\.c$")
    add_cmocka_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${libraries})
  else()
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    describe_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  endif()
endforeach()
