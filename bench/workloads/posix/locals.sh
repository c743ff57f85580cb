#!/bin/sh
# Functions with local variables, which shadow their callers.
# size: 30000
inner() {
    local name="$1" width="${2:-8}" total
    total=$((${#name} + width))
    result=$total
}
outer() {
    local name="job-$1" total=0
    inner "$name" 4
    sum=$((sum + result + total))
}
sum=0 i=0
while [ $((i += 1)) -le "$N" ]; do outer "$i"; done
echo "$sum"
