#!/bin/bash
# Paper exercises: each student has their own, and the key can be worked out from the sheet alone.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

sheet() {
    expect_status 0 "$COLLATZBENCH" exercises "$@"
    tail -n +2 "$scratch/out"
}

[[ $(sheet ada) == "$(sheet ada)" ]] || fail "the same student got another sheet"
[[ $(sheet ada) != "$(sheet bo)" ]] || fail "two students got one sheet"
[[ $(sheet ada) != "$(sheet ada --seed 2)" ]] || fail "another seed gave the same sheet"

# Recovery as a student does it: put back each block's first image since the epoch, and redo.
solve() {
    awk '/header names the epoch/ { epoch = $8 + 0 }
        $1 == "block" { number = $2 + 0; $1 = $2 = ""; block[number] = $0 }
        $1 ~ /^[0-9]+$/ && $1 > epoch {
            if ($2 == "image" && !undone[number = $5 + 0]++) { $1 = $2 = $3 = $4 = $5 = ""; block[number] = $0 }
            else if ($2 == "put" || $2 == "delete") redo[++redone] = $3
        }
        function gather(number,    words, count, i, pair) {
            count = split(block[number], words)
            for (i = 1; i <= count; i++)
                if (words[i] == "block") gather(words[i + 1] + 0)
                else if (split(words[i], pair, "=") == 2) value[pair[1]] = pair[2]
        }
        END {
            gather(1)
            for (i = 1; i <= redone; i++)
                if (split(redo[i], pair, "=") == 2) value[pair[1]] = pair[2]; else delete value[pair[1]]
            printf "b) %d c)", redone
            for (i = 97; i <= 122; i++)
                if ((key = sprintf("%c", i)) in value) printf " %s=%s", key, value[key]
        }'
}

for student in {1..10}; do
    worked_out=$(sheet "student $student" --count 1 | solve)
    key=$(sheet "student $student" --count 1 --key | grep -E '^ +[bc]\)' | xargs)
    [[ $worked_out == "$key" ]] || fail "student $student: the sheet gives '$worked_out', the key '$key'"
done
expect_status 2 "$COLLATZBENCH" exercises
