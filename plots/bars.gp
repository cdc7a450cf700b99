# Horizontal bars that carry their own values, under headings, in one panel or in two.
#
# Block p - 1 of the data is panel p. Each line is a bar or a piece of a stacked one: its row, its
# two ends, the two ends of its 95% interval, and its colour's number. The full length is 1,
# and an interval that goes beyond it ends in an arrowhead.
#   note[p], names_width[p]                     what panel p shows; the pixels for its rows' names
#   words[t], text_row[t], text_x[t], text_panel[t], text_kind[t]
#                                               words: a "heading", a row's "name" or a "value"
#   rows, values_width, legend[c]               the rows; the pixels for values; optional colour names
#   colours                                     how many colours the bars ask for

panels = |note|
legends = 0
if (exists("legend")) { legends = |legend| }

# A colour never stands for two things: with too few, the panels alone are told apart.
shade(c, p) = colours <= |palette| ? colour(c) : p == 1 ? colour(1) : faint
set style arrow 1 heads size screen 5.0 / width, 90 fixed linecolor rgb "black" linewidth 1.5
set style arrow 2 head filled size screen 10.0 / width, 25 fixed linecolor rgb "black" linewidth 1.5

unset title
unset border
unset tics
unset grid
unset key
set xrange [0:1]
set yrange [rows - 0.5:-0.5]

set multiplot
do for [p = 1:panels] {
    left = (p - 1.0) / panels
    set lmargin at screen left + (names_width[p] + 30.0) / width
    set rmargin at screen left + 1.0 / panels - 1.0 * values_width / width
    set tmargin at screen 1 - 80.0 / height
    set bmargin at screen ((legends ? 55 : 20) + foot_height) / height

    if (p == 1) { set label heading at screen 0.5, 1 - 26.0 / height center font ",20" }
    set label note[p] at screen left + 0.5 / panels, 1 - 58.0 / height center font ",14" \
        textcolor rgb muted
    do for [t = 1:|words|] {
        if (text_panel[t] != p) { continue }
        if (text_kind[t] eq "heading") {
            set label words[t] at screen left + 20.0 / width, first text_row[t] + 0.1 left \
                font bold . ",15" textcolor rgb ink
        }
        if (text_kind[t] eq "name") {
            set label words[t] at 0, text_row[t] right offset -1, 0 textcolor rgb ink
        }
        if (text_kind[t] eq "value") {
            set label words[t] at text_x[t], text_row[t] left offset 0.7, 0 font ",14" \
                textcolor rgb ink
        }
    }
    do for [c = 1:legends] {
        set label legend[c] at screen 0.5 + (c - 0.8 - legends / 2.0) * 110 / width, \
            (25 + foot_height) / height left offset 1, 0 \
            point pointtype 5 pointsize 1.6 linecolor rgb colour(c)
    }

    plot data index p - 1 using 2:1:2:3:($1 - 0.36):($1 + 0.36):(shade($6, p)) with boxxyerror \
             linecolor rgb variable, \
         data index p - 1 using 4:($5 <= 1 ? $1 : NaN):($5 - $4):(0) with vectors arrowstyle 1, \
         data index p - 1 using 4:($5 > 1 ? $1 : NaN):(0.9999 - $4):(0) with vectors arrowstyle 2
    unset label
}
unset multiplot
