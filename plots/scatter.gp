# Named points with 95% intervals, in one panel or in several side by side.
#
# Block p - 1 of the data is panel p. Its columns are x, y, the two ends of x's interval, those of
# y's, and the colour's number.
#   note[p], diagonal[p]                 what panel p shows; whether it has the line x = y
#   x_label[p], x_low[p], x_high[p]      its x axis; likewise y
#   tic[t], tic_text[t], tic_panel[t], tic_of_y[t]
#   words[n], text_panel[n], text_x[n], text_y[n], text_on_left[n], point_x[n], point_y[n]
#                                        a name, its place as a share of the graph, and its point

panels = |note|
unset title
unset key
set errorbars 0

set multiplot
do for [p = 1:panels] {
    set lmargin at screen (p - 1.0) / panels + 115.0 / width
    set rmargin at screen 1.0 * p / panels - 35.0 / width
    set tmargin at screen 1 - 85.0 / height
    set bmargin at screen (foot_height + 80) / height
    set xrange [x_low[p]:x_high[p]]
    set yrange [y_low[p]:y_high[p]]

    if (p == 1) { set label heading at screen 0.5, 1 - 26.0 / height center font ",20" }
    set label note[p] at graph 0.5, screen 1 - 58.0 / height center font ",14" textcolor rgb muted
    set label x_label[p] at graph 0.5, screen (foot_height + 22) / height center
    set label y_label[p] at screen (p - 1.0) / panels + 20.0 / width, graph 0.5 center rotate by 90

    # The tics' texts are labels, which gnuplot does not read as formats.
    set xtics ()
    set ytics ()
    do for [t = 1:|tic|] {
        if (tic_panel[t] != p) { continue }
        if (tic_of_y[t]) {
            set ytics add ("" tic[t])
            set label tic_text[t] at graph 0, first tic[t] right offset -0.9, 0 font ",14"
        } else {
            set xtics add ("" tic[t])
            set label tic_text[t] at first tic[t], graph 0 center offset 0, -1 font ",14"
        }
    }
    if (diagonal[p]) {
        set arrow from 0, 0 to x_high[p], x_high[p] nohead dashtype 2 linecolor rgb faint
    }
    do for [n = 1:|words|] {
        if (text_panel[n] != p) { continue }
        set arrow from point_x[n], point_y[n] to graph text_x[n], graph text_y[n] nohead \
            linecolor rgb faint
        if (text_on_left[n]) {
            set label words[n] at graph text_x[n], text_y[n] right offset -0.2, 0 front font ",13"
        } else {
            set label words[n] at graph text_x[n], text_y[n] left offset 0.2, 0 front font ",13"
        }
    }

    plot data index p - 1 using 1:2:3:4:5:6:(colour($7)) with xyerrorbars pointtype 7 \
             pointsize 0.9 linewidth 1.2 linecolor rgb variable
    unset label
    unset arrow
}
unset multiplot
