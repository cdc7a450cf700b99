#!/bin/bash
# The operator's tools, as an operator uses them. Also runs under the sanitizers.
# shellcheck disable=SC2317 # wait_until calls the functions that seem unreachable
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

db() { "$COLLATZBENCH" db "$@"; }

expect_value() {
    expect_status 0 db get "${@:2}"
    [[ $(<out) == "$1" ]] || fail "get ${*:2} gave '$(<out)', not '$1'"
}

test_help() {
    local name
    for name in put get delete integ recover journal backup extract load reorg tree block; do
        expect_status 0 db "$name" --help
        expect_text out "db $name"
        expect_status 2 db "$name"
    done
}

test_keys() {
    local odd=$'a b:c,d\'e"f\n$(x).hail'
    expect_status 0 db put "$odd" apples 12
    expect_status 0 db put "$odd" -- -key -5
    expect_status 0 db put "$odd" empty ''
    expect_value 12 "$odd" apples
    expect_value -5 "$odd" -- -key
    expect_value '' "$odd" empty
    expect_status 0 db delete "$odd" apples
    expect_status 1 db get "$odd" apples
    expect_text err 'no such key'
    expect_status 1 db delete "$odd" apples

    expect_status 0 db put "$odd" --numbers 1,027 20722398914405051728
    expect_value 20722398914405051728 "$odd" --numbers 1027
    expect_status 0 db get "$odd" 'eins zero deux सात'
    expect_status 1 db get "$odd" 1027
    expect_text err --numbers

    # The limits are those of the database, not of the default --block-size.
    local long
    long=$(printf '%01024d' 0)
    expect_status 0 db put wide.hail "$long" first --block-size 8k
    expect_status 0 db put wide.hail "$long" second
    expect_value second wide.hail "$long"
    expect_status 0 db tree wide.hail
    expect_text out 'block 1: 1 key,'
}

test_mistakes_touch_nothing() {
    expect_status 2 db put none.hail --numbers twelve 1
    expect_status 2 db put none.hail '' 1
    expect_status 1 db put none.hail "$(printf '%0513d' 0)" 1
    expect_text err 'the key has 513 bytes'
    expect_status 1 db put none.hail "$(printf '%0513d' 0)" value
    expect_text err 'the key has 513 bytes'
    expect_status 1 db put none.hail key 1 --journal-fs nowhere
    expect_text err 'no directory nowhere'
    expect_status 1 db put '' key 1
    expect_text err 'name is empty'
    expect_status 1 db get none.hail key
    expect_status 1 db delete none.hail key
    expect_status 1 db load none.hail <<<$'"a" = "1"\n\n"b" = oops'
    expect_text err 'line 3'
    expect_status 1 db load none.hail <<<"\"$(printf '%0513d' 0)\" = 1"
    expect_text err 'line 1: the key has 513 bytes'
    expect_status 1 db load none.hail /dev/null
    expect_text err "is empty"
    [[ ! -e none.hail ]] || fail "a refused command made a database"

    echo 'my notes' >notes.txt
    expect_status 1 db put notes.txt key value
    expect_status 0 db put some.hail key value
    expect_status 1 db extract some.hail notes.txt
    expect_status 1 db backup some.hail notes.txt
    [[ $(<notes.txt) == 'my notes' ]] || fail "a file that was in the way was changed"
    db extract some.hail >/dev/full 2>err && fail "a full disk went unnoticed"
    expect_text err 'cannot write'
}

test_extract_and_load() {
    local byte
    for byte in {0..255}; do
        printf '"k\\x%02x" = "\\x%02x\\x00"\n' "$byte" "$byte"
    done >bytes.txt
    expect_status 0 db load bytes.hail bytes.txt
    expect_text out 'Loaded 256 records'
    [[ $(db get bytes.hail $'k\xfe' | od -An -tx1) == ' fe 00 0a' ]] || fail "wrong bytes"
    expect_status 0 db extract bytes.hail first.txt

    { printf '\xef\xbb\xbf'; sed 's/$/\r\n\r/' first.txt; } | db load windows.hail >/dev/null
    db extract windows.hail | cmp - first.txt
    head -n 100 first.txt | expect_status 1 db load short.hail
    expect_text err 'cut short'
}

