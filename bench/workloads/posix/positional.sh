#!/bin/sh
# Rotating, passing on and joining positional parameters.
# size: 2000
count() { total=$((total + $#)); }
total=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    set -- alpha 'beta gamma' delta -v "file $i" epsilon zeta eta theta iota kappa lambda
    for word; do
        shift
        set -- "$@" "<$word>"
    done
    count "$@"
    joined="$*"
    while [ $# -gt 1 ]; do shift; done
done
echo "$total $joined $1"
