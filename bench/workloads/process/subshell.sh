#!/bin/sh
# Subshells that change their own state.
# size: 3000
level=outer i=0
while [ $((i += 1)) -le "$N" ]; do
    (
        level=inner
        cd / || exit
        [ $((i % 500)) -ne 0 ] || echo "$level $PWD $i"
    )
done
echo "$level"
