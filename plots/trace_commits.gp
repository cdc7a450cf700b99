# A few commits, with a lane for each thread.
#
# Block i - 1 is the series label[i], which is "" if it has no bar: lane, start and end in ms.
# Series 4 is the journal's syncs and series 6 the waits of durable commits.
#   lane[n], origin_s

array shade[6] = [colour(1), colour(2), colour(3), colour(6), colour(4), 0xCCCCCC]
stats data using 3 nooutput
span = STATS_max
# Even the briefest call gets a visible bar.
end(from, to) = to - from < span / 400 ? from + span / 400 : to
# A miss writes one block and reads another in the same instant, so each gets half of the lane.
top(n, i) = i == 3 ? n : n - 0.26
bottom(n, i) = i == 2 ? n : n + 0.26

set xrange [-span / 50:span * 1.01]
set yrange [|lane| + 0.6:0.4]
set xlabel sprintf("milliseconds, from %.3f s into the run", origin_s)
set ytics ()
do for [n = 1:|lane|] { set ytics add (lane[n] n) }
unset grid
set bmargin at screen (140 + foot_height) / height
set key at screen 0.5, (54 + foot_height) / height center top horizontal \
    font ",13" samplen 1.5

# The dotted lines are the moments at which the journal became durable.
plot data index 3 using 3:(0.4):(0):(|lane| + 0.2) with vectors nohead dashtype 3 \
         linecolor rgb muted notitle, \
     data index 5 using 2:1:2:3:($1 - 0.38):($1 + 0.38) with boxxyerror \
         fillstyle solid 1 border rgb "white" linecolor rgb shade[6] title label[6], \
     for [i = 1:5] data index i - 1 using 2:1:2:(end($2, $3)):(top($1, i)):(bottom($1, i)) \
         with boxxyerror linecolor rgb shade[i] title label[i]
