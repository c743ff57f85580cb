#!/bin/sh
# Chains of string and number tests.
# size: 30000
hits=0 i=0 mode=release empty=
while test "$i" -lt "$N"; do
    i=$((i + 1))
    if [ -z "$mode" ] || [ "$mode" = debug ]; then
        hits=0
    elif [ -n "$empty" ] || [ ! "$i" -ge 10 ]; then
        hits=$((hits + 2))
    elif test "x$mode" != xtest && [ "$i" -ne 500 ]; then
        hits=$((hits + 1))
    fi
done
echo "$hits"
