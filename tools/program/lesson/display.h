/* Shows a lesson's sheet as a table, and draws it. */
#ifndef TOOLS_PROGRAM_LESSON_DISPLAY_H
#define TOOLS_PROGRAM_LESSON_DISPLAY_H

#include "tools/program/lesson/lesson.h"

void sheet_show(const struct sheet *sheet, struct classroom *classroom);

/* Call with what a drawing function returned: a picture that fails is only worth a warning. */
void lesson_drew(struct classroom *classroom, bool drawn, const char *name,
                 const struct failure *why);

#endif
