/*
 * Assertions. The tests compile the engine with HAIL_CHECKED=1; in a release they cost nothing.
 *
 * A CHECK is about the engine's own logic. What comes from a file, from the caller, or from an
 * optimistic read may be anything, and gets an error instead.
 */
#ifndef HAIL_CHECK_H
#define HAIL_CHECK_H

#ifndef HAIL_CHECKED
#define HAIL_CHECKED 0
#endif

#define CHECK(condition, rule)                                                                     \
    (HAIL_CHECKED && !(condition) ? check_failed(rule, __FILE__, __LINE__) : (void)0)

/* Prints the rule, and aborts. */
__attribute__((cold)) _Noreturn void check_failed(const char *rule, const char *file, int line);

/* What the simulator sees of a checked engine. All zero unless it has taken this thread over. */
struct check_hooks {
    void *context;
    void (*before_step)(void *context, unsigned site); /* see SHARED_STEP() */
    void (*on_failure)(void *context);                 /* to say how the run can be replayed */
};

extern _Thread_local struct check_hooks check_hooks;

#endif
