#!/bin/bash
# Taking a line apart with groups.
# size: 2500
pattern='^([0-9]{4})-([0-9]{2})-([0-9]{2}) \[(INFO|WARN|ERROR)\] (.*) in ([0-9]+)ms$'
[[ -n $KSH_VERSION ]] && typeset -n BASH_REMATCH=.sh.match
total=0
for ((i = 0; i < N; i++)); do
    if [[ "2024-03-1$((i % 10)) [WARN] café request $i served in $((i % 900))ms" =~ $pattern ]]; then
        ((total += BASH_REMATCH[6] + BASH_REMATCH[3]))
        level=${BASH_REMATCH[4]}
    fi
done
echo "$total $level"
