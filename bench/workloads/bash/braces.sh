#!/bin/bash
# Brace expansion.
# size: 200
count=0
for ((i = 0; i < N; i++)); do
    for name in {web,db,cache}-{1..40}.{a..c}; do ((count++)); done
    for number in {1..300}; do :; done
done
echo "$count $name $number"
