# handout/collatzbench: a static program, made only on request. It names the project's libraries as
# files, so that it does not inherit the shared ones that they link.
set(parts tools workloads hailstone_sim hailstone)
add_executable(handout EXCLUDE_FROM_ALL handout/main.c)
add_dependencies(handout ${parts})
target_include_directories(handout PRIVATE $<TARGET_PROPERTY:tools,INCLUDE_DIRECTORIES>)
set_target_properties(handout PROPERTIES OUTPUT_NAME collatzbench
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/handout)
find_library(STATIC_LIBUV NAMES libuv_a.a libuv.a)
foreach(part IN LISTS parts)
  target_link_libraries(handout PRIVATE $<TARGET_FILE:${part}>)
endforeach()
target_link_libraries(handout PRIVATE $<$<BOOL:${STATIC_LIBUV}>:${STATIC_LIBUV}> lz4 uring lmdb jansson
                                      ${GLIB_STATIC_LIBRARIES} pthread dl m)
target_link_options(handout PRIVATE -static -s)
foreach(name new_table_from_file table_first_fs table_remove_fs unref_table ref_fs unref_fs
             optstr_get_option fs_match_fstype fs_get_root fs_get_target fs_get_source fs_get_id
             fs_get_fstype fs_get_options fs_get_fs_options)
  target_link_options(handout PRIVATE LINKER:--defsym=mnt_${name}=no_mounts)
endforeach()
