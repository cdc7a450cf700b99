# Draws the rest of the script twice, as name.png and as name.svg, `width` by `height` in size.
# collatzbench sets `picture` to another name, and renames the files once they are whole.
# The PNG has twice the pixels, to stay sharp on a slide.
# With `noenhanced`, the characters _ ^ @ & { } in a label are drawn rather than obeyed.

set encoding utf8
if (!exists("picture")) { picture = name }
if (!exists("drawing_png")) {
    drawing_png = 1
    load name . ".gp"
    reset
    drawing_png = 0
}
if (drawing_png) {
    set terminal pngcairo noenhanced size 2 * width, 2 * height font "DejaVu Sans,15" \
        fontscale 1.5 linewidth 2 pointscale 2 background "white"
    set output picture . ".png"
    bold = "DejaVu Sans:Bold"
} else {
    # A browser without the named font would fall back on one with serifs, so name none.
    set terminal svg noenhanced size width, height font "sans-serif,15" background "white"
    set output picture . ".svg"
    bold = "sans-serif Bold"
}
