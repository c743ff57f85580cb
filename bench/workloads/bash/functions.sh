#!/bin/bash
# Functions with typed locals and a name reference.
# size: 25000
function scale {
    typeset -n target=$1
    typeset -i factor=$2
    target=$((target * factor % 1009 + 1))
}
function visit {
    typeset label="node-$1"
    scale total "${#label}"
}
total=1
for ((i = 0; i < N; i++)); do visit "$i"; done
echo "$total"
