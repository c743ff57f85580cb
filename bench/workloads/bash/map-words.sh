#!/bin/bash
# Counting the words of a text.
# size: 6
typeset -A count
for ((i = 0; i < N; i++)); do
    while read -r line; do
        for word in $line; do count[$word]=$((${count[$word]:-0} + 1)); done
    done <prose.txt
done
echo "${#count[@]} ${count[shell]} ${count[café]}"
