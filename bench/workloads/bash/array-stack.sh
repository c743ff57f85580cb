#!/bin/bash
# A stack that grows and shrinks.
# size: 30000
typeset -a stack
top=0 sum=0
for ((i = 0; i < N; i++)); do
    stack[top++]=$i
    stack[top++]=$((i * 2))
    ((sum += stack[--top]))
    unset "stack[$top]"
done
echo "${#stack[@]} $sum"
