# The adapters. An optional one is built in if its library is installed; GT.M is found at run time.

# GT.M's M routine goes into the program as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gtm/store.m)
file(READ gtm/store.m routine HEX)
string(REGEX REPLACE "(..)" "0x\\1," routine ${routine})
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/gtm_routine.inc CONTENT "${routine}\n")
target_include_directories(workloads PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# Builds NAME.c, with HAVE_NAME defined as the library's version. If the library is missing or too
# old, the engine is left out, and asking for it gives the advice.
function(optional_engine name module oldest packages)
  string(TOUPPER ${name} upper)
  option(COLLATZBENCH_${upper} "Build the ${name} adapter if its library is installed" ON)
  if(COLLATZBENCH_${upper})
    pkg_check_modules(${upper} IMPORTED_TARGET GLOBAL ${module}>=${oldest})
    set(remedy "install ${packages}, version ${oldest} or later, and rebuild")
  else()
    set(remedy "rebuild with -DCOLLATZBENCH_${upper}=ON")
  endif()
  if(COLLATZBENCH_${upper} AND ${upper}_FOUND)
    target_link_libraries(workloads PRIVATE PkgConfig::${upper})
    target_compile_definitions(workloads PRIVATE HAVE_${upper}="${${upper}_VERSION}")
    return()
  endif()
  message(STATUS "Leaving out --engine ${name}; to have it, ${remedy}")
  set(stand_in ${CMAKE_CURRENT_BINARY_DIR}/no_${name}.c)
  file(WRITE ${stand_in} "#include \"workloads/store.h\"\nconst struct store_engine "
                         "${name}_engine = {.name = \"${name}\", .remedy = \"${remedy}\"};\n")
  list(TRANSFORM sources REPLACE ".*/${name}\\.c$" ${stand_in})
  set(sources ${sources} PARENT_SCOPE)
endfunction()

optional_engine(sqlite sqlite3 3.24 "libsqlite3-dev (or sqlite-devel)")
optional_engine(rocksdb rocksdb 7.8 "librocksdb-dev (or rocksdb-devel)")
target_sources(workloads PRIVATE ${sources})
