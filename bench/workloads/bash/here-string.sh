#!/bin/bash
# Splitting with read and a here-string.
# size: 10000
total=0
for ((i = 0; i < N; i++)); do
    IFS=. read -r major minor patch <<<"2.$((i % 40)).$i"
    ((total += major + minor + patch))
done
echo "$total"
