# Lines with 95% intervals, in one panel or in several side by side.
#
# Block i - 1 of the data is line i. Its columns are x, y and the two ends of y's interval.
#   label[i], style[i], shape_every[i]  the line's name, linestyle, and spacing of point shapes
#   note[p], first_line[p], last_line[p]  what panel p shows
#   x_label, x_log, x_low[p], x_high[p]   the x axis; likewise y
#   x_tic[t], x_text[t], x_panel[t]       its tics
#   mark[m], mark_style[m], mark_panel[m] optional moments, drawn as triangles along the top

panels = |note|
marks = 0
if (exists("mark")) { marks = |mark| }
key_height = 24.0 * key_rows

unset title
set xlabel x_label
set ylabel y_label
if (x_log) { set logscale x }
if (y_log) { set logscale y }
set errorbars 1.5 dashtype solid

set multiplot
do for [p = 1:panels] {
    set lmargin at screen (p - 1.0) / panels + 130.0 / width
    set rmargin at screen 1.0 * p / panels - 40.0 / width
    set tmargin at screen 1 - 85.0 / height
    set bmargin at screen (key_height + 92) / height
    set key at screen (p - 0.5) / panels, (key_height + 12) / height center top vertical \
        maxrows key_rows

    unset label
    unset arrow
    if (p == 1) {
        set label heading at screen 0.5 + 45.0 / width, 1 - 26.0 / height center font ",20"
    }
    set label note[p] at screen (p - 0.5) / panels + 45.0 / width, 1 - 58.0 / height center \
        font ",14" textcolor rgb muted
    do for [m = 1:marks] {
        if (mark_panel[m] != p) { continue }
        set label "" at mark[m], graph 1 point pointtype 11 pointsize 0.9 \
            linecolor rgb colour(mark_style[m])
        if (marks <= 30) {
            set arrow from mark[m], graph 0 to mark[m], graph 1 nohead dashtype 3 \
                linecolor rgb colour(mark_style[m]) back
        }
    }

    set xrange [x_low[p]:x_high[p]]
    set yrange [y_low[p]:y_high[p]]
    set xtics ()
    set ytics ()
    do for [t = 1:|x_tic|] { if (x_panel[t] == p) { set xtics add (x_text[t] x_tic[t]) } }
    do for [t = 1:|y_tic|] { if (y_panel[t] == p) { set ytics add (y_text[t] y_tic[t]) } }

    plot for [i = first_line[p]:last_line[p]] data index i - 1 using 1:(valid(3) ? $2 : NaN):3:4 \
             with yerrorbars linecolor rgb colour(style[i]) linewidth 1.5 pointtype -1 notitle, \
         for [i = first_line[p]:last_line[p]] data index i - 1 using 1:2 with linespoints \
             linestyle style[i] pointinterval shape_every[i] title label[i]
}
unset multiplot
