#!/bin/bash
# Appending to a string.
# size: 100000
text=
for ((i = 0; i < N; i++)); do
    text+="é$i,"
done
echo "${#text} ${text: -20}"
