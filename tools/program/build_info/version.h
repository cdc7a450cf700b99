/* What this build is. */
#ifndef TOOLS_BUILD_INFO_VERSION_H
#define TOOLS_BUILD_INFO_VERSION_H

extern const char program_version[];    /* "1.1.0" */
extern const char program_commit[];     /* "a7f4cf3", "a7f4cf3-dirty", or empty if unknown */
extern const char program_build_type[]; /* "Release", "Debug+sanitizers" */
extern const char program_compiler[];   /* "gcc 12.2.0" */

#endif
