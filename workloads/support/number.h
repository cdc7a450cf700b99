/* Numbers as people type and read them. The program never calls setlocale(), so neither
 * direction depends on the locale. */
#ifndef WORKLOADS_SUPPORT_NUMBER_H
#define WORKLOADS_SUPPORT_NUMBER_H

#include "workloads/support/failure.h"

#include <stdint.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

typedef unsigned __int128 uint128;

/* Inclusive. */
struct range {
    uint64_t first, last;
};

/* Decimal: 40000000, 40,000,000, 40_000_000, 40M, 1.5k, 4e7. */
bool parse_count(const char *text, uint64_t *count, struct failure *why);
/* Binary: 4096, 4k, 4KB, 4 KiB, 1.5G. */
bool parse_size(const char *text, uint64_t *bytes, struct failure *why);
/* 90, 1.5s, 200ms, 50us, 5m, 5min, 2h. */
bool parse_seconds(const char *text, double *seconds, struct failure *why);
/* Not negative: 2, 0.5, 1e-3. A trailing % is ignored. */
bool parse_real(const char *text, double *value, struct failure *why);
/* on/off, yes/no, true/false, 1/0. */
bool parse_switch(const char *text, bool *on, struct failure *why);
/* FIRST:LAST, FIRST..LAST, FIRST-LAST, or LAST alone, which starts at 1. */
bool parse_range(const char *text, struct range *range, struct failure *why);
/* Decimal digits only. */
bool parse_uint128(const char *text, uint128 *value, struct failure *why);

/* Returned by value, for use within one statement: printf("%s", format_size(bytes).text). */
struct formatted {
    char text[56];
};

struct formatted format_count(uint64_t count);   /* 40,000,000 */
struct formatted format_brief(double count);     /* 950, 12.3k, 40M */
struct formatted format_size(uint64_t bytes);    /* 512 B, 256 MiB, 1.44 GiB */
struct formatted format_seconds(double seconds); /* 85 µs, 12.5 ms, 3.21 s, 4m 05s, 2h 10m */
struct formatted format_uint128(uint128 value);  /* plain digits */

#endif
