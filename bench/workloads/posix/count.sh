#!/bin/sh
# The plainest counting loop.
# size: 200000
i=0
while [ "$i" -lt "$N" ]; do
    i=$((i + 1))
done
echo "$i"