test_a_kept_run() {
    expect_status 0 "$COLLATZBENCH" --range 1:5000 --workers 2 --keep --journal-keep --no-plot \
        --fs . --out result
    local kept
    kept=$(dirname "$(find . -name store.hail)")
    expect_value 111 "$kept" --numbers 27
    expect_status 0 db journal "$kept" --numbers
    expect_text out 'put 27 = 111'
    expect_text out '  put '
    expect_status 0 db extract "$kept" memo.txt --numbers
    expect_text memo.txt '871 = 178'
    expect_status 0 db load memo.hail memo.txt
    cmp <(db extract "$kept") <(db extract memo.hail)

    expect_status 0 db integ memo.hail
    expect_text out "keys    $(grep -c ' = ' memo.txt | sed 's/...$/,&/')"
    expect_status 0 db tree memo.hail --out pictures
    expect_text out '└─ block'
    expect_text pictures/tree.svg 'leaves'
    expect_status 0 db block memo.hail
    expect_text out 'the root, is an inner node'
    expect_status 1 db block memo.hail 1M

    # Emptied values leave the leaves sparse.
    sed 's/ = .*/ = ""/' memo.txt | db load memo.hail >/dev/null
    db extract memo.hail >before.txt
    expect_status 0 db reorg memo.hail
    grep -q 'freed [1-9]' out || fail "reorg freed nothing: $(<out)"
    db extract memo.hail | cmp - before.txt

    local offset
    offset=$(db block memo.hail | awk '/file offset/ { print $3 }')
    printf 'damage' | dd of=memo.hail bs=1 seek=$((offset + 40)) conv=notrunc status=none
    expect_status 1 db integ memo.hail
    expect_text err 'block 1'
}

test_roll_forward() {
    db put shop.hail day monday --journal-keep
    expect_status 0 db backup shop.hail backup.hail --journal-keep
    local day position time
    for day in tuesday wednesday thursday; do
        db put shop.hail day "$day" --journal-keep
    done
    position=$(db journal shop.hail | awk '/tuesday/ { print $1 }')
    time=$(db journal shop.hail | awk '/wednesday/ { print $2 }')
    rm shop.hail

    expect_value monday backup.hail day
    expect_status 0 db recover backup.hail --from shop.hail --until-position "$position"
    expect_value tuesday backup.hail day
    expect_status 0 db recover backup.hail --from shop.hail --until-time "$time"
    expect_value wednesday backup.hail day
    expect_status 0 db recover backup.hail --from shop.hail
    expect_value thursday backup.hail day
    expect_status 2 db recover backup.hail --until-position 5

    db backup backup.hail unkept.hail >/dev/null
    db put backup.hail day friday
    expect_status 1 db recover unkept.hail --from backup.hail
    expect_text err --journal-keep
}

test_roll_forward_says_what_it_cannot_do() {
    db put shop.hail day monday --journal-keep
    local before_delete newest
    before_delete=$(db journal shop.hail | awk '/monday/ { print $2 }')
    db delete shop.hail day --journal-keep
    expect_status 0 db backup shop.hail backup.hail --journal-keep
    ! grep -q 'rolled forward' out || fail "a needless warning: $(<out)"
    expect_status 1 db recover backup.hail --from shop.hail --until-time "$before_delete"
    expect_text err 'later than the time asked for'

    db put shop.hail day tuesday --journal-keep
    db put shop.hail day wednesday --journal-keep
    newest=$(find . -name 'shop.hail.*.journal' | sort | tail -n 1)
    mv "$newest" elsewhere
    expect_status 1 db recover backup.hail --from shop.hail
    expect_text err 'only to position'
    expect_value tuesday backup.hail day
    mv elsewhere "$newest"
    expect_status 0 db recover backup.hail --from shop.hail
    expect_text out 'reached the time'
    expect_value wednesday backup.hail day

    db put plain.hail day monday
    expect_status 0 db backup plain.hail plain.backup
    expect_text out --journal-keep
}

test_an_extract_is_private_and_whole_or_absent() {
    seq 1 3000 | sed 's/.*/& = &/' | db load secret.hail >/dev/null
    chmod 600 secret.hail
    (umask 022 && db extract secret.hail secret.txt)
    [[ $(stat -c %a secret.txt) == 600 ]] || fail "the extract has mode $(stat -c %a secret.txt)"
    mkdir small
    (trap '' XFSZ && ulimit -f 8 && expect_status 1 db extract secret.hail small/cut.txt)
    expect_text "$scratch/err" 'cannot write small/cut.txt'
    expect_empty small
}

test_recover_after_a_kill() {
    "$COLLATZBENCH" --range 1:40M --time-limit 30 --workers 1 --keep --no-plot --fs . --out result &>/dev/null &
    local run=$! kept
    has_journaled() {
        kept=$(find . -name store.hail)
        db journal "$kept" --summary 2>/dev/null | grep -E '^ *put +[0-9]+,' >/dev/null
    }
    wait_until has_journaled
    kill -KILL "$run"
    wait "$run" 2>/dev/null || true
    has_recovered() { db recover "$kept" >out 2>err && ! grep -q Nothing out; }
    wait_until has_recovered
    expect_text out 'transactions redone'
    expect_value 111 "$kept" --numbers 27
    expect_status 0 db recover "$kept"
    expect_text out 'Nothing to recover'
}

for test in $(compgen -A function test_); do
    mkdir "$test"
    (scratch=$scratch/$test && cd "$scratch" && "$test")
done
