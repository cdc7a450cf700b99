# The style that all plots share.

set datafile separator whitespace

# The Okabe-Ito colours, which colour-blind readers can tell apart. Point shapes differ too, for
# print, and dashes take over when the colours run out. Series i, from 1, is `linestyle i`,
# and its thin companion `linestyle 128 + i`.
array palette[7] = [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x333333]
array shapes[6] = [7, 5, 9, 13, 11, 15]
colour(i) = palette[(int(i) - 1) % 7 + 1]
do for [i = 1:128] {
    dashes = (i - 1) / 7 % 5 + 1
    set style line i linecolor rgb colour(i) linewidth 2.5 dashtype dashes \
        pointtype shapes[(i - 1) % 6 + 1] pointsize 0.9
    set style line 128 + i linecolor rgb colour(i) linewidth 1 dashtype dashes \
        pointtype shapes[(i - 1) % 6 + 1] - 1 pointsize 0.6
}
ink = 0x333333
muted = 0x666666
faint = 0x999999

# A number for an axis or a label: 2500000 is "2.5M".
compact(x) = abs(x) >= 1e9 ? sprintf("%.3gG", x / 1e9) : \
             abs(x) >= 1e6 ? sprintf("%.3gM", x / 1e6) : \
             abs(x) >= 1e3 ? sprintf("%.3gk", x / 1e3) : sprintf("%.3g", x)

set border 3 linecolor rgb faint
set tics nomirror out scale 0.6 textcolor rgb ink
set grid xtics ytics linecolor rgb 0xE2E2E2 linetype 1 linewidth 1 back
set key below Left reverse samplen 2.5 spacing 1.15 textcolor rgb ink
unset pointintervalbox  # or gnuplot 6 blanks out the middle of each error bar
set style fill solid 1 noborder
# The foot shrinks if it is long.
if (foot_height) {
    set label foot at screen 0.5, 15.0 / height center textcolor rgb 0xA04000 \
        font sprintf(",%d", strlen(foot) * 8 < width ? 13 : 9)
}
if (exists("heading")) { set title heading font ",20" }
