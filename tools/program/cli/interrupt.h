/* Ctrl-C, for commands that must tidy up before they end. */
#ifndef TOOLS_CLI_INTERRUPT_H
#define TOOLS_CLI_INTERRUPT_H

/* From now on INT, TERM and HUP are counted rather than fatal, and a closed pipe is an error
 * rather than a signal. May be called again. */
void interrupt_catch(void);

/* How many have come. A command that sees one ends with EXIT_INTERRUPTED. */
int interrupt_count(void);

#endif
