#!/bin/bash
# Reading records into arrays.
# size: 12
typeset -A stock
for ((i = 0; i < N; i++)); do
    while IFS=, read -ra fields; do
        stock[${fields[4]}]=$((${stock[${fields[4]}]:-0} + fields[2]))
    done <orders.csv
done
echo "${#stock[@]} ${stock[depot 3]}"
