#!/bin/sh
# A formatted report on standard output.
# size: 40000
i=0
while [ $((i += 1)) -le "$N" ]; do
    printf '%6d %-12s %04x %s\n' "$i" "item-$i" $((i % 65536)) 'in stock'
done
