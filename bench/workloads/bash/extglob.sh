#!/bin/bash
# Extended patterns, to match and to trim.
# size: 20000
[[ -n $BASH_VERSION ]] && shopt -s extglob
hits=0
for ((i = 0; i < N; i++)); do
    value="   00$i.jpeg"
    value=${value##+( )}
    [[ $value == +([0-9]).@(png|jp?(e)g) ]] && ((hits++))
    [[ $value == !(*7.*) ]] && ((hits++))
done
echo "$hits $value"
