/* Pieces of a page of HTML. */
#include "tools/program/present/html.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/present/format.h"
#include "workloads/support/file.h"

void html_begin(FILE *out, const char *title, const char *body_class)
{
    const struct resource *style = resource_find("tools/program/present/report.css");
    fputs(HTML_SIGNATURE
          "<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_element(out, "<title>", title, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n</head>\n<body class=\"%s\">\n", style ? style->text : "",
            body_class);
}

void html_element(FILE *out, const char *opening, const char *text, const char *closing)
{
    if (!*text)
        return;
    fputs(opening, out);
    format_html(out, text);
    fputs(closing, out);
}

/* As an image rather than inline, a picture can neither run a script nor clash with another. */
void html_figure(FILE *out, const char *directory, const char *name, const char *caption)
{
    struct failure why;
    g_autofree char *path = g_strdup_printf("%s/%s.svg", directory, name);
    g_autofree char *svg = file_read(path, NULL, &why);
    if (!svg) {
        html_element(out, "<p class=\"aside\">A plot is missing: ", why.text, "</p>\n");
        return;
    }
    fputs("<figure tabindex=\"0\">", out); /* so that a tap can enlarge it: see report.css */
    html_element(out, "<figcaption>", caption, "</figcaption>");
    html_element(out, "<img alt=\"Plot: ", name, "\"");
    g_autofree char *address = g_uri_escape_string(svg, " ,=/:'()", false);
    fprintf(out, " src=\"data:image/svg+xml,%s\"></figure>\n", address);
}
