#!/bin/sh
# Pipelines of shell code alone.
# size: 300
i=0
while [ $((i += 1)) -le "$N" ]; do
    printf '%s\n' one two "$i" | while read -r word; do echo "[$word]"; done
done
