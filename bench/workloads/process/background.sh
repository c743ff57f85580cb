#!/bin/sh
# Batches of background jobs.
# size: 50
failed=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    /bin/true &
    /bin/true &
    { : "$i"; } &
    /bin/false &
    wait $! || failed=$((failed + 1))
    wait
done
echo "$failed"
