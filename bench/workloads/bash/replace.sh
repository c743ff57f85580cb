#!/bin/bash
# Escaping and rewriting text with replacement.
# size: 10000
total=0
for ((i = 0; i < N; i++)); do
    text="<p>Café number $i: tea, coffee, crème brûlée</p>"
    text=${text//"<"/"["}
    text=${text//">"/"]"}
    slug=${text// /-}
    slug=${slug/tea/water}
    digits=${text//[!0-9]/}
    ((total += ${#slug} + ${#digits}))
done
echo "$total $slug"
