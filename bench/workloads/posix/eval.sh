#!/bin/sh
# A table kept in variables through eval.
# size: 15000
put() { eval "table_$1=\$2"; }
get() { eval "value=\${table_$1:-0}"; }
sum=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    key=$((i * 7 % 500))
    get "$key"
    put "$key" $((value + i))
    eval 'sum=$((sum + value % 10))'
done
echo "$sum"
