/* Looks up the files that embed.cmake copied into the program. */
#include "tools/program/build_info/resource.h"

#include <string.h>

const struct resource *resource_find(const char *path)
{
    for (const struct resource *resource = resources; resource->path; resource++)
        if (strcmp(resource->path, path) == 0)
            return resource;
    return NULL;
}
