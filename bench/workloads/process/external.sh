#!/bin/sh
# Starting an external command.
# size: 100
i=0
while [ $((i += 1)) -le "$N" ]; do /bin/true "$i"; done
echo "$i"
