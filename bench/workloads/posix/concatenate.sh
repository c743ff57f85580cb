#!/bin/sh
# Growing one long string by reassignment.
# size: 8000
list='' i=0
while [ $((i += 1)) -le "$N" ]; do
    list="$list item$i"
done
echo "${#list}"
