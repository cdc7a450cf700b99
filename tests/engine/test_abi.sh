#!/usr/bin/env bash
# A program that was compiled against release 1.0.0 must run with today's shared library. That
# release's header is kept in fixtures/, and all that it declares must still be the same.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

cc=${CC:-cc}
library=$(dirname "$COLLATZBENCH")/engine
! grep -q 'COLLATZBENCH_SANITIZE:BOOL=ON' "$library/../CMakeCache.txt" ||
    skip "a sanitized library links only into sanitized programs"
mkdir released today
cp "$COLLATZBENCH_SOURCE/tests/engine/fixtures/release-1.0.0/hailstone.h.txt" released/hailstone.h
cp "$COLLATZBENCH_SOURCE/engine/hailstone.h" today

# The released header without macros or comments, a declaration or a member to a line.
grep -v '^#include' released/hailstone.h | "$cc" -E -P -x c - | grep -v '^#' | tr '\n' ' ' |
    sed -E 's/([;{])/\1\n/g; s/\}/\n}/g' | sed -E 's/^ +//; s/ +$//; /^$/d' >declarations

# A program that prints each size, offset and constant, and declares each function again.
{
    echo '#include "hailstone.h"'
    echo '#include <stdio.h>'
    awk '/\{$/ { depth++ } /^\}/ { depth-- } !depth && /\);$/' declarations | tee prototypes
    printf '%s\n' '#define SHOW(value) printf("%s %lld\n", #value, (long long)(value));'
    echo 'int main(void) {'
    sed -nE 's/^#define (HAIL_[A-Z_]+) [0-9].*/SHOW(\1)/p' released/hailstone.h
    awk '/\{$/ { is_enum = /enum/; type = /^struct/ ? $2 : ""; count = 0; inside = 1; next }
        /^\}/ {
            inside = 0
            gsub(/[}; ]/, "")
            if (type == "") type = $0
            if (type != "") print "SHOW(sizeof(" type ")) SHOW(_Alignof(" type "))"
            for (i = 0; i < count; i++)
                print "SHOW(offsetof(" type ", " members[i] ")) SHOW(sizeof((" type " *)0)->" members[i] ")"
            next
        }
        inside && is_enum {
            for (; match($0, /HAIL_[A-Z_]+/); $0 = substr($0, RSTART + RLENGTH))
                print "SHOW(" substr($0, RSTART, RLENGTH) ")"
        }
        inside && !is_enum && !/reserved/ { sub(/(\[.*)?;$/, ""); sub(/.*[ *]/, ""); members[count++] = $0 }
    ' declarations
    echo '}'
} >probe.c

describe() {
    "$cc" -std=c11 -Werror "-I$1" probe.c -o probe && ./probe >"$1/interface"
}
describe released
(($(wc -l <released/interface) > 300 && $(wc -l <prototypes) > 30)) || fail "the header was not understood"
describe today
diff released/interface today/interface || fail "the binary interface has changed"

# The comparison can fail.
mkdir moved retyped
sed 's/^    bool create;/    bool first; &/' today/hailstone.h >moved/hailstone.h
describe moved
! cmp -s released/interface moved/interface || fail "a moved member went unnoticed"
sed 's/^int hail_sync(hail_db \*db)/int hail_sync(hail_db *db, int flags)/' today/hailstone.h >retyped/hailstone.h
! describe retyped 2>/dev/null || fail "a changed function went unnoticed"

nm -D --defined-only "$library/libhailstone.so.1" >exported
while read -r name; do
    grep -q " T $name\$" exported || fail "$name is no longer exported"
done < <(grep -v '^typedef' prototypes | grep -oE 'hail_[a-z_]+\(' | tr -d '(' && echo hail_linux_system)
expect_text <(readelf -d "$library/libhailstone.so.1") 'soname: [libhailstone.so.1]'

"$cc" -std=c11 -Ireleased "$COLLATZBENCH_SOURCE/engine/examples/transfer.c" "$library/libhailstone.so.1" -o transfer
LD_LIBRARY_PATH=$library expect_status 0 ./transfer bank.hail ada bo
[[ $(<out) == $'ada -10\nbo 10' ]] || fail "wrong balances: $(<out)"
