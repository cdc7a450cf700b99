# The pool over time. Columns: seconds, hit rate and dirty share in percent, and 1 if an epoch
# ended since the line before.

set xrange [0:*]
set yrange [0:102]
set xlabel "time (s)"
set format y "%g%%"
set bmargin at screen (116 + foot_height) / height
set key at screen 0.5, (32 + foot_height) / height center top horizontal

plot data using 1:($4 > 0 ? 102 : NaN) with impulses dashtype 2 linecolor rgb muted \
         title "an epoch ended", \
     data using 1:2 with linespoints linestyle 1 pointsize 0.3 title "hit rate", \
     data using 1:3 with linespoints linestyle 2 pointsize 0.3 title "dirty share"
