#!/bin/sh
# Summing a log, read by fields from a file.
# size: 25
bytes=0 errors=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    while read -r address verb page code size agent; do
        bytes=$((bytes + size))
        [ "$code" -ge 400 ] && errors=$((errors + 1))
    done <access.log
done
echo "$bytes $errors"
