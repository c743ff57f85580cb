#!/bin/bash
# Walking a string by index.
# size: 1500
spaces=0
for ((i = 0; i < N; i++)); do
    text="Zwölf Boxkämpfer jagen Viktor quer über den großen Deich $i"
    for ((j = 0; j < ${#text}; j++)); do
        [[ ${text:j:1} == ' ' ]] && ((spaces++))
    done
    ends=${text:0:5}${text: -6}
done
echo "$spaces $ends"
