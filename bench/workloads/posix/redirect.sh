#!/bin/sh
# Opening, duplicating and closing descriptors around builtins.
# size: 10000
warn() { echo "warning: $*" >&2; }
: >journal
exec 3>>journal
i=0
while [ $((i += 1)) -le "$N" ]; do
    echo "step $i" >>journal
    warn "step $i" 2>/dev/null
    { echo detail; } >&3 2>&1
    read -r first <journal
done
exec 3>&-
echo "$first"
cksum <journal
