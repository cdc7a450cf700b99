/* The one file that sees the build's definitions, so that a new version recompiles nothing else. */
#include "tools/program/build_info/version.h"

#include "commit.h"

const char program_version[] = VERSION;
const char program_commit[] = COMMIT;
const char program_build_type[] = BUILD_TYPE;
#ifdef __clang__
const char program_compiler[] = __VERSION__;
#else
const char program_compiler[] = "gcc " __VERSION__;
#endif
