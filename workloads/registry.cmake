# Adds the lists of workloads and of engines to `target`. Defining `const struct workload
# NAME_workload` or `const struct store_engine NAME_engine` in one of the sources is enough to be
# listed. Users type NAME with dashes for its underscores, and the default comes first.
function(add_registry target)
  set(text "#include \"workloads/workload.h\"\n")
  list_definitions(workload workload collatz workloads workload_names ${ARGN})
  list_definitions(store_engine engine hailstone store_engines store_engine_names ${ARGN})
  file(GENERATE OUTPUT ${target}_registry.c CONTENT "${text}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}_registry.c)
endfunction()

# Appends one list, and its names, to `text`.
function(list_definitions type suffix default list names)
  set(pattern "^const struct ${type} ([a-z0-9_]+)_${suffix} = .*")
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} lines REGEX "${pattern}")
    list(TRANSFORM lines REPLACE "${pattern}" "\\1")
    list(APPEND found ${lines})
  endforeach()
  list(SORT found)
  list(PREPEND found ${default})
  list(REMOVE_DUPLICATES found)
  foreach(name IN LISTS found)
    string(REPLACE "_" "-" typed ${name})
    string(APPEND text "extern const struct ${type} ${name}_${suffix};\n")
    string(APPEND addresses "&${name}_${suffix}, ")
    string(APPEND strings "\"${typed}\", ")
  endforeach()
  string(APPEND text "const struct ${type} *const ${list}[] = {${addresses}NULL};\n"
                     "const char *const ${names}[] = {${strings}NULL};\n")
  set(text "${text}" PARENT_SCOPE)
endfunction()
