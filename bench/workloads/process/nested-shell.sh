#!/bin/sh
# Starting the shell itself, as make does for each line.
# size: 100
i=0
while [ $((i += 1)) -le "$N" ]; do
    "$SHELL" -c 'test -n "$1" && echo "recipe $1"' recipe "$i"
done
