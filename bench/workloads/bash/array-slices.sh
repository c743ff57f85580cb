#!/bin/bash
# Copying, slicing, joining and editing small arrays.
# size: 8000
total=0
for ((i = 0; i < N; i++)); do
    files=(main.c util.c "part $i.c" io.c net.c test.c)
    objects=("${files[@]/%.c/.o}")
    line=(cc -o out "${objects[@]:1:4}" "${files[@]:5}")
    unset 'line[1]'
    joined="${line[*]}"
    ((total += ${#line[@]} + ${#joined}))
done
echo "$total $joined"
