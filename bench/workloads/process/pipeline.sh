#!/bin/sh
# Pipelines of a builtin and external commands.
# size: 50
i=0
while [ $((i += 1)) -le "$N" ]; do
    echo "line number $i" | tr '[:lower:]' '[:upper:]' | sed 's/ /_/g'
done
