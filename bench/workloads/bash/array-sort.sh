#!/bin/bash
# Insertion sort.
# size: 25
typeset -a values
seed=7
for ((round = 0; round < N; round++)); do
    for ((i = 0; i < 120; i++)); do values[i]=$((seed = (seed * 75 + 74) % 65537)); done
    for ((i = 1; i < 120; i++)); do
        value=${values[i]}
        for ((j = i; j > 0 && values[j - 1] > value; j--)); do values[j]=${values[j - 1]}; done
        values[j]=$value
    done
done
echo "${values[*]}"
