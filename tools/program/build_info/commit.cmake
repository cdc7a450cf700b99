# Writes commit.h, which names the commit that ROOT holds. It runs at every build, and leaves the
# file alone while the answer stays the same. git fills in the next line of an exported archive.
set(commit "$Format:%h$")
if(commit MATCHES "Format")
  set(commit "")
endif()
if(EXISTS "${ROOT}/.git")
  execute_process(COMMAND git describe --always --dirty --exclude=* WORKING_DIRECTORY "${ROOT}"
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(WRITE commit.h.in "#define COMMIT \"${commit}\"\n")
configure_file(commit.h.in commit.h COPYONLY)
