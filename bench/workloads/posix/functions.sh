#!/bin/sh
# Small functions that call each other and return statuses.
# size: 25000
is_even() { return $(($1 % 2)); }
larger() { if [ "$1" -gt "$2" ]; then result=$1; else result=$2; fi; }
record() {
    larger "$1" "$best"
    best=$result
    is_even "$1" && evens=$((evens + 1))
}
best=0 evens=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    record $((i * 37 % 1001))
done
echo "$best $evens"
