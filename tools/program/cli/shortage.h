/* What happens when the program cannot get memory for its own bookkeeping. */
#ifndef TOOLS_CLI_SHORTAGE_H
#define TOOLS_CLI_SHORTAGE_H

/*
 * From now on that ends the process with a message and EXIT_FAILED. Left to themselves, GLib would
 * abort, and Jansson would blame the file or drop a value without a word.
 */
void shortage_catch(void);

#endif
