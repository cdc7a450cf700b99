# The adapters. SQLite and RocksDB are built in if they are installed; GT.M is found at run time.
option(COLLATZBENCH_SQLITE "Build the SQLite adapter if SQLite is installed" ON)
option(COLLATZBENCH_ROCKSDB "Build the RocksDB adapter if RocksDB is installed" ON)

# GT.M's M routine goes into the program as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gtm/store.m)
file(READ gtm/store.m routine HEX)
string(REGEX REPLACE "(..)" "0x\\1," routine ${routine})
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/gtm_routine.inc CONTENT "${routine}\n")
target_include_directories(workloads PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(sqlite|rocksdb)\\.c$")
target_sources(workloads PRIVATE ${sources})

function(add_optional_engine name source package)
  if(COLLATZBENCH_${name})
    pkg_check_modules(${name} IMPORTED_TARGET GLOBAL ${package})
  endif()
  if(COLLATZBENCH_${name} AND ${name}_FOUND)
    target_sources(workloads PRIVATE ${source})
    target_link_libraries(workloads PRIVATE PkgConfig::${name})
    target_compile_definitions(workloads PRIVATE HAVE_${name}="${${name}_VERSION}")
  endif()
endfunction()

add_optional_engine(SQLITE sqlite.c sqlite3)
add_optional_engine(ROCKSDB rocksdb.c rocksdb)
