/*
 * The text extracts of GT.M's MUPIP. Both open with a label and a date line, and have no end mark.
 *
 *     ZWR   the date line ends in ZWR; then one ^A(1)="value" a line
 *     GO    a line for the reference, and one for the value's bytes as they are
 */
#ifndef WORKLOADS_EXTRACTS_MUPIP_H
#define WORKLOADS_EXTRACTS_MUPIP_H

#include "workloads/extracts/extract.h"

/* If the text is one of these, or ZWR without its two first lines: passes the header. Else NULL. */
extract_format *mupip_recognise(extract_reader *reader, struct failure *why);

void mupip_write_header(GString *out, enum zwr_mode mode);

#endif
