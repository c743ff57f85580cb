#!/bin/sh
# Pathname expansion over a tree.
# size: 60
found=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    set -- tree/*/src/*.c tree/dir1?/*/[a-p]*[0-5].* tree/*/src/Makefile tree/*/*.none
    found=$((found + $#))
done
echo "$found $1"
