#!/bin/bash
# The sieve of Eratosthenes.
# size: 60000
typeset -a composite
for ((i = 0; i <= N; i++)); do composite[i]=0; done
count=0
for ((i = 2; i <= N; i++)); do
    ((composite[i])) && continue
    ((count++))
    for ((j = i * i; j <= N; j += i)); do composite[j]=1; done
done
echo "$count"
