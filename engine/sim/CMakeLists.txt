# The simulated machine serves the tests and the lessons. It is not installed with the library,
# whose checksum it borrows for its dice and must compile for itself, since that is not exported.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hailstone_sim STATIC ${sources} ../base/checksum.c)
target_include_directories(hailstone_sim PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(hailstone_sim PUBLIC hailstone)
