# A B+tree, root on top. Each block lies above its children, and is shaded by its fill.
#
# Columns: level, first leaf below it, last, fill in percent, and the block's number or 0.
#   nodes[level + 1]  how many blocks the level has

depth = |nodes|
unset border
unset grid
unset key
unset xtics
set ytics () scale 0
do for [i = 1:depth] {
    role = i == 1 ? "leaves" : i == depth ? "root" : sprintf("level %d", i - 1)
    set ytics add (sprintf("%s: %s", role, compact(nodes[i])) i - 1)
}
set xrange [0:nodes[1]]
set yrange [-0.5:depth - 0.5]
set xlabel "keys, in order"
set cbrange [0:100]
set cblabel "fill" offset 1.5
set format cb "%g%%"
set cbtics 25
set palette defined (0 "#FFFFFF", 50 "#CFE6F5", 100 "#2B8CC9")

# Outlines would hide the boxes of a crowded level.
crowded(level) = nodes[int(level) + 1] > 200
plot data using 2:(crowded($1) ? $1 : NaN):2:3:($1 - 0.42):($1 + 0.42):4 with boxxyerror \
         linecolor palette, \
     data using 2:(crowded($1) ? NaN : $1):2:3:($1 - 0.42):($1 + 0.42):4 with boxxyerror \
         fillstyle solid 1 border rgb ink linewidth 0.6 fillcolor palette, \
     data using (($2 + $3) / 2):1:($5 > 0 ? sprintf("#%d", $5) : "") with labels font ",13"
