#!/bin/bash
# Appending to an indexed array, and walking it both ways.
# size: 70000
typeset -a items
for ((i = 0; i < N; i++)); do items+=("item$i"); done
length=0
for item in "${items[@]}"; do ((length += ${#item})); done
for ((i = ${#items[@]} - 1; i >= 0; i -= 2)); do last=${items[i]}; done
echo "${#items[@]} $length $last"
