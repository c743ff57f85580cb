#!/bin/bash
# Indirection and printf -v, as libraries return values.
# size: 20000
format() {
    local out=$1 source=$2
    printf -v "$out" '%s=%04d' "$source" "${!source}"
}
for ((i = 0; i < N; i++)); do
    printf -v "slot$((i % 50))" %d "$i"
    format line "slot$((i % 50))"
done
echo "$line"
