#!/bin/bash
# Loading whole files, as lines and as text.
# size: 60
total=0
for ((i = 0; i < N; i++)); do
    mapfile -t lines <prose.txt
    text=$(<orders.csv)
    ((total += ${#lines[@]} + ${#text}))
done
echo "$total ${lines[-1]}"
