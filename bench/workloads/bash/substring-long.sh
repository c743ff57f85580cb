#!/bin/bash
# Indexing into one long string.
# size: 10000
text=
for ((i = 0; i < N; i += 10)); do text+=ACGTTGCAAT; done
pairs=0
for ((i = 0; i < N; i++)); do
    [[ ${text:i:2} == GC ]] && ((pairs++))
done
echo "$pairs"
