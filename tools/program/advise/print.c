/* Prints the advice, from its JSON alone. */
#include "tools/program/advise/advisor.h"

#include "tools/program/cli/terminal.h"
#include "tools/program/present/format.h"
#include "tools/program/results/field.h"

static void print_item(struct page page, const char *text)
{
    g_autofree char *plain = format_plain(text);
    unsigned width = terminal_width(page.out);
    fputs("  - ", page.out);
    terminal_wrap(page.out, plain, 4, 4, width ? width : 100);
}

/* An item is a sentence, an effect or a rejected target. */
static void print_list(struct page page, const char *heading, const json_t *items)
{
    if (!json_array_size(items))
        return;
    fprintf(page.out, "%s\n", heading);
    size_t index;
    json_t *item;
    json_array_foreach (items, index, item) {
        g_autofree char *rejected =
            g_strdup_printf("%s: %s", field_text(item, "label"), field_text(item, "reason"));
        print_item(page, json_is_string(item)  ? json_string_value(item)
                         : field(item, "text") ? field_text(item, "text")
                                               : rejected);
    }
}

void advice_print(struct page page, const json_t *advice)
{
    if (!page.out)
        return;
    page_say(page, "%s", field_text(advice, "choice"));
    print_list(page, "Why:", field(advice, "reasons"));
    print_list(page, "Ruled out:", field(advice, "rejected"));
    print_list(page, "Effects (none: within 5%; ?: not settled):", field(advice, "factors"));
    print_list(page, "Open:", field(advice, "unsettled"));
    if (field(advice, "command"))
        fprintf(page.out, "To measure it again:\n  %s\n", field_text(advice, "command"));
    fflush(page.out);
}
