# The engine's tests need nothing of the program, and share the helpers in support/. They run on the
# checked engine, whose objects are linked in directly and so take the place of the library.
file(GLOB helpers CONFIGURE_DEPENDS support/*.c)
add_library(engine_test_support STATIC ${helpers})
target_link_libraries(engine_test_support PUBLIC test_support hailstone_checked_sim)

add_custom_target(engine_tests)
file(GLOB tests CONFIGURE_DEPENDS test_*.c test_*.sh)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  if(source MATCHES "\\.c$")
    add_cmocka_test(engine_${name} ${source} hailstone_checked engine_test_support)
    add_dependencies(engine_tests engine_${name})
  else()
    add_test(NAME engine_${name} COMMAND bash ${source})
    describe_test(engine_${name} ${source})
  endif()
endforeach()
