#!/bin/bash
# Validating with regular expressions.
# size: 25000
address='^[a-z0-9._]+@[a-z0-9-]+(\.[a-z]+)+$'
valid=0
for ((i = 0; i < N; i++)); do
    [[ user.$i@mail-$i.example.org =~ $address ]] && ((valid++))
    [[ ${i}x =~ ^-?[0-9]+$ ]] || ((valid++))
done
echo "$valid"
