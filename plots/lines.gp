# Lines with 95% intervals, in one panel or in several side by side.
#
# Block i - 1 of the data is line i. Its columns are x, y and the two ends of y's interval.
#   label[i], style[i], shape_every[i]  the line's name, linestyle, and spacing of point shapes
#   note[p], first_line[p], last_line[p]  what panel p shows
#   x_label, x_log, x_low[p], x_high[p]   the x axis; likewise y
#   x_tic[t], x_text[t], x_panel[t]       its tics
#   band_from[b], band_to[b], band_style[b], band_name[b], band_lane[b], lane_height
#                                         optional stretches of panel 1, in lanes along its top
#   rule_x[r], rule_name[r], rule_top[r], rule_style[r]
#                                         optional vertical lines on panel 1's logarithmic x axis;
#                                         style 0 is grey
# The last block holds `marks` moments of panel 1, drawn as triangles along its top: x and linestyle.

panels = |note|
bands = 0
if (exists("band_from")) { bands = |band_from| }
rules = 0
if (exists("rule_x")) { rules = |rule_x| }
mark_colour(i) = marks ? colour(i) : 0
key_height = 24.0 * key_rows + foot_height

unset title
set xlabel x_label
set ylabel y_label
if (x_log) { set logscale x }
if (y_log) { set logscale y }
set y2range [0:1]
set errorbars 1.5 dashtype solid

set multiplot
do for [p = 1:panels] {
    set lmargin at screen (p - 1.0) / panels + 130.0 / width
    set rmargin at screen 1.0 * p / panels - 40.0 / width
    set tmargin at screen 1 - 85.0 / height
    set bmargin at screen (key_height + 92) / height
    set key at screen (p - 0.5) / panels, (key_height + 12) / height center top vertical \
        maxrows key_rows

    if (p == 1) {
        set label heading at screen 0.5 + 45.0 / width, 1 - 26.0 / height center font ",20"
    }
    set label note[p] at screen (p - 0.5) / panels + 45.0 / width, 1 - 58.0 / height center \
        font ",14" textcolor rgb muted
    do for [b = 1:(p == 1 ? bands : 0)] {
        top = 1 - band_lane[b] * lane_height
        set object rectangle from band_from[b], graph top to band_to[b], graph top - lane_height \
            fillcolor rgb colour(band_style[b]) fillstyle transparent solid 0.3 border rgb "white"
        set label band_name[b] at (band_from[b] + band_to[b]) / 2.0, graph top - lane_height / 2 \
            center front font ",12" textcolor rgb ink
    }
    do for [r = 1:(p == 1 ? rules : 0)] {
        shade = rule_style[r] ? colour(rule_style[r]) : muted
        set arrow from rule_x[r], graph 0 to rule_x[r], graph rule_top[r] nohead dashtype 2 \
            linecolor rgb shade
        if (log(rule_x[r] / x_low[1]) > 0.5 * log(x_high[1] / x_low[1])) {
            set label rule_name[r] at rule_x[r], graph rule_top[r] - 0.025 right offset -0.5, 0 \
                font ",13" textcolor rgb shade
        } else {
            set label rule_name[r] at rule_x[r], graph rule_top[r] - 0.025 left offset 0.5, 0 \
                font ",13" textcolor rgb shade
        }
    }

    set xrange [x_low[p]:x_high[p]]
    set yrange [y_low[p]:y_high[p]]
    set xtics ()
    set ytics ()
    do for [t = 1:|x_tic|] { if (x_panel[t] == p) { set xtics add (x_text[t] x_tic[t]) } }
    do for [t = 1:|y_tic|] { if (y_panel[t] == p) { set ytics add (y_text[t] y_tic[t]) } }

    plot data index |label| using 1:(p == 1 && marks <= 30 ? 1 : NaN):(mark_colour($2)) axes x1y2 \
             with impulses dashtype 3 linecolor rgb variable notitle, \
         data index |label| using 1:(p == 1 ? 1 : NaN):(mark_colour($2)) axes x1y2 \
             with points pointtype 11 pointsize 0.9 linecolor rgb variable notitle, \
         for [i = first_line[p]:last_line[p]] data index i - 1 using 1:(valid(3) ? $2 : NaN):3:4 \
             with yerrorbars linecolor rgb colour(style[i]) linewidth 1.5 pointtype -1 notitle, \
         for [i = first_line[p]:last_line[p]] data index i - 1 using 1:2 with linespoints \
             linestyle style[i] pointinterval shape_every[i] title label[i]
    unset label
    unset object
    unset arrow
}
unset multiplot
