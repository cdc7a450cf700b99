# File offset against time: the journal above, the database below.
#
# Blocks 0, 1 and 2 are journal writes, database writes and database reads: seconds, and MiB.
#   label[i], end_s, has_journal

unset title
set multiplot
set label heading at screen 0.5, 1 - 26.0 / height center font ",20"
set xrange [0:end_s]
set yrange [0:*]
set lmargin at screen 100.0 / width
set rmargin at screen 1 - 30.0 / width
set tmargin at screen 1 - 80.0 / height
set key at graph 0, 1 left bottom horizontal samplen 1 font ",13"
dot = 0.25

if (has_journal) {
    set bmargin at screen 0.64
    set format x ""
    set ylabel "journal offset (MiB)"
    plot data index 0 using 1:2 with points linestyle 1 pointtype 7 pointsize dot notitle, \
         keyentry with points linestyle 1 pointtype 7 title label[1]
    unset label
    set format x
    set tmargin at screen 0.57
}

set bmargin at screen (70 + foot_height) / height
set xlabel "time (s)"
set ylabel "database offset (MiB)"
plot for [i = 3:2:-1] data index i - 1 using 1:2 with points linestyle i pointtype 7 \
         pointsize dot notitle, \
     for [i = 2:3] keyentry with points linestyle i pointtype 7 title label[i]
unset multiplot
