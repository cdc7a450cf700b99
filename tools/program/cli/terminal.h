/* What the user's terminal can show. */
#ifndef TOOLS_CLI_TERMINAL_H
#define TOOLS_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* A terminal that can redraw a line: not a file, a pipe or TERM=dumb. */
bool terminal_is_interactive(FILE *stream);

/* Interactive, and NO_COLOR is not set. */
bool terminal_has_colour(FILE *stream);

/* In columns; 0 if the stream is no terminal. */
unsigned terminal_width(FILE *stream);

/* Prints one paragraph, starting in `column`, folded to `width` with later lines indented. */
void terminal_wrap(FILE *stream, const char *text, unsigned column, unsigned indent,
                   unsigned width);

#endif
