/* Where images are mounted. The lab leaves nothing behind, by construction rather than by care:
 *
 *   - Its mounts are in a mount namespace of its own, which ends with its last process. The images
 *     and their attachments to loop devices end with the mounts (image.c).
 *   - What remains after a kill is an idle loop device, perhaps with a throttle rule. A guardian
 *     removes it; if the guardian was killed too, the next lab does (loop.c). */
#ifndef TOOLS_LAB_ENCLOSURE_H
#define TOOLS_LAB_ENCLOSURE_H

#include "tools/program/machine/guardian.h"
#include "tools/program/machine/kernel.h"

/* Empty at first, and seen by nobody outside. */
#define ENCLOSURE_DIRECTORY STATE_DIRECTORY "/lab"

/* Whether this user may have one. Finding out moves the process to a namespace of its own. */
bool enclosure_is_possible(struct failure *why);

/* A process that is inside already stays where it is. Leave after a failure too. */
bool enclosure_enter(struct failure *why);

/* The guardian stays for as long as a loop device does. */
void enclosure_leave(void);

#endif
