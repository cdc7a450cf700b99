/* After a command has failed: if it was given what another one takes, says which. */
#ifndef TOOLS_PROGRAM_CLI_SIGNPOST_H
#define TOOLS_PROGRAM_CLI_SIGNPOST_H

/* `words` are the program's arguments, and end with NULL. */
void signpost_print(const char *const *words);

#endif
