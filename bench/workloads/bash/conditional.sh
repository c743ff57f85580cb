#!/bin/bash
# Patterns and comparisons in double brackets.
# size: 50000
hits=0
for ((i = 0; i < N; i++)); do
    name="résumé-$i.txt"
    if [[ $name == *5.txt || $name == r*-1?.* ]]; then
        ((hits++))
    elif [[ -n $name && $name != *[0-4].txt && $i -gt 100 ]]; then
        ((hits += 2))
    fi
    [[ $name < résumé-3 ]] && ((hits += 3))
done
echo "$hits"
