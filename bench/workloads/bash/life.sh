#!/bin/bash
# The game of life: arrays, arithmetic and strings together.
# size: 12
width=32 cells=1024
typeset -a grid next
for ((i = 0; i < cells; i++)); do grid[i]=$((i * i % 7 == 1 || i % 11 == 0)); done
for ((round = 0; round < N; round++)); do
    picture=
    for ((i = 0; i < cells; i++)); do
        near=0
        for step in -33 -32 -31 -1 1 31 32 33; do ((near += grid[(i + step + cells) % cells])); done
        if ((next[i] = near == 3 || (near == 2 && grid[i]))); then picture+='█'; else picture+=' '; fi
        ((i % width == width - 1)) && picture+=$'\n'
    done
    grid=("${next[@]}")
done
echo "$picture"
