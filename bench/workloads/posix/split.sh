#!/bin/sh
# Field splitting on several separators.
# size: 20000
set -f
fields=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    record="$i,widget,,12.50,in stock,aisle 7"
    search=/usr/local/bin:/usr/bin:/bin:/opt/tool$i/bin
    IFS=,
    set -- $record
    IFS=:
    for folder in $search; do fields=$((fields + 1)); done
    IFS=' '
    set -- $5 $6
    fields=$((fields + $#))
done
echo "$fields $folder $4"
