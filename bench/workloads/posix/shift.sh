#!/bin/sh
# Shifting through one long list of arguments.
# size: 20000
set -- $(seq "$N")
sum=0
while [ $# -gt 0 ]; do
    sum=$((sum + $1))
    shift
done
echo "$sum"
