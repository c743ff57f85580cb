#!/bin/sh
# Trial division: nested loops with break and continue.
# size: 12000
count=0 i=0
while [ "$i" -lt "$N" ]; do
    i=$((i + 1))
    n=$((i % 3000 + 2)) d=2
    while [ $((d * d)) -le "$n" ]; do
        [ $((n % d)) -eq 0 ] && continue 2
        d=$((d + 1))
    done
    count=$((count + 1))
done
echo "$count"
