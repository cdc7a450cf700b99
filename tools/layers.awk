# Usage, from the project's root: awk -f tools/layers.awk FILE...
# Refuses an include that points upwards. A folder's .layers file lists its entries, the lowest
# first. A source may include from its own entry and from those listed before it. The project's
# own .layers does the same for engine/, workloads/ and the rest. A * stands for all unlisted entries.

# The line of folder/.layers that names the entry: 0 if none does, -1 if there is no such file.
function height(folder, entry,    list, line, count, status, names, i) {
    list = folder ".layers"
    if (!(list in is_layered)) {
        while ((status = getline line <list) > 0) {
            sub(/#.*/, "", line)
            count++
            for (i = split(line, names); i > 0; i--) {
                sub(/\/$/, "", names[i])
                heights[list, names[i]] = count
            }
        }
        is_layered[list] = status == 0
    }
    if (!((list, entry) in heights))
        entry = "*"
    return is_layered[list] ? heights[list, entry] + 0 : -1
}

function refuse(reason) {
    print FILENAME ":" FNR ": " reason >"/dev/stderr"
    failed = 1
}

/^[ \t]*#[ \t]*include[ \t]*"/ {
    split($0, quoted, "\"")
    if (quoted[2] ~ /(^|\/)\.\.\//)
        refuse("name " quoted[2] " from the project's root")
    if (quoted[2] !~ /^[^.].*\//)
        next

    # The order is decided in the folder where the two paths part.
    split(FILENAME, user, "/")
    parts = split(quoted[2], used, "/")
    folder = ""
    for (part = 1; part < parts && user[part] == used[part]; part++)
        folder = folder used[part] "/"
    from = height(folder, user[part])
    to = height(folder, used[part])
    if (from == 0 || to == 0)
        refuse(folder ".layers does not list " (from == 0 ? user[part] : used[part]))
    else if (to > from)
        refuse(quoted[2] " is in a layer above " folder user[part] "; see " folder ".layers")
}

END { exit failed }
