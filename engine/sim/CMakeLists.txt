# The simulated machine serves the tests and the lessons, and is not installed with the library.
file(GLOB sources CONFIGURE_DEPENDS *.c)

# For the lessons, on the library as it is released. That hides the files borrowed here.
add_library(hailstone_sim STATIC ${sources} ../os/checksum.c ../os/check.c ../format/block.c
                                 ../format/record.c)
target_include_directories(hailstone_sim PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(hailstone_sim PUBLIC hailstone)

if(COLLATZBENCH_TESTS)
  add_library(hailstone_checked_sim STATIC ${sources})
  target_link_libraries(hailstone_checked_sim PUBLIC hailstone_checked)
endif()
