#!/bin/sh
# Walking a string a character at a time, the POSIX way.
# size: 600
vowels=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    rest="the quick brown fox jumps over the lazy dog $i times" reversed=
    while [ -n "$rest" ]; do
        tail=${rest#?}
        letter=${rest%"$tail"}
        case $letter in [aeiou]) vowels=$((vowels + 1)) ;; esac
        reversed=$letter$reversed
        rest=$tail
    done
done
echo "$vowels $reversed"
