/* What summary.html and report.html share. Each holds its own style and pictures, and no script. */
#ifndef TOOLS_PRESENT_HTML_H
#define TOOLS_PRESENT_HTML_H

#include <stdio.h>

/* How both begin, by which we know them for ours. */
#define HTML_SIGNATURE "<!DOCTYPE html>\n<!-- Made by collatzbench. -->\n"
#define HTML_ENDING "</body>\n</html>\n"

/* All up to the start of the body, which gets that class. */
void html_begin(FILE *out, const char *title, const char *body_class);

/* Plain text between two pieces of markup; nothing at all if the text is empty. */
void html_element(FILE *out, const char *opening, const char *text, const char *closing);

/* The picture NAME.svg of the directory, or a line on why it is missing. */
void html_figure(FILE *out, const char *directory, const char *name, const char *caption);

#endif
