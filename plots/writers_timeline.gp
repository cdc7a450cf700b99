# The writers' timeline: a bar for each file, cut into its steps.
#
# Each line of the data is one step of one file: from and to in seconds, its top and bottom, and
# the step's number. Heights are pixels from the top, down to `bottom`.
#   case_name[c], case_y[c]                        the heading of each case
#   target_name[t], target_total[t], target_y[t]   the words left and right of a target's files
#   target_end[t], longest                         when they ended; when the slowest case did
#   step_name[s], names_width                      the legend; the pixels for the targets' names

# Writing and syncing take the time, so they get the two strongest colours.
array step_colour[4] = [colour(3), colour(1), colour(5), colour(7)]

unset title
unset key
unset ytics
set border 1
set grid noytics
set xlabel "seconds since the start"
set xrange [0:longest]
set yrange [bottom:0]
set lmargin at screen (names_width + 45.0) / width
set rmargin at screen 1 - 190.0 / width
set tmargin at screen 1 - 95.0 / height
set bmargin at screen (80 + foot_height) / height

set label heading at screen 0.5, 1 - 26.0 / height center font ",20"
do for [s = 1:|step_name|] {
    set label step_name[s] at screen 0.5 + (s - 2.8) * 110 / width, 1 - 68.0 / height left \
        offset 1, 0 point pointtype 5 pointsize 1.6 linecolor rgb step_colour[s]
}
do for [c = 1:|case_name|] {
    set label case_name[c] at screen 20.0 / width, first case_y[c] left \
        font bold . ",14" textcolor rgb ink
}
do for [t = 1:|target_name|] {
    set label target_name[t] at 0, target_y[t] right offset -1, 0 font ",14" textcolor rgb ink
    set label target_total[t] at target_end[t], target_y[t] left offset 0.7, 0 font ",14" \
        textcolor rgb ink
}

plot data using 1:3:1:2:3:4:(step_colour[int($5)]) with boxxyerror linecolor rgb variable
