#!/bin/bash
# C-style loops and arithmetic commands.
# size: 150000
sum=0 odd=0
for ((i = 0; i < N; i++)); do
    ((sum += i * i % 7))
    if ((i & 1 && sum % 3 == 0)); then ((odd++)); fi
done
echo "$sum $odd"
