#!/bin/bash
# Filling, probing and emptying an associative array.
# size: 40000
typeset -A owner
for ((i = 0; i < N; i++)); do owner["host-$i"]=team$((i % 13)); done
found=0
for ((i = 0; i < N; i += 2)); do
    [[ -n ${owner["host-$((i * 3))"]} ]] && ((found++))
done
for key in "${!owner[@]}"; do
    [[ ${owner[$key]} == team7 ]] && unset "owner[$key]"
done
echo "$found ${#owner[@]}"
