#!/usr/bin/env bash
# Globals go from the installed GT.M through our database and back, and come out the same.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

gtm_dist=$(find /usr/lib/*/fis-gtm -maxdepth 2 -name mupip -printf '%h\n' 2>/dev/null | sort | tail -n 1) || true
[[ $gtm_dist ]] || skip "GT.M is not installed"
export gtm_dist gtmroutines=". $gtm_dist/libgtmutil.so $gtm_dist" gtmgbldir=g.gld gtm_tmp=$scratch
db() { "$COLLATZBENCH" db "$@"; }
mupip() { "$gtm_dist/mupip" "$@" >log 2>&1 || fail "mupip $*: $(head -c 2000 log)"; }

fresh_gtm() {
    rm -f g.gld g.dat
    printf '%s\n' 'change -segment DEFAULT -file_name=g.dat' \
        'change -region DEFAULT -key_size=1019 -record_size=1048576 -null_subscripts=always' exit |
        "$gtm_dist/mumps" -run GDE >log 2>&1 || fail "GDE: $(cat log)"
    mupip create
}

same_records() { cmp <(tail -n +3 "$1") <(tail -n +3 "$2") || fail "$1 and $2 differ"; }

# A seeded generator, since M's own has no seed.
cat >fill.m <<'END'
fill	new i,s set seed=1
	for i=1:1:3000 set ^G($$sub,$$sub)=$$text($$below(30))
	set ^%z=1,^G="top",^g("пять")="ஒன்பது",$piece(s,$char(1),700)="",^Ones=s
	set ^Long(1)=$$text(1025),^Long(2)=$$text(70000),$piece(^Long(3),"x",1048577)=""
	for i=1:1:300 set ^Plain($$sub)="line "_i
	quit
below(n)	set seed=seed*48271#2147483647 quit seed#n
text(n)	new i,t set t=""
	for i=1:1:n set t=t_$char($select($$below(3):32+$$below(95),1:$$below(256)))
	quit t
sub()	new kind set kind=$$below(6)
	quit:kind=0 $$below(20)-10
	quit:kind=1 $$below(2000000)-1000000/(10**$$below(9))
	quit:kind=2 +($$below(999999999)_$$below(999999999)_"E"_($$below(80)-55))*($$below(2)*2-1)
	quit:kind=3 $extract("-0.",1,$$below(4))_$$below(100)_$extract("0E.",1,$$below(4))
	quit:kind=4 $$below(999999999)_$$below(999999999)_$$below(999)
	quit $$text($$below(6))
END
fresh_gtm
"$gtm_dist/mumps" -run fill || fail "the routine failed"
mupip extract -format=zwr theirs.zwr
(($(wc -l <theirs.zwr) > 2500)) || fail "GT.M made too few nodes"

{ head -n 2 theirs.zwr && tail -n +3 theirs.zwr | LC_ALL=C sort -r; } >shuffled.zwr
db load site.hail shuffled.zwr >/dev/null
db extract site.hail ours.zwr --format zwr
same_records theirs.zwr ours.zwr

mupip extract -format=go -select=Plain plain.go
mupip extract -format=zwr -select=Plain plain.zwr
db load plain.hail plain.go >/dev/null
same_records plain.zwr <(db extract plain.hail --format zwr)

mupip extract -format=binary -select=Plain -freeze theirs.bin
expect_status 1 db load none.hail theirs.bin
expect_text err 'a binary extract of GT.M'

fresh_gtm
mupip load ours.zwr
mupip extract -format=zwr back.zwr
same_records theirs.zwr back.zwr

# The same database in UTF-8 mode, which needs ICU.
icu=$(find /usr/lib -name 'libicuio.so.*.*' | sed -n '1s/.*\.so\.//p')
[[ $icu && -d $gtm_dist/utf8 ]] || exit 0
db extract site.hail ours-utf8.zwr --format zwr-utf8
in_utf8() { LC_ALL=C.UTF-8 gtm_chset=UTF-8 gtm_badchar=0 gtm_icu_version=$icu mupip "$@"; }
fresh_gtm
in_utf8 load ours-utf8.zwr
in_utf8 extract -format=zwr theirs-utf8.zwr
db load utf8.hail theirs-utf8.zwr >/dev/null
same_records theirs.zwr <(db extract utf8.hail --format zwr)
