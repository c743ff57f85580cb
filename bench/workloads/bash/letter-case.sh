#!/bin/bash
# Changing letter case.
# size: 25000
for ((i = 0; i < N; i++)); do
    header="Content-Type-$i: Text/Élan"
    lower=${header,,}
    upper=${header^^}
    title=${lower^}
done
echo "$lower $upper $title"
