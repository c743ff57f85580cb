#!/bin/sh
# Asking about each file in a tree.
# size: 25
files=0 folders=0 i=0
set -- tree/*/* tree/*/*/*
while [ $((i += 1)) -le "$N" ]; do
    for path; do
        if [ -d "$path" ]; then
            folders=$((folders + 1))
        elif [ -f "$path" ] && [ ! -s "$path" ]; then
            files=$((files + 1))
        fi
    done
done
echo "$files $folders"
