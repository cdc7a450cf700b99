# The engine's tests need nothing of the program, and share the helpers in support/.
file(GLOB helpers CONFIGURE_DEPENDS support/*.c)
# The library hides the functions that seal a checksum, which the tests of damage need.
add_library(engine_test_support STATIC ${helpers} ${PROJECT_SOURCE_DIR}/engine/journal/format.c
                                       ${PROJECT_SOURCE_DIR}/engine/pool/block.c)
target_link_libraries(engine_test_support PUBLIC test_support hailstone_sim)

add_custom_target(engine_tests)
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_cmocka_test(engine_${name} ${source} engine_test_support)
  add_dependencies(engine_tests engine_${name})
endforeach()
