#!/bin/sh
# Fibonacci numbers and the towers of Hanoi.
# size: 30
fib() {
    if [ "$1" -lt 2 ]; then
        sum=$((sum + $1))
    else
        fib $(($1 - 1))
        fib $(($1 - 2))
    fi
}
hanoi() {
    [ "$1" -eq 0 ] && return
    hanoi $(($1 - 1)) "$2" "$4" "$3"
    moves=$((moves + 1))
    hanoi $(($1 - 1)) "$4" "$3" "$2"
}
sum=0 moves=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    fib 14
    hanoi 9 left right middle
done
echo "$sum $moves"
